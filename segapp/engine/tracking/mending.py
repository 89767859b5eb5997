"""Let neighbouring frames mend masks that flicker: join, part, and recover what was missed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from segapp.core.arrays import Floats, Ints, Mask
from segapp.engine.tracking.clumps import Clumps, find_clumps
from segapp.engine.tracking.detections import Detections
from segapp.engine.tracking.lineage import Lineage, Workings
from segapp.engine.tracking.mends import Expected, Mend, apply

__all__ = ["Mend", "apply", "propose"]

_LONGEST_FLICKER = 2  # frames for which a mask may be two, and be joined
_LONGEST_CLUMP = 12  # frames for which two may be one mask, and be parted
_LONGEST_SEARCH = 6  # frames beyond the end of a track


def propose(frames: Sequence[Detections], lineage: Lineage) -> dict[int, tuple[Mend, ...]]:
    """The mends of each frame that has any. `apply` makes those that the pixels bear out."""
    if lineage.workings is None:
        return {}
    mender = _Mender(lineage.workings)
    mends = defaultdict(list)
    for t, mend in (*mender.joins(), *mender.partings(), *mender.recoveries()):
        mends[t].append(mend)
    return {t: tuple(mends[t]) for t in sorted(mends) if t < len(frames)}


class _Mender:
    def __init__(self, workings: Workings) -> None:
        self.odds, self.paths, self.drift = workings.odds, workings.paths, workings.drift
        self.nodes, self.is_fixed = self.odds.nodes, workings.is_fixed
        self.is_taken: Mask = workings.is_fixed | self.nodes.is_edited
        """Whether a node's mask must now stay as it is."""
        self.merges = find_clumps(self.odds, self.paths, merging=True)
        self.splits = find_clumps(self.odds, self.paths, merging=False)

    def joins(self) -> Iterator[tuple[int, Mend]]:
        """A piece leaves a mask and soon returns, in a track that is mostly whole."""
        paths, nodes = self.paths, self.nodes
        merge_of = _rows(self.merges.loose) | _rows(self.merges.hosts)
        # Each host's frames as two, counted by the tracks of its pieces.
        hosts = paths.tracks[np.append(self.merges.wholes, self.splits.wholes)]
        pieces = paths.tracks[np.append(self.merges.loose, self.splits.loose)]
        hosts, pieces = np.unique([hosts, pieces], axis=1)
        as_two = np.bincount(hosts, paths.lengths[pieces], len(paths.lengths))
        for whole, host, loose in zip(*(part.tolist() for part in self.splits), strict=True):
            track, pairs = paths.tracks[whole], [(host, loose)]
            if 2 * as_two[track] > paths.lengths[track]:
                continue
            for _ in range(_LONGEST_FLICKER):
                one, other = pairs[-1]
                if merge_of.get(one, -1) == merge_of.get(other, -2):
                    if not self.is_taken[np.array(pairs)].any():
                        self.is_taken[np.array(pairs)] = True
                        for pair in pairs:
                            labels = tuple(nodes.labels[list(pair)].tolist())
                            yield int(nodes.times[pair[0]]), Mend("join", labels)
                    break
                one, other = paths.after[one], paths.after[other]
                if min(one, other) < 0 or nodes.times[one] != nodes.times[other]:
                    break
                pairs.append((one, other))

    def partings(self) -> Iterator[tuple[int, Mend]]:
        """Two masks become one, and later two again."""
        nodes, split_of = self.nodes, _rows(self.splits.wholes)
        is_joined = self.is_taken & ~self.is_fixed & ~nodes.is_edited
        for row, whole in enumerate(self.merges.wholes.tolist()):
            run = [whole]
            while run[-1] >= 0 and run[-1] not in split_of and len(run) < _LONGEST_CLUMP:
                run.append(int(self.paths.after[run[-1]]))
            if run[-1] not in split_of or self.is_taken[run].any():
                continue
            firsts, lasts = _pair(self.merges, row), _pair(self.splits, split_of[run[-1]])
            if is_joined[firsts].any() or is_joined[lasts].any():
                continue
            if self.is_fixed[firsts].any() and self.is_fixed[lasts].any():
                continue
            offsets = [self._offsets(pair) for pair in (firsts, lasts)]
            if (offsets[0] * offsets[1]).sum() < 0:
                offsets[1] = offsets[1][::-1]
            self.is_taken[run] = True
            for step, node in enumerate(run, 1):
                share, times = step / (len(run) + 1), nodes.times[[node, node]]
                places = nodes.places[node] + (1 - share) * offsets[0] + share * offsets[1]
                parts = tuple(self._expected(firsts, times, places, np.ones(2)))
                yield int(times[0]), Mend("part", (int(nodes.labels[node]),), parts)

    def recoveries(self) -> Iterator[tuple[int, Mend]]:
        """Look in each gap, and beyond each end that nothing explains."""
        paths, nodes, times = self.paths, self.nodes, self.nodes.times
        is_hidden = np.zeros(len(nodes), bool)
        is_hidden[self.merges.loose] = is_hidden[self.splits.loose] = True
        seconds = np.flatnonzero((paths.before >= 0) & (times - times[paths.before] > 1))
        seconds = seconds[~(is_hidden[seconds] & is_hidden[paths.before[seconds]])]
        # Between a mother and her daughters there is no telling what to look for.
        seconds = seconds[paths.continues[seconds]]
        # A fixed link would pass by what is found in its gap.
        seconds = seconds[~(self.is_fixed[seconds] & self.is_fixed[paths.before[seconds]])]
        firsts = paths.before[seconds]
        spans = times[seconds] - times[firsts]
        rows, steps = _counted(spans - 1)
        firsts, seconds, shares = firsts[rows], seconds[rows], steps / spans[rows]
        moves = nodes.places[seconds] - nodes.places[firsts]
        places = nodes.places[firsts] + shares[:, None] * moves
        models = np.where(shares <= 0.5, firsts, seconds)
        searches: list[tuple[Ints, Ints, Floats, Floats | Ints]] = [
            (models, times[firsts] + steps, places, steps * (1 - shares))
        ]
        for tips, is_loose, way, may_cross in (
            (paths.lasts, paths.heirs == 0, 1, self.odds.may_leave),
            (paths.firsts, paths.before < 0, -1, self.odds.may_enter),
        ):
            counts = np.where(may_cross[tips], 1, 2 * paths.lengths - 1).clip(max=_LONGEST_SEARCH)
            is_open = is_loose[tips] & ~is_hidden[tips] & ~self.is_fixed[tips]
            rows, steps = _counted(counts * is_open)
            when = times[tips[rows]] + way * steps
            is_filmed = (when >= 0) & (when < nodes.frame_count)
            models = tips[rows][is_filmed]
            searches.append((models, when[is_filmed], nodes.places[models], steps[is_filmed]))
        for search in searches:
            for t, expected in zip(search[1].tolist(), self._expected(*search), strict=True):
                yield t, Mend("recover", (), (expected,))

    def _offsets(self, pair: Ints) -> Floats:
        places = self.nodes.places[pair]
        offsets: Floats = places - np.average(places, 0, self.nodes.sizes[pair])
        return offsets

    def _expected(
        self, models: Ints, times: Ints, places: Floats, frames: Floats | Ints
    ) -> Iterator[Expected]:
        """Objects like `models` as the camera would see them, after wandering for some `frames`."""
        nodes = self.nodes
        centroids, leeways = np.zeros((2, len(models), 3))
        centroids[:, -nodes.ndim :] = (places + self.drift.shifts[times]) / nodes.steps
        leeways[:, -nodes.ndim :] = np.outer(np.sqrt(frames), self.odds.step / nodes.steps)
        sizes = nodes.sizes[models]
        brightness = nodes.signal[models] / sizes * np.exp(self.drift.log_gains[times])
        covariances = nodes.covariances[models]
        return map(Expected, centroids, covariances, sizes.tolist(), brightness.tolist(), leeways)


def _rows(nodes: Ints) -> dict[int, int]:
    return {node: row for row, node in enumerate(nodes.tolist())}


def _pair(clumps: Clumps, row: int) -> Ints:
    return np.array([clumps.hosts[row], clumps.loose[row]])


def _counted(counts: Ints) -> tuple[Ints, Ints]:
    """Each row as often as its count, and beside it 1, 2 and so on."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) + 1 - (counts.cumsum() - counts)[rows]
