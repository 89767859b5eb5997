"""Labels that are changed by copying only the chunks that a change touches."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Ints, Labels
from segapp.core.boxes import Box, Shape, box_at, overlap, whole_box
from segapp.core.labels import LabelSource


class PatchedLabels:
    """A base that never changes, under chunks that have been written to."""

    def __init__(self, base: LabelSource, patches: dict[Shape, Labels] | None = None) -> None:
        self.base, self.shape = base, base.shape
        self.patches = dict(patches or {})
        """By their corners."""
        self.chunk = (1, 256, 256) if self.shape[0] == 1 else (8, 96, 96)
        self._own: set[Shape] = set()

    def fork(self) -> "PatchedLabels":
        """The same labels, to be written to without any effect on these."""
        return PatchedLabels(self.base, self.patches)

    def __getitem__(self, box: Box) -> Labels:
        block = np.array(self.base[box], np.int32)
        for corner, in_chunk, in_box in self._chunks(box) if self.patches else ():
            if (patch := self.patches.get(corner)) is not None:
                block[in_box] = patch[in_chunk]
        return block

    def __setitem__(self, box: Box, values: Ints) -> None:
        for corner, in_chunk, in_box in self._chunks(box):
            if corner not in self._own:
                known = self.patches.get(corner)
                chunk = overlap(box_at(corner, self.chunk), whole_box(self.shape))
                self.patches[corner] = np.array(
                    self.base[chunk] if known is None else known, np.int32
                )
                self._own.add(corner)
            self.patches[corner][in_chunk] = values[in_box]

    def at(self, z: int, y: int, x: int) -> int:
        return int(self[box_at((z, y, x), (1, 1, 1))].item())

    def _chunks(self, box: Box) -> Iterator[tuple[Shape, Box, Box]]:
        """The corner of each chunk that a box touches, and where in each the two overlap."""
        for z, y, x in itertools.product(*map(_pieces, box, self.chunk)):
            yield (z[0], y[0], x[0]), (z[1], y[1], x[1]), (z[2], y[2], x[2])


def _pieces(part: slice, side: int) -> Iterator[tuple[int, slice, slice]]:
    """What `_chunks` gives, along one axis."""
    start = part.start
    while start < part.stop:
        corner = start // side * side
        stop = min(corner + side, part.stop)
        in_part = slice(start - part.start, stop - part.start)
        yield corner, slice(start - corner, stop - corner), in_part
        start = stop


@dataclass(frozen=True, eq=False)
class PatchedPlane:
    """One plane, which can be sampled without putting all of it together."""

    labels: PatchedLabels
    z: int

    @property
    def shape(self) -> Shape:
        return self.labels.shape[1:]


def sample_plane(plane: Ints | PatchedPlane, rows: Ints, columns: Ints) -> Ints:
    """The labels where some rows and columns cross. Both ascend."""
    if isinstance(plane, np.ndarray):
        lines = plane[:, columns[0] : columns[-1] + 1][rows]
        return np.asarray(lines.take(columns - columns[0], axis=1))
    base = plane.labels.base[box_at((plane.z, 0, 0), (1, *plane.shape))]
    seen = sample_plane(base[0], rows, columns)
    _, height, width = plane.labels.chunk
    down, across = _by_chunk(rows, height), _by_chunk(columns, width)
    for (z, y, x), patch in plane.labels.patches.items():
        if z <= plane.z < z + len(patch) and y in down and x in across:
            (ys, own_rows), (xs, own_columns) = down[y], across[x]
            seen[ys, xs] = patch[plane.z - z].take(own_rows, 0).take(own_columns, 1)
    return seen


def _by_chunk(places: Ints, side: int) -> dict[int, tuple[slice, Ints]]:
    """By the start of each chunk: which of some ascending places lie in it, and where in it."""
    starts = range(int(places[0]) // side * side, int(places[-1]) + side + 1, side)
    limits, inside = places.searchsorted(starts).tolist(), places % side
    parts = itertools.starmap(slice, itertools.pairwise(limits))
    return {start: (part, inside[part]) for start, part in zip(starts, parts, strict=False)}
