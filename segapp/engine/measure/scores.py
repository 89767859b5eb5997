"""Compare labels with true ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from segapp.core.arrays import Array, Floats, Ints, Mask
from segapp.core.errors import ImageError
from segapp.core.lazy import lazy
from segapp.core.settings import Mode

THRESHOLDS = 0.5, 0.6, 0.7, 0.8, 0.9


@dataclass(frozen=True, eq=False)
class Overlaps:
    """The pixel counts of every pair of labels that overlap, 0 included."""

    firsts: Ints
    seconds: Ints
    counts: Floats

    @lazy
    def first_sizes(self) -> Floats:
        return np.bincount(self.firsts, self.counts).astype(float)

    @lazy
    def second_sizes(self) -> Floats:
        return np.bincount(self.seconds, self.counts).astype(float)

    @lazy
    def ious(self) -> Floats:
        unions = self.first_sizes[self.firsts] + self.second_sizes[self.seconds] - self.counts
        return self.counts / unions

    @property
    def of_objects(self) -> Mask:
        return (self.firsts > 0) & (self.seconds > 0)


def overlaps(first: Ints, second: Ints) -> Overlaps:
    if first.shape != second.shape:
        raise ImageError(f"The masks have different shapes: {first.shape} and {second.shape}.")
    a, b = first.ravel(), second.ravel()
    starts = np.append(0, np.flatnonzero((a[1:] != a[:-1]) | (b[1:] != b[:-1])) + 1)
    return _summed(a[starts], b[starts], np.diff(starts, append=a.size))


def merge_overlaps(parts: Sequence[Overlaps]) -> Overlaps:
    """From those of separate blocks."""
    columns = zip(*((part.firsts, part.seconds, part.counts) for part in parts), strict=True)
    return _summed(*map(np.concatenate, columns))


def _summed(firsts: Ints, seconds: Ints, counts: Array) -> Overlaps:
    base = int(seconds.max()) + 1
    keys, pair = np.unique(firsts.astype(np.int64) * base + seconds, return_inverse=True)
    return Overlaps(keys // base, keys % base, np.bincount(pair, counts).astype(float))


@dataclass(frozen=True, eq=False)
class Comparison:
    """`table` has the truth first."""

    table: Overlaps

    @property
    def true_count(self) -> int:
        return int(np.count_nonzero(self.table.first_sizes[1:]))

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.table.second_sizes[1:]))

    def f1(self, threshold: float = 0.5) -> float:
        """A match overlaps by more than the IoU threshold, which is 0.5 or more."""
        matches = int((self.table.of_objects & (self.table.ious > threshold)).sum())
        return 2 * matches / total if (total := self.true_count + self.count) else 1.0

    @property
    def covering(self) -> float:
        """Each true label's best IoU, weighted by its area. Background counts as one label."""
        best = np.zeros(len(self.table.first_sizes))
        np.maximum.at(best, self.table.firsts, self.table.ious)
        return float(np.average(best, weights=self.table.first_sizes))

    @property
    def adjusted_rand(self) -> float:
        table = self.table
        sizes = table.counts, table.first_sizes, table.second_sizes, table.counts.sum(keepdims=True)
        both, true, found, every = (float(n @ (n - 1)) for n in sizes)
        chance = true * found / (every or 1)
        spread = (true + found) / 2 - chance
        return (both - chance) / spread if spread else 1.0

    def quality(self, mode: Mode) -> float:
        """One number to improve: the mean F1 for objects, and otherwise the covering."""
        return (
            float(np.mean([self.f1(t) for t in THRESHOLDS])) if mode == "objects" else self.covering
        )

    @lazy
    def errors(self) -> dict[str, Ints]:
        """The ids of true objects that are missed or split, and of found ones merged or extra."""
        table = self.table
        true, found, both = table.firsts, table.seconds, table.of_objects
        swallowed = both & (table.counts > table.first_sizes[true] / 2)
        fragment = both & (table.counts > table.second_sizes[found] / 2)
        merged = np.flatnonzero(np.bincount(found[swallowed]) > 1)
        split = np.flatnonzero(np.bincount(true[fragment]) > 1)
        explained = both & (table.ious > 0.5)
        explained |= (swallowed & np.isin(found, merged)) | (fragment & np.isin(true, split))
        return {
            "missed": np.setdiff1d(true, np.concatenate([[0], true[explained], split])),
            "extra": np.setdiff1d(found, np.concatenate([[0], found[explained], merged])),
            "merged": merged,
            "split": split,
        }

    def figures(self) -> dict[str, Any]:
        return {
            **{f"f1_at_{threshold}": self.f1(threshold) for threshold in THRESHOLDS},
            "true_count": self.true_count,
            "count_error": self.count - self.true_count,
            "covering": self.covering,
            "adjusted_rand": self.adjusted_rand,
            **{kind: len(ids) for kind, ids in self.errors.items()},
        }


def compare(truth: Ints, labels: Ints) -> Comparison:
    return Comparison(overlaps(truth, labels))


def ceiling(truth: Ints, superpixels: Ints) -> Comparison:
    """How good the labels would be if each superpixel got the true label that it mostly has."""
    table = overlaps(truth, superpixels)
    best, order = np.zeros(len(table.second_sizes), np.int32), np.argsort(table.counts)
    best[table.seconds[order]] = table.firsts[order]
    best[0] = 0
    return compare(truth, best[superpixels])


def what_limits(truth: Ints, labels: Ints, superpixels: Ints, mode: Mode) -> str:
    """Say whether more is lost to the superpixels or to their clustering."""
    reached, best = (
        comparison.f1() if mode == "objects" else comparison.covering
        for comparison in (compare(truth, labels), ceiling(truth, superpixels))
    )
    name = "an F1" if mode == "objects" else "a covering"
    text = f"These superpixels allow {name} of {best:.2f}, and the result reaches {reached:.2f}. "
    if reached > 0.98:
        return text + "There is little left to gain."
    if 1 - best > best - reached:
        remedy = "detect more, or set the diameter" if mode == "objects" else "use more of them"
        return text + f"The superpixels limit the score: {remedy}."
    remedy = "splitting" if mode == "objects" else "σ and the number of clusters"
    return text + f"The clustering limits the score: tune {remedy}."
