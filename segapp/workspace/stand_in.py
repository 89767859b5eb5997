"""A small stand-in for what is in view of a large frame, on which any setting is quickly tried.

Objects need all their pixels, so they get the middle of the view. Regions and untaught classes
depend on the whole image, so they get all of it with fewer rows and columns.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from segapp.analysis.frame import Frame
from segapp.core.edits import Edit, Outline
from segapp.core.fields import AUTO
from segapp.core.image import Image
from segapp.core.layer import LayerSpec
from segapp.core.scene import Level, Scene
from segapp.render.insets import Inset
from segapp.workspace.frame import OpenFrame, Region

_HELD = "channels", "polarity", "diameter", "distance"  # as the whole frame has settled them
_LEAST_SUPERPIXEL = 16  # pixels


def part_for(
    frame: OpenFrame, layer: LayerSpec, seen: Region | None, side: int
) -> tuple[range, range]:
    """The rows and columns of `frame.volume` that stand in, about `side` of each."""
    _, height, width = frame.volume.shape
    if not (layer.traits.has_background or layer.active_model):
        step = math.ceil(math.sqrt(height * width) / side)
        return range(0, height, step), range(0, width, step)

    def middle(view: range, start: int, length: int) -> range:
        first = min(max((view.start + view.stop - side) // 2 - start, 0), max(length - side, 0))
        return range(first, min(first + side, length))

    (rows, columns), (top, left) = seen or frame.region, frame.corner
    return middle(rows, top, height), middle(columns, left, width)


class StandIn:
    def __init__(self, frame: OpenFrame, rows: range, columns: range) -> None:
        self.inset, self._step = Inset(rows, columns), rows.step
        self._corner = frame.corner[0] + rows.start, frame.corner[1] + columns.start
        self.picks = np.s_[
            :, rows.start : rows.stop : rows.step, columns.start : columns.stop : rows.step
        ]
        self.share = len(rows) * len(columns) * rows.step**2 / math.prod(frame.volume.shape[1:])
        """Of the frame's area."""
        top, left = self._corner
        self.part = range(top, top + len(rows)), range(left, left + len(columns))
        """Where it lies in the image, if it has every pixel."""
        data, image = np.ascontiguousarray(frame.volume.data[self.picks]), frame.image
        z, y, x = image.pixel_size
        steps = z, y and y * self._step, x and x * self._step
        level = Level(data.shape, data.__getitem__)
        scene = Scene("ZYXC", (level,), data.dtype, image.is_rgb, steps, image.channel_names)
        small = Frame(Image(scene), area=tuple(map(self._outline, frame.whole.area)))
        region = range(len(rows)), range(len(columns))
        self.frame = replace(frame, whole=small, region=region, volume=small.pixels, backdrops=())

    def layer(self, spec: LayerSpec, used: Mapping[str, Any]) -> LayerSpec:
        """With settings that mean here what the layer's mean for the whole frame."""
        settings = spec.settings
        is_automatic = {name: getattr(settings, name) in (AUTO, "all") for name in _HELD}
        changes = {name: used[name] for name in _HELD if is_automatic[name] and name in used}
        if settings.n_segments != AUTO:
            most = math.prod(self.frame.volume.shape) // _LEAST_SUPERPIXEL
            changes["n_segments"] = max(
                round(min(settings.n_segments * min(self.share, 1), most)), 1
            )
        if settings.sigma != AUTO:
            changes["sigma"] = settings.sigma / self._step
        return spec.with_settings(**changes)

    def edits(self, edits: tuple[Edit, ...]) -> tuple[Edit, ...]:
        """Those that lie wholly within a part at full resolution."""
        (top, left), (_, height, width) = self._corner, self.frame.volume.shape
        moved = (
            replace(e, t=0, corner=(e.corner[0], e.corner[1] - top, e.corner[2] - left))
            for e in edits
        )
        return tuple(
            edit
            for edit in (moved if self._step == 1 else ())
            if min(edit.corner) >= 0 and edit.box[1].stop <= height and edit.box[2].stop <= width
        )

    def in_view(self, seen: Region) -> Region:
        """What it has of a region of the image, in its own pixels; or else all of it."""
        rows, columns = (
            range(
                max((view.start - start) // self._step, 0),
                min((view.stop - start) // self._step, own.stop),
            )
            or own
            for view, start, own in zip(seen, self._corner, self.frame.region, strict=True)
        )
        return rows, columns

    def _outline(self, outline: Outline) -> Outline:
        points = (np.subtract(outline.points, self._corner) / self._step).tolist()
        return replace(outline, points=tuple(map(tuple, points)))
