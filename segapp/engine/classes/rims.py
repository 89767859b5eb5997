"""Settle the superpixels along the border between two classes.

They are mixtures, which the clustering gives to whichever class varies more. That would add to
its area all along the border.
"""

import numpy as np
from scipy import sparse

from segapp.core.arrays import Floats, Ints
from segapp.engine.borders import Borders
from segapp.engine.graph import Graph, Topology
from segapp.engine.kmeans import number_in_order

_ROUNDS = 3
_REACH = 4  # steps over the graph, within which a class's own look is sought
_LOYALTY = 2.0  # how far a superpixel leans toward the class that surrounds it


def settle_rims(
    classes: Ints, features: Floats, areas: Floats, touching: Topology, borders: Borders
) -> Ints:
    """Of its own class and those that it touches, give each node the one most like it nearby."""
    lengths = Graph(touching, borders.lengths).matrix()
    shares = sparse.diags_array(1 / np.maximum(lengths.sum(1), 1e-9)) @ lengths
    columns = np.column_stack([np.ones(len(features)), features])
    for _ in range(_ROUNDS):
        best, least = classes.copy(), np.full(len(classes), np.inf)
        for label in np.unique(classes):
            is_member = classes == label
            contact = shares @ is_member.astype(float)
            nearby = (
                columns * (is_member * areas * (contact**4 + 0.01))[:, None]
            )  # cores count most
            for _ in range(_REACH):
                nearby += shares @ nearby
            nodes = np.flatnonzero(is_member | (contact > 0))
            unlike = np.linalg.norm(features[nodes] - nearby[nodes, 1:] / nearby[nodes, :1], axis=1)
            costs = unlike * np.exp(-_LOYALTY * contact[nodes])
            is_better = costs < least[nodes]
            best[nodes[is_better]], least[nodes[is_better]] = label, costs[is_better]
        classes = best
    return number_in_order(classes)
