"""The pixels that one segmentation works on."""

from dataclasses import dataclass

from segapp.core.arrays import Array, Mask, Spacing

PixelSize = tuple[float | None, float | None, float | None]
"""Micrometres along Z, Y and X; None where the image is not calibrated."""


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

    @property
    def shape(self) -> tuple[int, int, int]:
        depth, height, width, _ = self.data.shape
        return depth, height, width

    @property
    def spacing(self) -> Spacing:
        """Pixel steps in units of the X step. An unknown step counts as 1."""
        z, y, x = self.pixel_size_um
        if x is None:
            return 1.0, 1.0, 1.0
        return (z / x if z and self.shape[0] > 1 else 1.0), (y or x) / x, 1.0
