"""How likely it is that two nodes are one object, by what the film's plain links are like.

All odds are natural logarithms, against the first node's track ending and the second's beginning.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from segapp.core.arrays import Floats, Ints, Mask
from segapp.engine.tracking.detections import Nodes, squares
from segapp.engine.tracking.neighbours import tree_of

MOST_FRAMES = 5  # that a link spans by itself
# Chances for each object and frame. They are round guesses, tried on the films of
# tests/benchmarks/tracks.py.
_APPEARS, _VANISHES, _CROSSES_BORDER = 0.02, 0.02, 0.12
MISSED, _MISSED_AGAIN = 0.05, 0.4
_TAILS = 4  # degrees of freedom of Student's t
_LEAST_STEP = 0.06  # diameters
_LEAST_CHANGE, _USUAL_CHANGE = 0.05, 0.12  # of a log size or a log signal
_CUT_CHANGE = 0.5
_BREADTH = 2.0  # over which the log sizes and the log signals of new objects spread


def log_density(squared: Floats, ndim: int = 1, tails: int = _TAILS) -> Floats:
    """Student's t of scale 1, at squared distances. Cells now and then do what noise never does."""
    power = (tails + ndim) / 2
    peak = math.lgamma(power) - math.lgamma(tails / 2) - ndim / 2 * math.log(tails * math.pi)
    density: Floats = peak - power * np.log1p(squared / tails)
    return density


def log_likeness(change: Floats, scale: Floats | float) -> Floats:
    """The odds of a change in log size or log signal, against two unrelated objects."""
    odds: Floats = log_density((change / scale) ** 2, tails=3) + np.log(_BREADTH / scale)
    return odds


@dataclass(frozen=True, eq=False)
class Odds:
    nodes: Nodes
    """With drift and bleaching taken out."""
    step: Floats
    """The scale of one frame's move, along each axis."""
    size_change: float
    signal_change: float
    log_room: float
    """Of the area or volume that there is for each object."""
    is_cut: Mask
    """Whether the border may hide a part of a node."""
    may_enter: Mask
    may_leave: Mask
    headings: Floats
    """Each node's expected next move."""

    @property
    def reach(self) -> float:
        room = math.exp(self.log_room / self.nodes.ndim)
        return float(max(3 * self.nodes.diameter, 10 * self.step.max(), room / 2))

    def of_links(self, firsts: Ints, seconds: Ints) -> Floats:
        nodes = self.nodes
        spans = nodes.times[seconds] - nodes.times[firsts]
        grown = nodes.log_sizes[seconds] - nodes.log_sizes[firsts]
        gained = nodes.log_signal[seconds] - nodes.log_signal[firsts]
        moves = nodes.places.take(seconds, 0) - self.expected(firsts, spans)
        # A mask that gains or loses a part has its centroid moved by that.
        slack = (0.2 * nodes.diameter * np.abs(grown).clip(max=1)) ** 2
        # At the border any share of an object may show, but its brightness stays.
        is_cut, loose = self.is_cut[firsts] | self.is_cut[seconds], spans**0.3
        gained -= is_cut * grown
        size_change = np.where(is_cut, _CUT_CHANGE, self.size_change) * loose
        signal_change = np.hypot(self.signal_change, 0.15 * is_cut) * loose
        odds: Floats = (
            self.of_moves(moves, spans, slack)
            + 0.7 * log_likeness(grown, size_change)  # the two are not independent
            + 0.7 * log_likeness(gained, signal_change)
            + self.of_spans(spans)
            + self.ending(firsts)
            + self.beginning(seconds)
        )
        return odds

    def expected(self, firsts: Ints, spans: Ints) -> Floats:
        ahead = self.headings.take(firsts, 0) * spans[:, None] ** 0.7
        places: Floats = self.nodes.places.take(firsts, 0) + ahead
        return places

    def of_moves(self, moves: Floats, spans: Ints, slack: Floats | float) -> Floats:
        """Against a place anywhere. `slack` is a variance beyond that of the objects' motion."""
        widening = spans + slack / self.step[-1] ** 2
        ndim, room = self.nodes.ndim, self.log_room - np.log(self.step).sum()
        density = log_density(squares(moves / self.step) / widening, ndim)
        odds: Floats = density + room - ndim / 2 * np.log(widening)
        return odds

    @staticmethod
    def of_spans(spans: Ints) -> Floats:
        return np.where(spans > 1, math.log(MISSED) + (spans - 2) * math.log(_MISSED_AGAIN), 0)

    def beginning(self, nodes: Ints) -> Floats:
        """The cost of a track that begins at a node."""
        return np.where(self.may_enter[nodes], -math.log(_CROSSES_BORDER), -math.log(_APPEARS))

    def ending(self, nodes: Ints) -> Floats:
        return np.where(self.may_leave[nodes], -math.log(_CROSSES_BORDER), -math.log(_VANISHES))


def learn_odds(nodes: Nodes, shifts: Floats, field: Floats) -> tuple[Odds, Ints, Ints]:
    """The odds, and the firsts and seconds of the links that are too plain to need assignment.

    `field` has the least and the greatest place that a frame shows.
    """
    firsts, seconds, clearances = _nearest(nodes)
    moves = nodes.places.take(seconds, 0) - nodes.places.take(firsts, 0)
    grown = nodes.log_sizes[seconds] - nodes.log_sizes[firsts]
    gained = nodes.log_signal[seconds] - nodes.log_signal[firsts]
    # Objects that are missed, or divide, have a stranger for their nearest.
    is_alike = (np.abs(grown) < 0.4) & (np.abs(gained) < 0.4)
    some = np.flatnonzero(is_alike)[:: 1 + len(firsts) // 5000]
    step = _step(nodes, moves[some])
    extents = np.maximum(field[1] - field[0], nodes.diameter)
    filled = np.count_nonzero(np.diff(nodes.starts))

    def is_near_border(offset: int, margin: float) -> Mask:
        shown = shifts.take((nodes.times + offset).clip(0, len(shifts) - 1), 0)
        places, radii = nodes.places + shown, 0.55 * nodes.diameters + margin
        # Most objects of a shallow stack are near its top or bottom, and stay there.
        axes = [
            a for a in range(nodes.ndim) if a >= nodes.ndim - 2 or extents[a] > 4 * nodes.diameter
        ]
        depths = [np.minimum(places[:, a] - field[0, a], field[1, a] - places[:, a]) for a in axes]
        is_near: Mask = np.min(depths, axis=0) < radii
        return is_near

    odds = Odds(
        nodes,
        step,
        max(_scale(grown[some], _USUAL_CHANGE), _LEAST_CHANGE),
        max(_scale(gained[some], _USUAL_CHANGE), _LEAST_CHANGE),
        math.log(max(extents.prod() * filled / len(nodes), (1.5 * nodes.diameter) ** nodes.ndim)),
        is_near_border(0, 0),
        is_near_border(-1, step[-1]),
        is_near_border(1, step[-1]),
        np.zeros_like(nodes.places),
    )
    lengths = squares(moves)
    is_plain = (np.abs(grown) < 0.3) & (np.abs(gained) < 0.25)
    is_plain &= (lengths < (4 * step[-1]) ** 2) & (clearances**2 > 3 * lengths + 16 * step[-1] ** 2)
    return odds, firsts[is_plain], seconds[is_plain]


def with_motion(odds: Odds, before: Ints) -> Odds:
    """Learn from these links how much of a move objects keep, and how far they stray from that."""
    nodes = odds.nodes
    has_move = (before >= 0) & (nodes.times[before] == nodes.times - 1)
    later = np.flatnonzero(has_move & has_move[before])[:: 1 + len(nodes) // 5000]
    if len(later) < 4:
        return odds
    moves = (nodes.places - nodes.places.take(before, 0)) * has_move[:, None]
    first, second = moves[before[later]], moves[later]
    kept = (first * second).sum() / (np.sqrt((first**2).sum() * (second**2).sum()) + 1e-9)
    kept *= kept > max(0.2, 1.5 / len(later) ** 0.5)
    # A node without a past strays further, so the scale lies between the two.
    step = _step(nodes, second - kept / 2 * first)
    return replace(odds, step=step, headings=kept * moves)


def _step(nodes: Nodes, moves: Floats) -> Floats:
    step = np.array([_scale(axis, 0.3 * nodes.diameter) for axis in moves.T])
    step[-2:] = np.sqrt(np.mean(step[-2:] ** 2))
    return np.asarray(step.clip(_LEAST_STEP * nodes.diameter).clip(0.3 * nodes.steps))


def _scale(changes: Floats, usual: float) -> float:
    """A robust deviation, which a film with few links takes mostly from what is usual."""
    found = float(np.median(np.abs(changes))) / 0.7 if len(changes) else 0.0
    return (len(changes) * found + 3 * usual) / (len(changes) + 3)


def _nearest(nodes: Nodes) -> tuple[Ints, Ints, Floats]:
    """Nodes, their nearest in the next frame, and how far the nearest rival of either is."""
    seconds, distances = np.full(len(nodes), -1), np.full((len(nodes), 2), np.inf)
    for t in range(nodes.frame_count - 1):
        now, then = nodes.frame(t), nodes.frame(t + 1)
        if now.stop > now.start and then.stop > then.start:
            distances[now], found = tree_of(nodes.places[then]).query(nodes.places[now], 2)
            seconds[now] = then.start + found[:, 0]
    firsts = np.flatnonzero(seconds >= 0)
    seconds, (own, clearances) = seconds[firsts], distances[firsts].T
    least, rival = np.full(len(nodes), np.inf), np.full(len(nodes), np.inf)
    np.minimum.at(least, seconds, own)
    winners = np.full(len(nodes), -1)
    is_least = own == least[seconds]
    winners[seconds[is_least]] = firsts[is_least]
    wins = winners[seconds] == firsts
    np.minimum.at(rival, seconds[~wins], own[~wins])
    return firsts[wins], seconds[wins], np.minimum(clearances, rival[seconds])[wins]
