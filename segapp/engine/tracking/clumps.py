"""Where two masks become one, or one two, while the pixels stay as they were."""

from typing import NamedTuple

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.tracking.assignment import Links
from segapp.engine.tracking.detections import Nodes, squares
from segapp.engine.tracking.neighbours import Neighbours
from segapp.engine.tracking.odds import Odds
from segapp.engine.tracking.paths import Paths

# These were set by trial on the films of tests/benchmarks/tracks.py.
_TOUCHING = 1.35  # of `apartness`
_WORST_FIT = 14  # squared deviations, of size, signal and place together
_PASSAGE = 8.5  # odds: in and out of a clump outweighs a leap over it


class Clumps(NamedTuple):
    """In the frame beside that of `wholes`, each is two: a host, and one whose track breaks off."""

    wholes: Ints
    hosts: Ints
    loose: Ints


def apartness(nodes: Nodes, firsts: Ints, seconds: Ints) -> Floats:
    """The distance between centroids, over that at which two such ellipsoids touch."""
    line = nodes.places[seconds] - nodes.places[firsts]
    radii = (
        np.sqrt((nodes.ndim + 2) * np.einsum("ni,nij,nj->n", line, nodes.spreads(some), line))
        for some in (firsts, seconds)
    )
    apart: Floats = squares(line) / (sum(radii) + 1e-9)
    return apart


def find_clumps(odds: Odds, paths: Paths, *, merging: bool) -> Clumps:
    """Tracks that break off by running into another's mask, or else that begin by leaving one."""
    nodes, times, step = odds.nodes, odds.nodes.times, 1 if merging else -1
    ways = paths.after, np.where(paths.continues, paths.before, -1)
    onward, backward = ways[::step]
    goes_on = (onward >= 0) & (times[onward] == times + step)
    is_mother, is_daughter = paths.heirs == 2, (paths.before >= 0) & ~paths.continues
    has_family, is_from_family = (is_mother, is_daughter)[::step]
    is_loose = ~goes_on & ~has_family & (times + step >= 0) & (times + step < nodes.frame_count)
    grows = goes_on & (nodes.log_sizes[onward] > nodes.log_sizes + 0.08)
    loose: Ints = np.flatnonzero(is_loose)
    near = Neighbours(nodes, np.flatnonzero(grows | is_loose), 2.5 * nodes.diameter)
    rows, hosts = near.near(nodes.places[loose], times[loose], 4)
    loose = loose[rows]
    slack = 2 * odds.step[-1] / nodes.diameter
    touch = (hosts != loose) & (apartness(nodes, hosts, loose) < _TOUCHING + slack)
    hosts, loose = hosts[touch], loose[touch]
    sizes, signal = (values[hosts] + values[loose] for values in (nodes.sizes, nodes.signal))
    share = (nodes.sizes[loose] / sizes)[:, None]
    middles = (1 - share) * nodes.places[hosts] + share * nodes.places[loose]

    # If neither is linked to the whole, that is one to which nothing leads.
    is_stray = ((backward < 0) | (times[backward] != times - step)) & ~is_from_family
    strays = Neighbours(nodes, np.flatnonzero(is_stray), odds.reach)
    rows, found = strays.near(middles, times[loose] + step, 1)
    wholes = np.full(len(loose), -1)
    wholes[rows] = found
    wholes = np.where(goes_on[hosts], onward[hosts], wholes)

    def misfit(sizes: Floats, signal: Floats, places: Floats) -> Floats:
        misfits: Floats = (
            (np.log(nodes.sizes[wholes] / sizes) / max(0.15, odds.size_change)) ** 2
            + (np.log(nodes.signal[wholes] / signal) / max(0.12, odds.signal_change)) ** 2
            + squares((nodes.places[wholes] - places) / np.hypot(odds.step, 0.1 * nodes.diameter))
        )
        return misfits

    both = misfit(sizes, signal, middles)
    alone = misfit(nodes.sizes[hosts], nodes.signal[hosts], nodes.places[hosts])
    fits = (wholes >= 0) & (both < _WORST_FIT) & (both < alone)
    best = np.flatnonzero(fits)[np.argsort(both[fits], kind="stable")]
    best = best[np.unique(loose[best], return_index=True)[1]]
    return Clumps(wholes[best], hosts[best], loose[best])


def through_clumps(odds: Odds, paths: Paths, links: Links) -> Links:
    """Add links between a clump and its parts, so that one track runs through it, and not past."""
    merges, splits = (find_clumps(odds, paths, merging=way) for way in (True, False))
    firsts = np.concatenate([merges.hosts, merges.loose, splits.wholes, splits.wholes])
    seconds = np.concatenate([merges.wholes, merges.wholes, splits.hosts, splits.loose])
    worth = _PASSAGE + odds.of_links(firsts, seconds) / 10
    return links.joined(Links(firsts, seconds, worth.clip(1)))
