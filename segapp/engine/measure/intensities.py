"""Sums, extremes and spread of each label's values, in a form that adds up over blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.jit import kernel


@dataclass(frozen=True, eq=False)
class Intensities:
    """Each array has an entry for each label. NaN is skipped."""

    counts: Floats
    sums: Floats
    lows: Floats
    highs: Floats
    scatters: Floats
    """The sums of squares about the means."""

    @property
    def means(self) -> Floats:
        with np.errstate(invalid="ignore"):
            return self.sums / self.counts

    @property
    def deviations(self) -> Floats:
        with np.errstate(invalid="ignore"):
            return np.sqrt(self.scatters / self.counts)


def tally_intensities(values: Floats, firsts: Ints) -> Intensities:
    """Each label's values begin at its entry in `firsts`, and end at the next."""
    return Intensities(*_tally(values, firsts))


def merge_intensities(parts: Sequence[Intensities], rows: Ints, count: int) -> Intensities:
    """`rows` gives the row in the result of each row of the parts, end to end."""
    every = Intensities(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))

    def added(values: Floats) -> Floats:
        return np.bincount(rows, values, count).astype(float)

    counts, sums = added(every.counts), added(every.sums)
    lows, highs = np.full((2, count), np.nan)
    np.fmin.at(lows, rows, every.lows)
    np.fmax.at(highs, rows, every.highs)
    with np.errstate(invalid="ignore", over="ignore"):
        between = every.counts * (every.means - (sums / counts)[rows]) ** 2
    scatters = added(every.scatters + np.where(every.counts > 0, between, 0))
    return Intensities(counts, sums, lows, highs, scatters)


@kernel
def _tally(values: Floats, firsts: Ints) -> Floats:
    table = np.empty((5, len(firsts) - 1))
    for row in range(len(firsts) - 1):
        start, stop = np.uintp(firsts[row]), np.uintp(firsts[row + 1])
        count, total, scatter, low, high = 0.0, 0.0, 0.0, np.inf, -np.inf
        for i in range(start, stop):
            is_number = values[i] == values[i]
            count += 1.0 if is_number else 0.0
            total += values[i] if is_number else 0.0
        mean = total / count
        for i in range(start, stop):
            value = values[i]
            scatter += (value - mean) ** 2 if value == value else 0.0
            low, high = value if value < low else low, value if value > high else high
        table[0, row], table[1, row], table[4, row] = count, total, scatter
        table[2, row], table[3, row] = low if count else np.nan, high if count else np.nan
    return table
