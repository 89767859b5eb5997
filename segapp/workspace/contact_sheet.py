"""The visible area under a grid of settings."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from segapp.core.arrays import Array, Floats
from segapp.core.errors import SegappError
from segapp.core.settings import Settings
from segapp.render.display import Pixels, channels_of
from segapp.render.views import View, segment_overlay
from segapp.workspace.frame import Region
from segapp.workspace.outcome import Outcome, counted
from segapp.workspace.workspace import Workspace

if TYPE_CHECKING:
    from segapp.engine.pipeline import Pipeline

Cell = tuple[int, int]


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
            work = partial(
                self._render, outcome, outcome.request.settings.replace(**changes), region, room
            )
            self.runner.submit(
                "Trying settings", work, partial(lambda cell, made: show(cell, *made), cell)
            )
        return cells

    def _render(
        self, outcome: Outcome, settings: Settings, region: Region, room: tuple[int, int]
    ) -> tuple[Array, str]:
        """Whole frames are segmented, so that a cell shows just what a click on it will give."""
        request, analyst = outcome.request, self._workspace.analyst
        picture = analyst.pictures(request.frame, request.z, request.displays)[-1][1]
        zoom = min(side / len(part) for side, part in zip(room, region, strict=True))
        ys, xs = (
            part.start - start + (np.arange(max(1, int(len(part) * zoom))) + 0.5) / zoom
            for part, start in zip(region, request.frame.corner, strict=True)
        )
        try:
            pipeline = outcome.result.segmentation.pipeline_with(settings)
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
