"""Where two masks become one, or one two, while the pixels stay as they were."""

from typing import NamedTuple

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.tracking.detections import Nodes, squares
from segapp.engine.tracking.neighbours import Neighbours
from segapp.engine.tracking.odds import Odds
from segapp.engine.tracking.paths import Paths

_TOUCHING = 1.35  # of `apartness`


class Clumps(NamedTuple):
    """In the frame beside that of `wholes`, each is two: its own track's node, and a loose one."""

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
    """Tracks that end by running into another's mask, or else those that begin by leaving one."""
    nodes, step = odds.nodes, 1 if merging else -1
    onward = paths.after if merging else np.where(paths.continues, paths.before, -1)
    goes_on = (onward >= 0) & (nodes.times[onward] == nodes.times + step)
    is_family = paths.heirs == 2 if merging else (paths.before >= 0) & ~paths.continues
    is_inner = (nodes.times + step >= 0) & (nodes.times + step < nodes.frame_count)
    loose = np.flatnonzero(~goes_on & ~is_family & is_inner)
    hosts = np.flatnonzero(goes_on & (nodes.log_sizes[onward] > nodes.log_sizes + 0.08))
    near = Neighbours(nodes, hosts, 3 * nodes.diameter)
    rows, hosts = near.near(nodes.places[loose], nodes.times[loose], 3)
    loose, wholes = loose[rows], onward[hosts]
    sizes, signal = (values[hosts] + values[loose] for values in (nodes.sizes, nodes.signal))
    share = (nodes.sizes[loose] / sizes)[:, None]
    moves = nodes.places[wholes] - (1 - share) * nodes.places[hosts] - share * nodes.places[loose]

    def misfit(sizes: Floats, signal: Floats, moves: Floats) -> Floats:
        misfits: Floats = (
            (np.log(nodes.sizes[wholes] / sizes) / max(0.15, odds.size_change)) ** 2
            + (np.log(nodes.signal[wholes] / signal) / max(0.12, odds.signal_change)) ** 2
            + squares(moves / np.hypot(odds.step, 0.1 * nodes.diameter))
        )
        return misfits

    both = misfit(sizes, signal, moves)
    alone = misfit(
        nodes.sizes[hosts], nodes.signal[hosts], nodes.places[wholes] - nodes.places[hosts]
    )
    slack = 2 * odds.step[-1] / nodes.diameter
    fits = (both < 14) & (both < alone) & (apartness(nodes, hosts, loose) < _TOUCHING + slack)
    best = np.flatnonzero(fits)[np.argsort(both[fits], kind="stable")]
    best = best[np.unique(loose[best], return_index=True)[1]]
    return Clumps(wholes[best], hosts[best], loose[best])
