"""Follow objects from frame to frame, by overlap and then by distance."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Spacing, Table
from segapp.engine.measure.scores import Overlaps

_REACH = 1.5  # diameters that an object may move, or that a daughter may lie from its parent
_DAUGHTER_SHARES = 0.2, 0.75  # of the parent's size


@dataclass(frozen=True, eq=False)
class _Frame:
    """Each array has a row for the background, and then one for each label."""

    sizes: Floats
    centres: Floats
    tracks: Ints


class Tracker:
    """Gives each object the id that it had in the frame before. A division begins two new ids."""

    def __init__(self, spacing: Spacing, ndim: int) -> None:
        self._spacing, self._ndim = spacing, ndim
        self._last: _Frame | None = None
        self._t = 0
        self._first_times: list[Ints] = []
        self._parents: list[Ints] = []
        self._last_times = np.zeros(1, int)
        self._count = 0

    def link(self, sizes: Floats, centroids: Floats, overlaps: Overlaps | None) -> Ints:
        """Return the track id for each of a frame's labels 0..N.

        `sizes` and `centroids` are of labels 1..N, and `overlaps` has the frame before first.
        """
        centres = np.vstack([np.zeros(3), centroids * self._spacing])
        now = _Frame(np.append(0, sizes), centres, np.zeros(len(centres), np.int32))
        parents = np.zeros(len(centres), int)
        if self._last and overlaps:
            _continue(self._last, now, parents, self._candidates(self._last, now, overlaps))
        new = np.flatnonzero(now.tracks[1:] == 0) + 1
        now.tracks[new] = self._count + 1 + np.arange(len(new))
        self._count += len(new)
        self._first_times.append(np.full(len(new), self._t))
        self._parents.append(parents[new])
        if self._count >= len(self._last_times):
            self._last_times = np.pad(self._last_times, (0, self._count))
        self._last_times[now.tracks] = self._t
        self._last, self._t = now, self._t + 1
        return now.tracks

    def tracks(self) -> Table:
        labels, parents = np.arange(1, self._count + 1), np.concatenate(self._parents)
        return {
            "label": labels,
            "first_t": np.concatenate(self._first_times),
            "last_t": self._last_times[labels],
            "parent": parents,
            "divides": np.isin(labels, parents),
        }

    def _candidates(self, last: _Frame, now: _Frame, table: Overlaps) -> list[tuple[int, int]]:
        """Pairs of labels that may be one object: those that overlap most, then those nearest."""
        from scipy.spatial import KDTree  # slow to import, and only time series need it

        order = np.argsort(-table.ious, kind="stable")
        order = order[(table.of_objects & (table.ious > 0.1))[order]]
        pairs = list(zip(table.firsts[order].tolist(), table.seconds[order].tolist(), strict=True))
        if min(len(last.sizes), len(now.sizes)) < 2:
            return pairs
        ball = np.pi / (2 * self._ndim)
        diameters = (last.sizes[1:] * np.prod(self._spacing) / ball) ** (1 / self._ndim)
        distances, nearest = KDTree(now.centres[1:]).query(last.centres[1:], 3)
        befores, ranks = np.nonzero(distances < _REACH * diameters[:, None])
        order = np.argsort(distances[befores, ranks], kind="stable")
        afters = nearest[befores, ranks]
        return pairs + [(a, b) for a, b in (np.column_stack([befores, afters])[order] + 1).tolist()]


def _continue(last: _Frame, now: _Frame, parents: Ints, candidates: list[tuple[int, int]]) -> None:
    """Fill in the tracks that go on, and the parent of each label that is a daughter."""
    heirs: dict[int, int] = {}
    for before, after in candidates:
        if before not in heirs and not now.tracks[after]:
            heirs[before], now.tracks[after] = after, last.tracks[before]
    low, high = _DAUGHTER_SHARES
    for before, after in candidates:
        sister = heirs.get(before)
        if sister and not now.tracks[after] and not parents[after]:
            shares = now.sizes[[after, sister]] / last.sizes[before]
            if low < shares.min() and shares.max() < high:
                parents[after] = parents[sister] = last.tracks[before]
                now.tracks[sister] = heirs[before] = 0
