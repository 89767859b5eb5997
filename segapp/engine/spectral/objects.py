"""Cut the graph of a foreground into objects."""

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.graph.weights import Graph
from segapp.engine.spectral.ncut import CutTree

_CUT_THRESHOLDS = {2: 7.4, 3: 28.0}  # well under what it costs to halve a typical round object
_SIZE_BIAS = 0.1  # makes a clump cheaper to cut than a small object of the same shape


def grow_object_tree(graph: Graph, areas: Floats, typical_size: float, ndim: int) -> CutTree:
    """Areas are the masses. At this exponent a cut's cost depends on shape, and little on size."""
    exponent = (ndim - 1) / ndim + _SIZE_BIAS
    return CutTree(graph, areas / typical_size, exponent, graph.topology.components())


def cut_threshold(ndim: int, splitting: float) -> float:
    return float(_CUT_THRESHOLDS[ndim] * 2 ** (splitting / 2))


def join_fragments(parts: Ints, sizes: Floats, smallest: float, graph: Graph) -> Ints:
    """A fragment, or the floor of a valley between objects, joins the one it is linked to best."""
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
