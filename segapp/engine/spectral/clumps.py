"""Parts of a graph as graphs of their own, so that each can have its spectrum looked at."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from segapp.core.arrays import Ints, Mask, frozen
from segapp.engine.graph.topology import connect
from segapp.engine.graph.weights import Graph

_LEAST_WEIGHT = 1e-8  # a weaker link leaves an eigenvalue that cannot be told from 0


def find_clumps(graph: Graph, among: Mask | None = None) -> Ints:
    """Number each node's connected part from 0, the largest first. Other nodes stand alone."""
    pairs, is_link = graph.topology.pairs, graph.weights > _LEAST_WEIGHT
    if among is not None:
        is_link &= among[pairs].all(1)
    links = sparse.coo_array((graph.weights[is_link], pairs[is_link].T), (len(graph), len(graph)))
    clumps = connected_components(links, directed=False)[1]
    numbers: Ints = np.argsort(np.argsort(-np.bincount(clumps), kind="stable"))[clumps]
    return numbers


def subgraph(graph: Graph, nodes: Ints) -> Graph:
    """`nodes` are in ascending order."""
    return _among(graph, nodes, np.flatnonzero(np.isin(graph.topology.pairs, nodes).all(1)))


def subgraphs(graph: Graph, clumps: Ints) -> Iterator[tuple[Ints, Graph]]:
    """The nodes and the graph of each clump."""
    first, second = clumps[graph.topology.pairs].T
    count = int(clumps.max(initial=-1)) + 1
    edges = _grouped(np.where(first == second, first, count), count)
    for nodes, own in zip(_grouped(clumps, count), edges, strict=True):
        yield nodes, _among(graph, nodes, own)


def _grouped(groups: Ints, count: int) -> Sequence[Ints]:
    ends = np.bincount(groups, minlength=count).cumsum()
    return np.split(np.argsort(groups, kind="stable"), ends)[:count]


def _among(graph: Graph, nodes: Ints, edges: Ints) -> Graph:
    pairs = graph.topology.pairs[edges]
    renumbered = frozen(nodes.searchsorted(pairs).astype(pairs.dtype))
    return Graph(connect(len(nodes), renumbered), frozen(graph.weights[edges]))
