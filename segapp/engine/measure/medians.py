"""Each label's exact median, even where its values are too many to hold."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.jit import helper, kernel

_STEP = np.int64(1 << 37)  # of a double's bits; those above it hold any 16-bit pixel


def find_medians(values: Floats, firsts: Ints) -> Floats:
    """Each label's values begin at its entry in `firsts`, and end at the next. NaN is skipped."""
    return _medians(values, firsts, np.empty(np.diff(firsts).max(initial=0)))


@dataclass(frozen=True, eq=False)
class Histogram:
    """Of one label, whose parts add up. Its values are cut to 16 bits, so that they stay few.

    If that lost something, the median lies within `bracket`. Values clipped to that have the same
    median, and are few without being cut.
    """

    values: Floats
    counts: Floats
    is_exact: bool

    @classmethod
    def of(cls, values: Floats, bracket: tuple[float, float] | None = None) -> Self:
        values = values[~np.isnan(values)]
        few = values.clip(*bracket) if bracket else (values.view(np.int64) & -_STEP).view(float)
        distinct, counts = np.unique(few, return_counts=True)
        return cls(distinct, counts.astype(float), bool(bracket) or np.array_equal(few, values))

    def __add__(self, other: "Histogram") -> "Histogram":
        values, places = np.unique(np.append(self.values, other.values), return_inverse=True)
        counts = np.bincount(places, np.append(self.counts, other.counts)).astype(float)
        return Histogram(values, counts, self.is_exact and other.is_exact)

    @property
    def median(self) -> float:
        return sum(self._middle.tolist()) / 2 if len(self.values) else np.nan

    @property
    def bracket(self) -> tuple[float, float]:
        low, high = self._middle.tolist()
        reach = max(abs(low), abs(high)) / 2**14 + float(np.finfo(float).tiny)
        return (low - reach, high + reach) if np.isfinite(reach) else (low, high)

    @property
    def _middle(self) -> Floats:
        """The two values whose mean is the median."""
        ends = self.counts.cumsum()
        return self.values[ends.searchsorted([(ends[-1] - 1) // 2, ends[-1] // 2], "right")]


@kernel
def _medians(values: Floats, firsts: Ints, room: Floats) -> Floats:
    medians = np.empty(len(firsts) - 1)
    for row in range(len(medians)):
        count = 0
        for i in range(np.uintp(firsts[row]), np.uintp(firsts[row + 1])):
            room[np.uintp(count)] = values[i]
            count += values[i] == values[i]
        medians[row] = _median(room[:count]) if count else np.nan
    return medians


@helper
def _median(room: Floats) -> float:
    """Quickselect without branches, which noise would have mispredicted at every other pixel."""
    count = len(room)
    rank, is_odd, next_up = (count - 1) // 2, count % 2, np.inf
    while True:
        a, b, c = room[count // 7], room[count // 2], room[count * 4 // 5]
        pivot = max(min(a, b), min(max(a, b), c))
        below = up_to = 0
        for i in range(np.uintp(count)):
            below += room[i] < pivot
            up_to += room[i] <= pivot
        kept = 0
        if rank < below:
            next_up = pivot
            for i in range(np.uintp(count)):
                value = room[np.uintp(kept)] = room[i]
                kept += value < pivot
        elif rank >= up_to:
            rank -= up_to
            for i in range(np.uintp(count)):
                value = room[np.uintp(kept)] = room[i]
                kept += value > pivot
        elif is_odd or rank + 1 < up_to:
            return float(pivot)
        else:
            for i in range(np.uintp(count)):
                next_up = min(next_up, room[i] if room[i] > pivot else np.inf)
            return float((pivot + next_up) / 2)
        count = kept
