"""The pixels that one segmentation works on."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from segapp.core.arrays import Array, Mask, Spacing
from segapp.core.errors import ImageError, SettingsError, suggestion

PixelSize = tuple[float | None, float | None, float | None]
"""Micrometres along Z, Y and X; None where the image is not calibrated."""


class Placement(NamedTuple):
    """Where a part lies in its image, along Z, Y and X."""

    corner: tuple[int, int, int]
    whole: tuple[int, int, int]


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
    sample: "Volume | None" = None
    """For a part of a large image: a sample of the whole, which decides all that is automatic."""
    placement: Placement | None = None
    """For a part or a sample of a large image."""

    @property
    def shape(self) -> tuple[int, int, int]:
        depth, height, width, _ = self.data.shape
        return depth, height, width

    def within(self, area: Mask | None) -> "Volume":
        """The same pixels, of which only some are analysed."""
        if area is not None and area.shape != self.shape[1:]:
            raise ImageError(f"The area's shape is {area.shape}, and the image's {self.shape[1:]}.")
        if area is not None and not area.any():
            raise ImageError("The analysis area is empty.")
        return self if area is self.area else replace(self, area=area)

    @property
    def mask(self) -> Mask | None:
        """`area` in every plane."""
        return None if self.area is None else np.broadcast_to(self.area, self.shape)

    @property
    def spacing(self) -> Spacing:
        """Pixel steps in units of the X step. An unknown step counts as 1."""
        z, y, x = self.pixel_size_um
        if x is None:
            return 1.0, 1.0, 1.0
        return (z / x if z and self.shape[0] > 1 else 1.0), (y or x) / x, 1.0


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
