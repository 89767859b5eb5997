"""What befalls all objects of a frame alike: the stage's shift, and bleaching."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from segapp.core.arrays import Floats, Ints, Mask
from segapp.engine.tracking.detections import Nodes, squares
from segapp.engine.tracking.neighbours import tree_of

_SAMPLE = 128  # objects by which a shift is judged
_VOTERS, _CHOICES = 48, 1500  # objects about the middle of the earlier and of the later frame
_PEAKS = 4  # for each grid
_MOST_BINS = 800  # along an axis
_CROWD = 8  # fewer objects may well move one way by themselves


@dataclass(frozen=True, eq=False)
class Drift:
    shifts: Floats
    """Of each frame from the first, in the units of places."""
    log_gains: Floats


class _Fit(NamedTuple):
    shift: Floats
    costs: Floats
    """For each object of the sample."""
    partners: Ints


def find_drift(nodes: Nodes) -> Drift:
    shifts, gains = np.zeros((nodes.frame_count, nodes.ndim)), np.zeros(nodes.frame_count)
    usual = -np.inf
    for before, t in pairwise(np.flatnonzero(np.diff(nodes.starts)).tolist()):
        pair = _Pair(nodes, nodes.frame(before), nodes.frame(t))
        if min(len(pair.sample), pair.tree.n) < 2:
            continue
        still = fit = pair.settled(np.zeros((1, nodes.ndim)))[0]
        # A vote is dear, and needless while frames fit as well as the last that won one unmoved.
        if still.costs.mean() > usual:
            rivals = pair.settled(pair.votes())
            # An object that a shift takes out of sight says nothing for it, or against.
            savings = [(still.costs - rival.costs) * pair.is_in_sight(rival) for rival in rivals]
            best = int(np.argmax(np.sum(savings, 1)))
            rival, saved = rivals[best], savings[best]
            if saved.sum() > max(6, 2.5 * saved.std() * np.sqrt(len(saved))):
                fit = rival
            elif len(saved) >= _CROWD and still.costs.mean() < 0.75 * pair.worst:
                usual = still.costs.mean() + 2 * still.costs.std() / np.sqrt(len(saved))
        if pair.have_divided(fit):
            continue
        if fit is not still or pair.is_shared(fit):
            shifts[t] = fit.shift
        gains[t] = pair.log_gain(fit)
    return Drift(shifts.cumsum(0), gains.cumsum())


class _Pair:
    """Two frames, one after the other."""

    def __init__(self, nodes: Nodes, earlier: slice, later: slice) -> None:
        self.nodes, self.earlier, self.later = nodes, earlier, later
        count = earlier.stop - earlier.start
        self.sample = earlier.start + np.arange(0, count, -(-count // _SAMPLE))
        self.tree: Any = tree_of(nodes.places[later])
        extents = np.maximum(self.tree.maxes - self.tree.mins, nodes.diameter)
        self.pitch = max((extents.prod() / self.tree.n) ** (1 / nodes.ndim), nodes.diameter)
        self.fine = 0.05 * min(self.pitch, 3 * nodes.diameter)
        self.worst = float(np.log1p((0.6 * self.pitch / self.fine) ** 2)) + 2

    def settled(self, shifts: Floats) -> list[_Fit]:
        """Move each shift to the middle of the steps that it suggests, and judge it there."""
        places, later = self.nodes.places[self.sample], self.nodes.places[self.later]
        for _ in range(2):
            _, partners = self.tree.query(places + shifts[:, None])
            steps = later[partners] - places
            for _ in range(3):
                weights = 1 / (squares(steps - shifts[:, None]) + (0.25 * self.pitch) ** 2) ** 2
                shifts = np.einsum("ij,ijk->ik", weights, steps) / weights.sum(1)[:, None]
        partners += self.later.start
        costs = np.log1p(squares(steps - shifts[:, None]) / self.fine**2)
        costs += np.log1p(self._unlikeness(self.sample, partners))
        return list(map(_Fit, shifts, costs.clip(max=self.worst), partners))

    def votes(self) -> Floats:
        """The shifts that would lay the most objects on others like them."""
        places = self.nodes.places
        middle = places[self.sample].mean(0)
        voters, choices = (
            frame.start + np.argsort(squares(places[frame] - middle))[:count]
            for frame, count in ((self.earlier, _VOTERS), (self.later, _CHOICES))
        )
        steps = (places[choices] - places[voters, None]).reshape(-1, self.nodes.ndim)
        weights = 1 / (1 + self._unlikeness(voters[:, None], choices).ravel())
        flat, peaks = steps[:, -2:] - [axis.min() for axis in steps.T[-2:]], []
        # Coarse bins suit lively objects. Fine ones tell a lattice from itself a row further on.
        for width, offset in (0.3, 0), (0.3, 0.5), (0.08, 0):
            side = max(width * self.pitch, flat.max() / _MOST_BINS)
            bins = (flat / side + offset).astype(int)
            keys = bins[:, 0] * (bins[:, 1].max() + 1) + bins[:, 1]
            tallies = np.bincount(keys, weights)
            filled = np.flatnonzero(tallies > 0.3 * tallies.max())
            for key in filled[np.argsort(-tallies[filled], kind="stable")[:_PEAKS]]:
                peaks.append(np.median(steps[keys == key], axis=0))
        return np.array(peaks)

    def is_in_sight(self, fit: _Fit) -> Mask:
        places, margin = self.nodes.places[self.sample] + fit.shift, 0.25 * self.pitch
        is_inside = (places > self.tree.mins - margin) & (places < self.tree.maxes + margin)
        return np.asarray(is_inside.all(1))

    def have_divided(self, fit: _Fit) -> bool:
        """Then the steps lead to either daughter, and say nothing of the stage."""
        sizes, count = self.nodes.log_sizes, self.earlier.stop - self.earlier.start
        is_more = self.tree.n >= 1.5 * count
        return bool(is_more and np.median(sizes[fit.partners] - sizes[self.sample]) < -0.25)

    def is_shared(self, fit: _Fit) -> bool:
        """Whether a small shift is the stage's, and not the mean of a few objects' own moves."""
        if len(self.sample) >= _CROWD:
            return True
        own = self.nodes.places[fit.partners] - self.nodes.places[self.sample] - fit.shift
        return bool(squares(fit.shift) * (len(own) - 1) > 9 * np.median(squares(own)))

    def log_gain(self, fit: _Fit) -> float:
        """By objects that keep their size, since all of an embryo's may divide at once."""
        nodes = self.nodes
        is_same = np.abs(nodes.log_sizes[fit.partners] - nodes.log_sizes[self.sample]) < 0.25
        changes = (nodes.log_signal[fit.partners] - nodes.log_signal[self.sample])[is_same]
        return float(np.median(changes)) if len(changes) >= max(3, len(is_same) / 3) else 0.0

    def _unlikeness(self, firsts: Ints, seconds: Ints) -> Floats:
        sizes, signal = self.nodes.log_sizes, self.nodes.log_signal
        grown, gained = sizes[seconds] - sizes[firsts], signal[seconds] - signal[firsts]
        return (grown / 0.15) ** 2 + (gained / 0.25) ** 2
