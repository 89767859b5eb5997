"""Follow objects from frame to frame, by overlap and then by distance."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Spacing
from segapp.engine.measure import Table
from segapp.engine.runs import Runs
from segapp.engine.scores import overlaps

_REACH = 1.5  # diameters that an object may move, or that a daughter may lie from its parent
_DAUGHTER_SHARES = 0.2, 0.75  # of the parent's size


@dataclass(frozen=True, eq=False)
class _Frame:
    labels: Labels
    sizes: Floats
    centres: Floats
    tracks: Ints


class Tracker:
    """Gives each object the id that it had in the frame before. A division begins two new ids."""

    def __init__(self) -> None:
        self._last: _Frame | None = None
        self._t = 0
        self._rows: list[list[int]] = []  # first frame, last frame and parent of each track

    def link(self, runs: Runs, labels: Labels, spacing: Spacing) -> Ints:
        """Return the track id for each of a frame's labels 0..N."""
        sums = runs.sums(np.empty((0, *runs.shape), np.float32), int(runs.labels.max()))
        sizes = sums[:, 0]
        now = _Frame(
            labels,
            sizes,
            sums[:, 1:4] / np.maximum(sizes, 1)[:, None] * spacing,
            np.zeros(len(sums), np.int32),
        )
        parents = self._continue(self._last, now, spacing) if self._last else {}
        for label in range(1, len(sizes)):
            if not now.tracks[label]:
                self._rows.append([self._t, self._t, parents.get(label, 0)])
                now.tracks[label] = len(self._rows)
            self._rows[now.tracks[label] - 1][1] = self._t
        self._last, self._t = now, self._t + 1
        return now.tracks

    def tracks(self) -> Table:
        first, last, parent = np.array(self._rows, int).reshape(-1, 3).T
        labels = np.arange(1, len(first) + 1)
        return {
            "label": labels,
            "first_t": first,
            "last_t": last,
            "parent": parent,
            "divides": np.isin(labels, parent),
        }

    def _continue(self, last: _Frame, now: _Frame, spacing: Spacing) -> dict[int, int]:
        """Fill in the tracks that go on, and return the parent of each label that is a daughter."""
        heirs: dict[int, int] = {}
        candidates = _candidates(last, now, spacing)
        for before, after in candidates:
            if before not in heirs and not now.tracks[after]:
                heirs[before], now.tracks[after] = after, last.tracks[before]
        parents: dict[int, int] = {}
        low, high = _DAUGHTER_SHARES
        for before, after in candidates:
            sister = heirs.get(before)
            if sister and not now.tracks[after] and after not in parents:
                shares = now.sizes[[after, sister]] / last.sizes[before]
                if low < shares.min() and shares.max() < high:
                    parents[after] = parents[sister] = int(last.tracks[before])
                    now.tracks[sister] = heirs[before] = 0
        return parents


def _candidates(last: _Frame, now: _Frame, spacing: Spacing) -> list[tuple[int, int]]:
    """Pairs of labels that may be one object: those that overlap most, then those nearest."""
    from scipy.spatial import KDTree  # slow to import, and only time series need it

    table = overlaps(last.labels, now.labels)
    order = np.argsort(-table.ious, kind="stable")
    order = order[(table.of_objects & (table.ious > 0.1))[order]]
    pairs = list(zip(table.firsts[order].tolist(), table.seconds[order].tolist(), strict=True))
    if min(len(last.sizes), len(now.sizes)) < 2:
        return pairs
    ndim = 3 if len(now.labels) > 1 else 2
    diameters = (last.sizes[1:] * np.prod(spacing) / (np.pi / (2 * ndim))) ** (1 / ndim)
    distances, nearest = KDTree(now.centres[1:]).query(last.centres[1:], 3)
    befores, ranks = np.nonzero(distances < _REACH * diameters[:, None])
    order = np.argsort(distances[befores, ranks], kind="stable")
    return pairs + list(
        zip(
            (befores[order] + 1).tolist(),
            (nearest[befores, ranks][order] + 1).tolist(),
            strict=True,
        )
    )
