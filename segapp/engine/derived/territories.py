"""Share the superpixels out among the nuclei, and among the cells that have none."""

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Spacing
from segapp.engine.derived.cell_graph import CellGraph
from segapp.engine.derived.nearest import Nearest
from segapp.engine.derived.walker import likeliest_seeds
from segapp.engine.superpixels.seams import vote_on_seams

# These were chosen by F1 on all the sets of tests/benchmarks/cells.py.
_CLEARANCE = 0.3  # cell diameters; a centre that is nearer to a nucleus is that nucleus's
_FIRM = 0.6  # the mean chance along a border that is none
_VOTE_RADIUS = 0.7  # superpixels
_SEAM_DEPTH = 20.0  # of the valley that a sure seam makes for the vote


def share_out(cells: CellGraph, nearest: Nearest, diameter: float, spacing: Spacing) -> Labels:
    """For each pixel, the nucleus that it falls to if it is part of a cell, or else 0.

    A centre without a nucleus is a seed of the background, so that its cell is not swallowed.
    """
    centroids, count = cells.superpixels.centroids, int(nearest.labels.max())
    middles = tuple((centroids + 0.5).astype(np.intp).T)
    away = nearest.distances[middles]
    seeds = _seeded_nodes(away, nearest.labels[middles], cells.side)
    is_vacant = (away > _CLEARANCE * diameter) & (seeds == 0)
    vacant = cells.centres[is_vacant[cells.centres]]
    seeds[vacant] = count + 1 + np.arange(len(vacant))
    parts = likeliest_seeds(cells.graph, seeds)
    owners = _hosts(cells, parts, count, count + len(vacant))[parts]
    runs = cells.superpixels.runs.relabelled(np.append(0, owners))
    valleys, radius = -_SEAM_DEPTH * cells.seams, _VOTE_RADIUS * cells.side
    voted = vote_on_seams(runs, valleys, spacing, radius, rounds=1)
    labels = runs.paint() if voted is None else voted
    labels *= labels <= count
    return labels


def _seeded_nodes(away: Floats, closest: Ints, side: float) -> Ints:
    """Nodes whose middle is in a nucleus, and for a nucleus that is too small, the nearest."""
    least = np.full(closest.max(initial=0) + 1, np.float32(side))
    np.minimum.at(least, closest, away)
    seeds: Ints = closest * (away <= least[closest])
    return seeds


def _hosts(cells: CellGraph, parts: Ints, count: int, total: int) -> Ints:
    """What each part joins. Those after `count` have no nucleus, and join across a firm border.

    The network sees several centres in a long or branched cell, but no seam between them.
    """
    first, second = parts[cells.graph.topology.pairs.T].astype(np.int64)
    low, high = np.minimum(first, second), np.maximum(first, second)
    links = np.flatnonzero((low != high) & (high > count))
    borders, places = np.unique(low[links] * (total + 1) + high[links], return_inverse=True)
    lengths = cells.lengths[links]
    firmness = np.bincount(places, lengths * cells.chances[links]) / np.bincount(places, lengths)
    hosts = list(range(total + 1))

    def host_of(part: int) -> int:
        while hosts[part] != part:
            part = hosts[part]
        return part

    order = np.argsort(-firmness, kind="stable")
    for border in borders[order[firmness[order] > _FIRM]].tolist():
        lower, higher = sorted(map(host_of, divmod(border, total + 1)))
        if higher > count:
            hosts[higher] = lower
    return np.array([host_of(part) for part in range(total + 1)], np.int32)
