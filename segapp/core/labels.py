"""Label images that are read by box, so that none has to be held whole."""

import math
import zlib
from dataclasses import dataclass, field
from typing import Protocol, Self

import numpy as np

from segapp.core.arrays import Ints, Labels
from segapp.core.boxes import Box, Shape, selection, shape_of


class LabelSource(Protocol):
    """Labels with axes (Z, Y, X). An array is one. What is read must not be written to."""

    @property
    def shape(self) -> Shape: ...

    def __getitem__(self, box: Box, /) -> Ints: ...


def read_block(source: LabelSource, z: slice, y: slice, x: slice) -> Labels:
    """A copy of what any slices select, as NumPy reads them."""
    box, steps = selection(source.shape, (z, y, x))
    if 0 in shape_of(box):
        return np.zeros(shape_of(box), np.int32)[steps]
    return np.array(source[box][steps], np.int32)


def flat_or_stack(labels: Ints) -> Ints:
    """As users get them: without the axis Z if there is one plane."""
    return labels[0] if len(labels) == 1 else labels


@dataclass(frozen=True, eq=False)
class FlatRuns:
    """Labels as runs of equal values in raster order."""

    shape: Shape
    values: Labels
    ends: Ints

    @classmethod
    def of(cls, labels: Ints) -> Self:
        flat = labels.ravel()
        is_last = np.ones(flat.size, bool)
        np.not_equal(flat[1:], flat[:-1], out=is_last[:-1])
        lasts = is_last.nonzero()[0]
        return cls(labels.shape, flat[lasts].astype(np.int32, copy=False), lasts + 1)

    @property
    def lengths(self) -> Ints:
        lengths = self.ends.copy()  # np.diff costs several times as much on an edit's few runs
        lengths[1:] -= self.ends[:-1]
        return lengths

    def unpack(self) -> Labels:
        return self.values.repeat(self.lengths).reshape(self.shape)

    def __getitem__(self, box: Box) -> Labels:
        if shape_of(box) == self.shape:
            return self.unpack()
        planes, rows, columns = box
        _, height, width = self.shape
        if not math.prod(shape_of(box)):
            return np.zeros(shape_of(box), np.int32)
        lines = np.add.outer(height * np.r_[planes], np.r_[rows]).ravel()
        starts, stops = lines * width + columns.start, lines * width + columns.stop
        firsts = self.ends.searchsorted(starts, "right")
        counts = self.ends.searchsorted(stops) - firsts + 1
        offsets = counts.cumsum() - counts
        runs = np.arange(counts.sum()) + (firsts - offsets).repeat(counts)
        ends = np.minimum(self.ends[runs], stops.repeat(counts))
        lengths = np.diff(ends, prepend=0)
        lengths[offsets] = ends[offsets] - starts
        block: Labels = self.values[runs].repeat(lengths)
        return block.reshape(shape_of(box))


@dataclass(frozen=True)
class PackedLabels:
    """Labels whose size follows the length of their outlines, not their area."""

    shape: Shape
    largest: int
    data: bytes = field(repr=False)
    """The values of the runs and then their lengths, as little-endian int32, deflated."""

    @classmethod
    def of(cls, labels: Ints) -> Self:
        flat = FlatRuns.of(labels)
        runs = np.array([flat.values, flat.lengths], "<i4")
        return cls(labels.shape, int(runs[0].max(initial=0)), zlib.compress(runs.data, 1))

    def runs(self) -> FlatRuns:
        most_bytes = 8 * math.prod(self.shape) + 1
        inflated = zlib.decompressobj().decompress(self.data, most_bytes)
        values, lengths = np.frombuffer(inflated, "<i4").reshape(2, -1)
        return FlatRuns(self.shape, values, lengths.cumsum(dtype=np.int64))

    def __getitem__(self, box: Box) -> Labels:
        return self.runs()[box]

    def unpack(self) -> Labels:
        return self.runs().unpack()


@dataclass(frozen=True, eq=False)
class Renumbered:
    """Other labels, each replaced by its entry in a table."""

    source: LabelSource
    ids: Ints

    @property
    def shape(self) -> Shape:
        return self.source.shape

    def __getitem__(self, box: Box) -> Ints:
        return self.ids.take(self.source[box])
