"""The pixels that one segmentation works on."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from segapp.core.arrays import Array, Mask, Spacing
from segapp.core.boxes import Shape
from segapp.core.errors import SettingsError, suggestion
from segapp.core.lazy import lazy

PixelSize = tuple[float | None, float | None, float | None]
"""Micrometres along Z, Y and X; None where the image is not calibrated."""


class ZStep(NamedTuple):
    """From one plane to the next, as the segmentation takes it."""

    value: float
    """In pixel widths."""
    is_estimated: bool = False


class Placement(NamedTuple):
    """Where a part lies in its image, along Z, Y and X."""

    corner: Shape
    whole: Shape


@dataclass(frozen=True, eq=False)
class Volume:
    """One time point of an image, in memory. A flat image has Z = 1."""

    data: Array
    """Raw values, with axes (Z, Y, X, C)."""
    channel_names: tuple[str, ...]
    is_rgb: bool = False
    pixel_size_um: PixelSize = (None, None, None)
    area: Mask | None = None
    """The (Y, X) pixels to analyse; None means all."""
    placement: Placement | None = None
    """For a part or a sample of a large image."""
    z_step: float | None = None
    """In pixel widths, for a stack whose calibration does not give it."""

    @property
    def shape(self) -> tuple[int, int, int]:
        depth, height, width, _ = self.data.shape
        return depth, height, width

    def within(self, area: Mask | None) -> "Volume":
        """The same pixels, of which only some are analysed."""
        return self if area is self.area else replace(self, area=area)

    @lazy
    def mask(self) -> Mask | None:
        """`area` in every plane. It is always the same array, so that a cache knows it again."""
        return None if self.area is None else np.broadcast_to(self.area, self.shape)

    @property
    def spacing(self) -> Spacing:
        return spacing_of(self.pixel_size_um, self.shape[0], self.z_step)


def spacing_of(pixel_size_um: PixelSize, depth: int, z_step: float | None = None) -> Spacing:
    """Pixel steps in units of the X step. An unknown step counts as 1."""
    z, y, x = pixel_size_um
    along_z = z / x if z and x else z_step or 1.0
    return (along_z if depth > 1 else 1.0), (y / x if y and x else 1.0), 1.0


def channel_indices(names: tuple[str, ...], chosen: tuple[int | str, ...] | str) -> tuple[int, ...]:
    """Resolve the `channels` setting against an image's channel names."""
    if isinstance(chosen, str):
        return tuple(range(len(names)))
    folded = [name.lower() for name in names]
    indices = []
    for item in chosen:
        if isinstance(item, int) and item >= len(names):
            raise SettingsError(
                f"There is no channel {item}: the image has {len(names)}, counted from 0."
            )
        if isinstance(item, str) and item.lower() not in folded:
            raise SettingsError(f"There is no channel '{item}'. {suggestion(item, names)}")
        if isinstance(item, str) and folded.count(item.lower()) > 1:
            raise SettingsError(f"Several channels are called '{item}'. Choose one by its number.")
        indices.append(item if isinstance(item, int) else folded.index(item.lower()))
    return tuple(sorted(set(indices)))
