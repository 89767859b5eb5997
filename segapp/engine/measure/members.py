"""A block's runs in the order of their labels, so that each label's pixels lie end to end."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Array, Floats, Ints, frozen
from segapp.engine.jit import kernel
from segapp.engine.pixels.runs import ROW, START, STOP, Runs


@dataclass(frozen=True, eq=False)
class Members:
    """Of labels 1..N. Each label's runs are in raster order."""

    shape: tuple[int, int, int]
    spans: Ints
    first_runs: Ints
    """Where each label's runs begin, and where the last one's end."""
    first_pixels: Ints
    """The same for their pixels."""

    @property
    def sizes(self) -> Ints:
        return np.diff(self.first_pixels)

    def gather(self, channel: Array) -> Floats:
        """The labelled pixels of an array with axes (Z, Y, X)."""
        # As bytes, so that one kernel serves every type of pixel.
        rows = np.ascontiguousarray(channel).reshape(-1, self.shape[2]).view(np.uint8)
        values = np.empty(self.first_pixels[-1], channel.dtype)
        _copy_runs(frozen(rows), self.spans, channel.itemsize, values.view(np.uint8))
        return values.astype(float, copy=False)

    def places(self) -> Floats:
        """The z, y and x of those pixels, as three rows."""
        lengths = self.spans[:, STOP] - self.spans[:, START]
        z, y = np.divmod(self.spans[:, ROW], self.shape[1])
        places: Floats = np.repeat([z, y, self.spans[:, STOP] - lengths.cumsum()], lengths, 1) * 1.0
        places[2] += np.arange(places.shape[1])
        return places


def find_members(runs: Runs, count: int) -> Members:
    return Members(runs.shape, *_sort_runs(runs.spans, runs.labels, count))


@kernel
def _sort_runs(spans: Ints, labels: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    first_runs, first_pixels = np.zeros(count + 1, np.int64), np.zeros(count + 1, np.int64)
    for run in range(len(labels)):
        if labels[run]:
            first_runs[labels[run]] += 1
            first_pixels[labels[run]] += spans[run, STOP] - spans[run, START]
    free = np.zeros(count + 1, np.int64)
    for label in range(1, count + 1):
        free[label] = first_runs[label - 1]
        first_runs[label] += first_runs[label - 1]
        first_pixels[label] += first_pixels[label - 1]
    ordered = np.empty((first_runs[count], 3), np.int32)
    for run in range(len(labels)):
        if labels[run]:
            for column in range(3):
                ordered[free[labels[run]], column] = spans[run, column]
            free[labels[run]] += 1
    return ordered, first_runs, first_pixels


@kernel
def _copy_runs(rows: Ints, spans: Ints, itemsize: int, out: Ints) -> None:
    done = np.uintp(0)
    for run in range(len(spans)):
        row, start = np.uintp(spans[run, ROW]), np.uintp(spans[run, START] * itemsize)
        length = np.uintp(spans[run, STOP] * itemsize) - start
        for i in range(length):
            out[done + i] = rows[row, start + i]
        done += length
