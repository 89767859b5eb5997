"""From the spectrum's clusters to classes: how many, where their borders lie, and their ids."""

import numpy as np
from scipy import sparse

from segapp.core.arrays import Floats, Ints
from segapp.engine.graph.topology import Topology
from segapp.engine.graph.weights import Graph
from segapp.engine.spectral.kmeans import number_in_order
from segapp.engine.superpixels.borders import Borders

MOST_SUGGESTED = 8
_ROUNDS = 3
_REACH = 4  # steps over the graph, within which a class's own look is sought
_LOYALTY = 2.0  # how far a superpixel leans toward the class that surrounds it


def class_gap(eigenvalues: Floats, features: Floats) -> int:
    """The widest step among the first few eigenvalues, relative to their size."""
    is_even = np.ptp(features, axis=0).max() < 10
    if len(eigenvalues) < 3 or is_even:
        return 1
    # The step up from the first eigenvalue, which is always 0, says nothing.
    return int(np.diff(np.log(eigenvalues[1:] + 0.015 * eigenvalues[-1] + 1e-9)).argmax()) + 2


def number_classes(classes: Ints, brightness: Floats, areas: Floats) -> Ints:
    """From dark to bright, so that their order repeats."""
    groups = classes - 1
    order = np.argsort(np.bincount(groups, areas * brightness) / np.bincount(groups, areas))
    labels: Ints = (np.argsort(order) + 1).astype(np.int32)[groups]
    return labels


def settle_rims(
    classes: Ints, features: Floats, areas: Floats, touching: Topology, borders: Borders
) -> Ints:
    """Of its own class and those that it touches, give each node the one most like it nearby.

    Superpixels along a border are mixtures, which the clustering gives to whichever class varies
    more. That would add to its area all along the border.
    """
    lengths = Graph(touching, borders.lengths).matrix()
    shares = sparse.diags_array(1 / np.maximum(lengths.sum(1), 1e-9)) @ lengths
    columns = np.column_stack([np.ones(len(features)), features])
    for _ in range(_ROUNDS):
        best, least = classes.copy(), np.full(len(classes), np.inf)
        for label in np.unique(classes):
            is_member = classes == label
            contact = shares @ is_member.astype(float)
            # Cores count most.
            nearby = columns * (is_member * areas * (contact**4 + 0.01))[:, None]
            for _ in range(_REACH):
                nearby += shares @ nearby
            nodes = np.flatnonzero(is_member | (contact > 0))
            unlike = np.linalg.norm(features[nodes] - nearby[nodes, 1:] / nearby[nodes, :1], axis=1)
            costs = unlike * np.exp(-_LOYALTY * contact[nodes])
            is_better = costs < least[nodes]
            best[nodes[is_better]], least[nodes[is_better]] = label, costs[is_better]
        classes = best
    return number_in_order(classes)
