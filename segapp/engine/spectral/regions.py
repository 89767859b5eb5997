"""Spend the clusters of regions on distinct things before an even background.

The lowest eigenvectors of an even area are slow waves, and k-means cuts along them. A thing of one
or two superpixels has no low eigenvalue at all, however much it stands out.
"""

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.graph.weights import DISTINCT_WEIGHT, Graph
from segapp.engine.jit import helper, kernel
from segapp.engine.spectral import lanczos
from segapp.engine.spectral.kmeans import number_in_order

_LOYALTY = 5  # how many times weaker than a cut of k-means a border must be to take its place
_MOST_DISTINCT = 500  # each takes an eigenvector


def cut_exponent(shape: tuple[int, int, int], boundary_weight: float) -> float:
    """From the normalized cut's 1, to that at which a cut costs the same at any size.

    With 1, halving a large even area is cheaper than cutting out a small thing.
    """
    return 1 - min(boundary_weight, 1) / (3 if min(shape) > 1 else 2)


def count_distinct(graph: Graph, strengths: Floats) -> int:
    """How many parts only weak links hold together."""
    links = lanczos.writable(Graph(graph.topology, graph.weights / strengths).rows())
    count = lanczos.components(links, np.ones(len(graph)), DISTINCT_WEIGHT)[1]
    return min(int(count), _MOST_DISTINCT)


def trade_even_cuts(clusters: Ints, graph: Graph, strengths: Floats) -> Ints:
    """Undo a cut through firm links for each far weaker border that lies within a cluster."""
    pairs, count = graph.topology.pairs, int(clusters.max(initial=0))
    ends = np.sort(clusters[pairs]).astype(np.int64)
    is_cut, weights = ends[:, 0] != ends[:, 1], graph.weights / strengths
    cuts = np.unique(ends[is_cut] @ [count + 1, 1], return_inverse=True)[1]
    totals, lengths = (np.bincount(cuts, values[is_cut]) for values in (graph.weights, strengths))
    # Neither does one firm link undo a cut, nor a firm cut take in the things that it passes.
    weights[is_cut] = np.minimum(weights[is_cut], (totals / lengths)[cuts])
    # Nodes are joined anew, along the firmest links first. A cut around a distinct part stands.
    order = np.argsort(-np.where(is_cut, weights, _LOYALTY * weights), kind="stable")
    joins = pairs[order[(~is_cut | (weights > DISTINCT_WEIGHT))[order]]]
    # Last come the pieces of a cluster that do not touch.
    members = np.argsort(clusters, kind="stable")
    apart = np.column_stack([members[:-1], members[1:]])[np.diff(clusters[members]) == 0]
    return number_in_order(_join(np.vstack([joins, apart]).astype(np.int32), len(graph), count))


@kernel
def _join(pairs: Ints, size: int, count: int) -> Ints:
    """Join the pairs in turn until `count` groups are left, and give each node its group's root."""
    parent = np.empty(size, np.int32)
    for node in range(size):
        parent[node] = node
    left = size
    for i in range(len(pairs)):
        a, b = _root(parent, pairs[i, 0]), _root(parent, pairs[i, 1])
        if a != b and left > count:
            parent[max(a, b)], left = min(a, b), left - 1
    for node in range(size):
        parent[node] = _root(parent, node)
    return parent


@helper
def _root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node
