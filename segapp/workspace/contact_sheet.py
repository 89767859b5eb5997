"""The visible area under a grid of settings."""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from segapp.core.arrays import Array, Floats
from segapp.core.errors import SegappError
from segapp.core.project import ImageLayer
from segapp.core.settings import Settings
from segapp.render.display import Pixels, channels_of
from segapp.render.views import View, segment_overlay
from segapp.workspace.frame import Region
from segapp.workspace.outcome import Outcome, counted
from segapp.workspace.stand_in import StandIn, part_for
from segapp.workspace.workspace import Workspace

if TYPE_CHECKING:
    from segapp.engine.pipeline import Pipeline

Cell = tuple[int, int]
_SIDE = 1024  # of what stands in for a larger frame


class ContactSheet:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.runner = workspace, workspace.add_runner(keep_all=True)

    def fill(
        self,
        across: str,
        down: str | None,
        region: Region,
        size: Callable[[int, int], tuple[int, int]],
        show: Callable[[Cell, Array, str], object],
    ) -> dict[Cell, dict[str, Any]]:
        """Return each cell's changes of settings. `show` gets its RGBA and caption when done.

        `size` gives the height and width of a cell, from the numbers of rows and columns.
        """
        from segapp.engine.search import values_around

        self.runner.cancel()
        outcome = self._workspace.outcome
        assert outcome
        values = values_around(across, outcome.used[across], 5 if down else 9)
        if down:
            others = values_around(down, outcome.used[down], 3)
            pairs = itertools.product(enumerate(others), enumerate(values))
            cells = {(i, j): {across: value, down: other} for (i, other), (j, value) in pairs}
        else:
            cells = {divmod(i, 3): {across: value} for i, value in enumerate(values)}
        room = size(*(max(cell[axis] for cell in cells) + 1 for axis in (0, 1)))
        for cell, changes in cells.items():
            settings = outcome.request.settings.replace(**changes)
            work = partial(self._render, outcome, settings, region, room)
            self.runner.submit(
                "Trying settings", work, partial(lambda cell, made: show(cell, *made), cell)
            )
        return cells

    def _render(
        self, outcome: Outcome, settings: Settings, region: Region, room: tuple[int, int]
    ) -> tuple[Array, str]:
        """A cell shows just what a click on it will give; for a large frame, nearly so."""
        from segapp.analysis.making import segmentation_of

        request, analyst = outcome.request, self._workspace.analyst
        segmentation, frame = outcome.result.segmentation, request.frame
        picture = analyst.pictures(frame, request.z, request.displays)[-1][1]
        if math.prod(frame.volume.shape[1:]) > 2 * _SIDE**2:
            part = part_for(frame, request.layer.spec, region, _SIDE)
            stand_in = analyst.cache(StandIn, frame, *part)
            spec = stand_in.layer(replace(segmentation.spec, settings=settings), outcome.used)
            frame, settings, picture = stand_in.frame, spec.settings, picture[stand_in.picks[1:]]
            segmentation = segmentation_of(frame.whole, ImageLayer(spec), cache=analyst.cache)
            region = stand_in.in_view(region)
        zoom = min(side / len(part) for side, part in zip(room, region, strict=True))
        ys, xs = (
            part.start - start + (np.arange(max(1, int(len(part) * zoom))) + 0.5) / zoom
            for part, start in zip(region, frame.corner, strict=True)
        )
        try:
            pipeline = segmentation.pipeline_with(settings)
            count = int(np.count_nonzero(pipeline.runs.sizes(0)[1:]))
        except SegappError as error:
            return overlaid(picture, ys, xs, None, request.z), str(error)
        return overlaid(picture, ys, xs, pipeline, request.z), counted(count, settings.mode)


def overlaid(picture: Pixels, ys: Floats, xs: Floats, pipeline: "Pipeline | None", z: int) -> Array:
    """The RGBA of a picture at some points, with a plane of a pipeline's labels over it."""
    from segapp.render.colouring import colour_labels
    from segapp.render.palette import COLOURS

    rows, columns = ys.astype(int), xs.astype(int)
    base = channels_of(picture.take(rows, 0, mode="clip").take(columns, 1, mode="clip"))
    if pipeline:
        colours = COLOURS[colour_labels(pipeline.runs, pipeline.labels, None).choices]
        overlay = segment_overlay(pipeline.labels[z], colours, picture, View(opacity=0.25))
        over = channels_of(overlay.draw(ys, xs))
        opacity = over[..., 3:] / 255
        base[..., :3] = opacity * over[..., :3] + (1 - opacity) * base[..., :3]
    return base
