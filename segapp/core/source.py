"""Where an image is, and how it is read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from segapp.core.guessing.axis import Guess
from segapp.core.image import Stack
from segapp.core.volume import PixelSize


@dataclass(frozen=True)
class Group:
    """Files that are one image: a file for each time point, plane and channel."""

    paths: tuple[Path, ...]
    """The channel changes fastest, and then the plane."""
    shape: tuple[int, int, int]
    """How many files there are along T, Z and C."""
    channel_names: tuple[str, ...] = ()
    """As the files' names give them."""

    def __hash__(self) -> int:
        return hash((self.paths[0], self.shape))  # a film may have thousands of files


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
    channel_names: tuple[str, ...] = ()
    """In place of the file's. An empty one leaves that channel's name."""
    group: Group | None = None
    """If the image is joined from several files, of which `path` is the first."""
    title: str = ""
    """What the image is called, if not as its file is: `DMSO/A01_s1.tif`."""
    guessed_axis: Guess = ""
    """What the pixels said of an unnamed axis when the image was first listed. Empty means Z.

    It is never guessed again, so corrections stay on the grid that they were made on.
    """
    z_step: float | None = None
    """In pixel widths, for a stack whose calibration does not give it."""
    frame_interval_s: float | None = None
    """In place of the file's."""

    @property
    def name(self) -> str:
        return self.title or self.path.name

    @property
    def stem(self) -> str:
        """For the names of files that are made from the image."""
        return Path(self.name.replace("/", "_")).stem

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.group.paths if self.group else (self.path,)

    def moved(self, place_of: Callable[[Path], Path]) -> Self:
        """With each of its files at another path."""
        paths = tuple(map(place_of, self.paths))
        return replace(self, path=paths[0], group=self.group and replace(self.group, paths=paths))

    def with_pixel_size(self, size: PixelSize) -> Self:
        """A size that is given for Y and X alone leaves the Z step."""
        z = size[0] or (self.pixel_size_um[0] if self.pixel_size_um else None)
        return replace(self, pixel_size_um=(z, size[1], size[2]))

    @property
    def grid(self) -> tuple[object, ...]:
        """What decides which pixel is where. Corrections fit only the grid they were made on."""
        axes = self.axes or ("T" if self.guessed_axis == "T" else None)
        grid = self.scene, axes, self.stack, self.level
        return (*grid, self.group.shape) if self.group else grid

    @property
    def proportions(self) -> tuple[float | None, float]:
        """The given steps along Z and Y over that along X. The scale itself changes no label."""
        z, y, x = self.pixel_size_um or (None, None, None)
        if not (x and y):
            return self.z_step, 1.0
        return round(z / x, 9) if z else self.z_step, round(y / x, 9)
