"""Edges between superpixels that look alike, however far apart they lie."""

from dataclasses import replace

import numpy as np

from segapp.core.arrays import Floats, Ints, frozen
from segapp.engine.evidence.interface import Links
from segapp.engine.graph.topology import Topology, connect
from segapp.engine.graph.weights import Distances, round_figures

_EXEMPLARS = 96
_NEAREST = 12
_TOUCHING_STRENGTH = 0.05
_SIGMA = 0.5  # of the d² to the last of those; fitted on drawn phases, alloy and blood
_LEAST_SIGMA = 30.0  # so that a patch of slightly other shade or grain is no class


def affinity_links(features: Floats, touching: Topology) -> Links:
    """Join each node to its nearest exemplars in feature space, and weakly to those it touches.

    Exemplars are nodes spread over all of feature space. Plain nearest neighbours would break a
    large, even material into many clusters, and make the graph slow to factor.
    """
    size = len(features)
    exemplars, squared = _spread_exemplars(features, min(_EXEMPLARS, size))
    count = min(_NEAREST, len(exemplars))
    nearest = exemplars[np.argpartition(squared, count - 1, axis=1)[:, :count]]
    alike = np.column_stack([np.arange(size).repeat(count), nearest.ravel()])
    pairs = np.sort(np.concatenate([alike, touching.pairs]), axis=1)
    strengths = np.append(np.ones(len(alike)), np.full(len(touching.pairs), _TOUCHING_STRENGTH))
    _, first = np.unique(pairs[:, 0] * size + pairs[:, 1], return_index=True)
    first = first[pairs[first, 0] != pairs[first, 1]]
    pairs = pairs[first].astype(np.int32)
    distances = Distances(
        ((features[pairs[:, 0]] - features[pairs[:, 1]]) ** 2).sum(1), strengths[first]
    )
    farthest = float(np.mean(np.sort(squared[exemplars], 1)[:, count - 1]))
    sigma = round_figures(max(_SIGMA * farthest, _LEAST_SIGMA))
    # Exemplars are hubs: eliminated last, they leave the rest as sparse as the image's own graph.
    order = touching.order[np.argsort(np.isin(touching.order, exemplars), kind="stable")]
    return Links(
        distances, sigma, replace(connect(size, pairs, reorder=False), order=frozen(order))
    )


def _spread_exemplars(features: Floats, count: int) -> tuple[Ints, Floats]:
    """Return the exemplars, and each node's squared distance to each.

    Each is drawn in proportion to its distance from those before, so that rare materials get some
    and common ones more. A fixed sequence stands in for chance.
    """
    order = np.argsort(features[:, 0], kind="stable")
    columns = np.ascontiguousarray(features[order].T, np.float32)
    exemplars, squared = np.empty(count, int), np.empty((count, len(order)), np.float32)
    nearest = np.full(len(order), 1e9, np.float32)
    for i in range(count):
        odds = np.cumsum(np.sqrt(nearest) + 1e-6, dtype=float)
        chosen = odds.searchsorted(odds[-1] * ((0.5 + 0.618034 * i) % 1))
        exemplars[i] = order[chosen]
        distances = ((columns - columns[:, chosen, None]) ** 2).sum(0)
        squared[i, order] = distances
        np.minimum(nearest, distances, out=nearest)
    return exemplars, squared.T
