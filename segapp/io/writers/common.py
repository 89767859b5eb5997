"""A mask on its way to a file. Writers take it in bands of rows, and so never hold it."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from segapp.core.arrays import Array, Ints
from segapp.core.boxes import Shape
from segapp.core.progress import checkpoint
from segapp.core.volume import PixelSize

if TYPE_CHECKING:
    from segapp.engine.measure.outlines import Outlines

BAND_ROWS = 512
"""Every band but a plane's last is a multiple of this high."""

CTC_LINEAGE = "res_track.txt"
"""Marks a folder as a result in the Cell Tracking Challenge's layout."""

_BAND_PIXELS = 1 << 24


class Unfit(Exception):
    """The format cannot hold this mask. The message completes "Cannot write <file>: "."""


@dataclass(frozen=True, eq=False)
class MaskExport:
    shape: Shape
    """Along T, Z, Y and X."""
    read: Callable[[int, int, slice], Ints]
    """Gives some rows of the plane at t and z."""
    largest: int
    pixel_size_um: PixelSize
    record: str
    """The version and settings that made the mask, as a recipe."""
    for_napari: bool = False
    class_names: tuple[str, ...] | None = None
    """If the labels are classes."""
    table: Callable[[int, int], Mapping[str, Array]] = lambda t, z: {}
    """The measurements of what is in the plane at t and z."""
    zoom: float = 1
    """How many pixels of the file's full resolution one of the mask's spans."""
    frame_interval_s: float | None = None

    @property
    def axes(self) -> str:
        """The axes that are worth storing."""
        times, depth = self.shape[:2]
        return ("T" if times > 1 else "") + ("Z" if depth > 1 else "") + "YX"

    @property
    def stored_shape(self) -> Shape:
        return tuple(self.shape["TZYX".index(axis)] for axis in self.axes)

    @property
    def bands(self) -> list[slice]:
        _, _, height, width = self.shape
        rows = max(1, _BAND_PIXELS // width // BAND_ROWS) * BAND_ROWS
        return [slice(top, min(top + rows, height)) for top in range(0, height, rows)]

    def dtype(self, *choices: type[np.integer]) -> np.dtype[np.integer]:
        """The first that holds every id."""
        for choice in choices:
            if self.largest <= np.iinfo(choice).max:
                return np.dtype(choice)
        wider = ".tif or .npy" if self.largest < 2**32 else ".npy"
        raise Unfit(
            f"this format holds ids up to {np.iinfo(choices[-1]).max:,}, and the largest is "
            f"{self.largest:,}. Use {wider}."
        )

    def planes(self) -> Iterator[tuple[int, int]]:
        return itertools.product(range(self.shape[0]), range(self.shape[1]))

    def blocks(self, dtype: np.dtype[np.integer]) -> Iterator[tuple[int, int, slice, Ints]]:
        """Each band of each plane in turn, with its t, z and rows."""
        for (t, z), rows in itertools.product(self.planes(), self.bands):
            yield t, z, rows, np.ascontiguousarray(self._band(t, z, rows), dtype)

    def outlines(self, t: int, z: int) -> "Outlines":
        from segapp.engine.measure.outlines import outlines_by_bands

        return outlines_by_bands(partial(self._band, t, z), self.bands)

    def _band(self, t: int, z: int, rows: slice) -> Ints:
        times, depth, height, _ = self.shape
        done = (t * depth + z + rows.start / height) / (times * depth)
        checkpoint("Writing the mask" if done else "", done)
        return self.read(t, z, rows)


@dataclass(frozen=True, eq=False)
class TrackExport:
    mask: MaskExport
    """Its ids are those of the tracks."""
    frames: Callable[[], Iterator[Mapping[str, Array]]]
    """For each frame in turn, its objects' track_id, t, (z,) y and x in pixels."""
    parents: Mapping[int, int]
    """Of each track, or 0."""
