"""Overlays that were made for a small stand-in of a part of the image, put in that part's place."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats
from segapp.render.display import Pixels, channels_of
from segapp.render.overlays import Overlay


@dataclass(frozen=True, eq=False)
class Inset:
    rows: range
    columns: range
    """The pixels of the image that the stand-in has."""

    def covered(self, ys: Floats, xs: Floats) -> tuple[slice, slice]:
        down, across = (
            slice(*places.searchsorted([part.start, part.start + len(part) * part.step]))
            for places, part in ((ys, self.rows), (xs, self.columns))
        )
        return down, across

    def replacing(
        self, old: Sequence[Overlay], new: Sequence[Overlay], whole: bool
    ) -> list[Overlay]:
        """Unless it stands for the `whole` image, the old ones stay around it, faded."""
        around = [] if whole else [_Around(self, overlay) for overlay in old]
        return [*around, *(_Within(self, overlay) for overlay in new)]


@dataclass(frozen=True, eq=False)
class _Within:
    inset: Inset
    overlay: Overlay

    def draw(self, ys: Floats, xs: Floats) -> Pixels:
        pixels = np.zeros((len(ys), len(xs)), np.uint32)
        (down, across), rows, columns = (
            self.inset.covered(ys, xs),
            self.inset.rows,
            self.inset.columns,
        )
        if pixels[down, across].size:
            own = (ys[down] - rows.start) / rows.step, (xs[across] - columns.start) / columns.step
            pixels[down, across] = self.overlay.draw(*own)
        return pixels


@dataclass(frozen=True, eq=False)
class _Around:
    inset: Inset
    overlay: Overlay

    def draw(self, ys: Floats, xs: Floats) -> Pixels:
        pixels = self.overlay.draw(ys, xs)
        channels = channels_of(pixels)
        channels[..., 3] //= 4
        pixels = channels.view(np.uint32)[..., 0]
        pixels[self.inset.covered(ys, xs)] = 0
        return pixels
