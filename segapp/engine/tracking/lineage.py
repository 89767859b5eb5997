"""Follow objects through a film, and through their divisions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from segapp.core.arrays import Array, Floats, Ints, Mask, Spacing, Table
from segapp.core.boxes import Shape
from segapp.engine.tracking.assignment import Links, assign, candidates
from segapp.engine.tracking.clumps import through_clumps
from segapp.engine.tracking.detections import Detections, Nodes
from segapp.engine.tracking.divisions import Divisions, find_divisions
from segapp.engine.tracking.doubts import find_doubts
from segapp.engine.tracking.drift import Drift, find_drift
from segapp.engine.tracking.fixes import Fix, fixed_forerunners
from segapp.engine.tracking.odds import Odds, learn_odds, with_motion
from segapp.engine.tracking.paths import Paths

__all__ = ["Fix", "Lineage", "link"]

_MOSTLY_PLAIN = 0.8
_LEAST_FIELD = 6  # diameters


@dataclass(frozen=True, eq=False)
class Workings:
    """How a lineage was found, for mending to go on from."""

    odds: Odds
    paths: Paths
    drift: Drift
    is_fixed: Mask
    """Whether a fix names a node."""


@dataclass(frozen=True, eq=False)
class Lineage:
    ids: list[Ints]
    """For each frame, the track of each label from 0; 0 for one that is absent."""
    tracks: Table
    drift: Floats
    """(T, 3): the stage's shift since the first frame, in pixels."""
    doubts: list[Floats]
    """Laid out as `ids`, from 0 to 1: of what leads into a detection, or of its track's end."""
    workings: Workings | None = field(default=None, repr=False)
    """None where there is nothing to mend."""


def link(
    frames: Sequence[Detections],
    spacing: Spacing,
    ndim: int,
    fixes: Iterable[Fix] = (),
    are_points: bool = False,
    *,
    shape: Shape | None = None,
) -> Lineage:
    """Points do not divide. Without a frame's `shape`, the border is where the objects end."""
    seen = Nodes.of(frames, spacing, ndim)
    shifts = np.zeros((len(frames), 3))
    if not len(seen):
        return _lineage(frames, Paths(seen, np.zeros(0, int)), shifts, np.zeros(0))
    drift = find_drift(seen)
    shifts[:, -ndim:] = drift.shifts / seen.steps
    nodes = replace(
        seen,
        places=seen.places - drift.shifts.take(seen.times, 0),
        signal=seen.signal / np.exp(drift.log_gains)[seen.times],
    )
    odds, firsts, seconds = learn_odds(nodes, drift.shifts, _field(seen, shape))

    fixed = fixed_forerunners(nodes, fixes)
    is_settled, is_followed = np.zeros(len(nodes), bool), np.zeros(len(nodes), bool)
    is_settled[list(fixed)] = is_followed[[first for first in fixed.values() if first >= 0]] = True
    before = np.full(len(nodes), -1)
    is_free = ~is_followed[firsts] & ~is_settled[seconds]
    before[seconds[is_free]] = firsts[is_free]
    before[list(fixed)] = list(fixed.values())
    is_mostly_plain = len(firsts) > _MOSTLY_PLAIN * nodes.starts[-2]
    if is_mostly_plain:
        odds = with_motion(odds, before)

    ends = np.flatnonzero(Paths(nodes, before).heirs == 0)
    starts = np.flatnonzero((before < 0) & ~is_settled)
    links = candidates(odds, ends, starts)
    chosen = assign(links)
    if not is_mostly_plain:  # the nearest neighbours then understate the motion
        odds = with_motion(odds, _with(nodes, before, chosen).before)
        links = candidates(odds, ends, starts)
        chosen = assign(links)
    divisions = Divisions(np.zeros(0, int), np.zeros((0, 2), int), np.zeros(0))
    if not are_points:
        drafted = _with(nodes, before, chosen)
        divisions = find_divisions(odds, drafted, links, chosen, ends, starts)
        before[divisions.daughters] = divisions.mothers[:, None]
        links, is_end = through_clumps(odds, drafted, links), Paths(nodes, before).heirs == 0
        links = links[
            is_end[links.firsts] & (before[links.seconds] < 0) & ~is_settled[links.seconds]
        ]
        chosen = assign(links)
    paths = _with(nodes, before, chosen)
    doubts = find_doubts(odds, paths, links, chosen, divisions, is_settled)
    lineage = _lineage(frames, paths, shifts, doubts)
    workings = Workings(odds, paths, drift, is_settled | is_followed)
    return lineage if are_points else replace(lineage, workings=workings)


def _field(nodes: Nodes, shape: Shape | None) -> Floats:
    if shape is not None:
        return np.outer([0, 1], shape[-nodes.ndim :] * nodes.steps)
    lows, highs = np.array([(axis.min(), axis.max()) for axis in nodes.places.T]).T
    margins = np.full(nodes.ndim, nodes.diameter)
    margins[-2:] = np.maximum(margins, _LEAST_FIELD * nodes.diameter - (highs - lows))[-2:]
    return np.array([lows - margins / 2, highs + margins / 2])


def _with(nodes: Nodes, before: Ints, chosen: Links) -> Paths:
    before = before.copy()
    before[chosen.seconds] = chosen.firsts
    return Paths(nodes, before)


def _lineage(frames: Sequence[Detections], paths: Paths, drift: Floats, doubts: Floats) -> Lineage:
    nodes, ids = paths.nodes, (paths.tracks + 1).astype(np.int32)

    def by_label(values: Array) -> list[Array]:
        spread = [np.zeros_like(values, shape=len(frame.sizes) + 1) for frame in frames]
        for t, own in enumerate(spread):
            own[nodes.labels[nodes.frame(t)]] = values[nodes.frame(t)]
        return spread

    mothers = paths.before[paths.firsts]
    tracks: Table = {
        "label": np.arange(1, len(mothers) + 1),
        "first_t": nodes.times[paths.firsts],
        "last_t": nodes.times[paths.lasts],
        "parent": np.where(mothers >= 0, paths.tracks[mothers] + 1, 0),
        "divides": paths.heirs[paths.lasts] == 2,
    }
    return Lineage(by_label(ids), tracks, drift, by_label(doubts))
