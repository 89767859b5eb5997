"""Cut the graph of a foreground into objects."""

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.graph.topology import connect_components
from segapp.engine.graph.weights import Graph
from segapp.engine.spectral.ncut import CutTree

_CUT_THRESHOLDS = {2: 7.4, 3: 33.0}  # well under what it costs to halve a typical round object
_SIZE_BIAS = 0.1  # makes a clump cheaper to cut than a small object of the same shape


FRAIL = 0.05
"""A weight so low that cutting the link needs no eigenvector."""


def grow_object_tree(
    graph: Graph, areas: Floats, typical_size: float, ndim: int, frail: float = 0
) -> CutTree:
    """Areas are the masses. At this exponent a cut's cost depends on shape, and little on size."""
    exponent, topology = (ndim - 1) / ndim + _SIZE_BIAS, graph.topology
    if frail:
        topology = connect_components(len(graph), topology.pairs[graph.weights > frail])
    return CutTree(graph, areas / typical_size, exponent, topology.components())


def cut_threshold(ndim: int, splitting: float) -> float:
    return float(_CUT_THRESHOLDS[ndim] * 2 ** (splitting / 2))


def _firm_weight(splitting: float) -> float:
    return 1 / (1 + float(2**-splitting))


def undo_firm_cuts(parts: Ints, graph: Graph, lengths: Floats, splitting: float) -> Ints:
    """Rejoin parts whose links have a high mean weight, the firmest first.

    A rod or a branched cell is cheap to cut for its shape alone.
    """
    firm = _firm_weight(splitting)
    ends, weights, count = parts[graph.topology.pairs], graph.weights, parts.max(initial=0) + 1
    while True:
        is_cut = ends[:, 0] != ends[:, 1]
        codes = ends[is_cut].min(1).astype(np.int64) * count + ends[is_cut].max(1)
        codes, cuts = np.unique(codes, return_inverse=True)
        weights, lengths = (np.bincount(cuts, v[is_cut]).astype(float) for v in (weights, lengths))
        ends, means = np.column_stack(np.divmod(codes, count)), weights / lengths
        order = np.argsort(means, kind="stable")
        order = order[means[order] > firm]
        if not len(order):
            return parts
        firmest = np.full(count, -1)
        firmest[ends[order].ravel()] = order.repeat(2)  # the firmest is written last
        undone = ends[order[(firmest[ends[order]] == order[:, None]).all(1)]]
        owners = np.arange(count, dtype=parts.dtype)
        owners[undone[:, 1]] = undone[:, 0]
        parts, ends = owners[parts], owners[ends]


def nearness_of_undone(
    cuts: Ints, parts: Ints, graph: Graph, lengths: Floats, splitting: float
) -> Floats:
    """For each node, from 0 to 1: how nearly the `cuts` within its part were left standing."""
    first, second = graph.topology.pairs.T
    is_undone = (cuts[first] != cuts[second]) & (parts[first] == parts[second])
    weights, totals = (
        np.bincount(parts[first[is_undone]], values[is_undone], parts.max() + 1)
        for values in (graph.weights, lengths)
    )
    weakness: Floats = (totals - weights) / (totals + 1e-9)
    return (weakness / (1 - _firm_weight(splitting))).clip(0, 1)[parts]


def join_fragments(parts: Ints, areas: Floats, smallest: float, graph: Graph) -> Ints:
    """A fragment, or the floor of a valley between objects, joins the one it is linked to best."""
    sizes = np.bincount(parts, areas, 1)
    ends = parts[graph.topology.pairs]
    touching = np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]]), axis=0)
    is_between = np.bincount(touching.ravel(), minlength=len(sizes)) > 1
    is_fragment = sizes < smallest * np.where(is_between, 2, 1)
    links = np.flatnonzero(is_fragment[ends[:, 0]] != is_fragment[ends[:, 1]])
    ends = ends[links[np.argsort(graph.weights[links], kind="stable")]]
    fragments, hosts = np.where(is_fragment[ends[:, :1]], ends, ends[:, ::-1]).T
    owners = np.arange(len(is_fragment))
    owners[fragments] = hosts  # the strongest link is written last
    return owners[parts]


def object_uncertainty(labels: Ints, areas: Floats, faintness: Floats, nearness: Floats) -> Floats:
    """For each object, from its nodes' `faintness` and their `nearness` to being cut apart."""
    sizes = np.bincount(labels, areas, 1)[1:]
    faint, split = (np.bincount(labels, areas * x, 1)[1:] / sizes for x in (faintness, nearness))
    return np.maximum(faint, split**2)
