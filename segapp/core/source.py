"""Where an image is, and how it is read."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from segapp.core.image import Stack
from segapp.core.volume import PixelSize


@dataclass(frozen=True)
class Source:
    """Where an image is, and what the user has said about how to read it."""

    path: Path
    scene: int = 0
    axes: str | None = None
    pixel_size_um: PixelSize | None = None
    stack: Stack = "3d"
    level: int = 0
    """Which resolution of a pyramid is analysed."""

    def with_pixel_size(self, size: PixelSize) -> Self:
        """A size that is given for Y and X alone leaves the Z step."""
        z = size[0] or (self.pixel_size_um[0] if self.pixel_size_um else None)
        return replace(self, pixel_size_um=(z, size[1], size[2]))

    @property
    def grid(self) -> tuple[object, ...]:
        """What decides which pixel is where. Corrections fit only the grid they were made on."""
        return self.scene, self.axes, self.stack, self.level

    @property
    def proportions(self) -> tuple[float | None, float]:
        """The given steps along Z and Y over that along X. The scale itself changes no label."""
        z, y, x = self.pixel_size_um or (None, None, None)
        if not (x and y):
            return None, 1.0
        return z and round(z / x, 9), round(y / x, 9)
