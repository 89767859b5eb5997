"""A mask on its way to a file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Array, Ints
from segapp.core.volume import PixelSize


class Unfit(Exception):
    """The format cannot hold this mask. The message completes "Cannot write <file>: "."""


@dataclass(frozen=True, eq=False)
class MaskExport:
    labels: Ints
    """With axes (T, Z, Y, X)."""
    pixel_size_um: PixelSize
    record: str
    """The version and settings that made the mask, as a recipe."""
    for_napari: bool = False
    class_names: tuple[str, ...] | None = None
    """If the labels are classes."""
    tables: Sequence[Mapping[str, Array]] = ()
    """Measurements for each frame."""
    zoom: float = 1
    """How many pixels of the file's full resolution one of the mask's spans."""

    @property
    def axes(self) -> str:
        """The axes that are worth storing."""
        times, depth = self.labels.shape[:2]
        return ("T" if times > 1 else "") + ("Z" if depth > 1 else "") + "YX"

    def squeezed(self, *dtypes: type[np.integer]) -> Ints:
        """The labels along `axes`, in the first of `dtypes` that holds every id."""
        largest = int(self.labels.max())
        for dtype in dtypes:
            if largest <= np.iinfo(dtype).max:
                shape = [self.labels.shape["TZYX".index(axis)] for axis in self.axes]
                return self.labels.astype(dtype, copy=False).reshape(shape)
        wider = ".tif or .npy" if largest < 2**32 else ".npy"
        raise Unfit(
            f"this format holds ids up to {np.iinfo(dtypes[-1]).max:,}, and the largest is "
            f"{largest:,}. Use {wider}."
        )

    def planes(self) -> Iterator[tuple[int, int, Ints]]:
        for t, z in np.ndindex(self.labels.shape[:2]):
            yield t, z, self.labels[t, z]
