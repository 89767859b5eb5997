"""What a layer can be told to find, and a first look at an image as each of those."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from segapp.core.arrays import Array
from segapp.core.errors import SegappError
from segapp.core.layer import LayerSpec
from segapp.core.model import Model
from segapp.core.settings import Settings
from segapp.io.models import PRESETS, preset, preset_name
from segapp.workspace.contact_sheet import overlaid
from segapp.workspace.outcome import Request
from segapp.workspace.tuning import use_preset
from segapp.workspace.workspace import Workspace, keeping_channels

SUBJECTS = {
    "nuclei": "fluorescent or stained",
    "cells": "whole cells, by any contrast",
    "particles": "grains, powders and droplets",
    "spots": "foci, puncta and single molecules",
    "objects": "anything on an even background, with no model",
    "classes": "materials or tissues, wherever each lies",
    "regions": "the whole image, divided at its borders",
}
FIRST_LOOKS = "nuclei", "cells", "particles", "classes", "regions"
_LOOK_SIDE = 560  # of the middle of a larger image, which is enough to choose by


def subject_of(layer: LayerSpec) -> str | Model:
    model = layer.active_model
    return preset_name(model) or model or layer.settings.mode


def find(workspace: Workspace, subject: str) -> None:
    layer = workspace.layer
    if subject == subject_of(layer):
        return  # taking it up again would undo the tuning since
    if subject in PRESETS:
        use_preset(workspace, subject)
        return
    # What was tuned for a model would mislead a plain mode.
    plain = keeping_channels(Settings(), layer.settings) if layer.active_model else layer.settings
    workspace.adopt(plain.replace(mode=subject), None)


class FirstLook:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.runner = workspace, workspace.add_runner(keep_all=True)

    def fill(self, size: tuple[int, int], show: Callable[[str, Array], object]) -> None:
        """`show` gets each subject's picture, of at most that height and width, when it is done."""
        self.runner.cancel()
        if request := self._workspace.request():
            for subject in FIRST_LOOKS:
                self.runner.submit(
                    "", partial(self._look, request, subject, size), partial(show, subject)
                )

    def _look(self, request: Request, subject: str, size: tuple[int, int]) -> Array:
        from segapp.engine.modes import make_pipeline

        volume, z = request.frame.volume, request.z
        width = min(volume.shape[2], _LOOK_SIDE)
        height = min(volume.shape[1], _LOOK_SIDE)
        rows, columns = (
            slice((whole - part) // 2, (whole + part) // 2)
            for whole, part in zip(volume.shape[1:], (height, width), strict=True)
        )
        data = np.ascontiguousarray(volume.data[z : z + 1, rows, columns])
        model = preset(subject) if subject in PRESETS else None
        settings = model.settings if model else Settings().replace(mode=subject)
        picture = self._workspace.analyst.pictures(request.frame, z, request.displays)[-1][1]
        # The picture fills its room, so that the objects are as large as can be.
        step = min(width / size[1], height / size[0])
        ys, xs = (
            side / 2 + step * (np.arange(room) + 0.5 - room / 2)
            for side, room in zip((height, width), size, strict=True)
        )
        try:
            pipeline = make_pipeline(
                replace(volume, data=data, area=None, placement=None), settings, model
            )
            return overlaid(picture[rows, columns], ys, xs, pipeline, 0)
        except SegappError:
            return overlaid(picture[rows, columns], ys, xs, None, 0)
