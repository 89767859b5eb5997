"""How likely an object is to be wrong, by a network's answers and the links that were cut."""

import numpy as np
from scipy import special

from segapp.core.arrays import Floats, Ints
from segapp.engine.evidence.objects.network.answers import Answers
from segapp.engine.evidence.objects.network.architecture import DIAMETER
from segapp.engine.evidence.objects.network.credibility import describe_parts
from segapp.engine.graph.weights import Graph
from segapp.engine.superpixels.nodes import Superpixels

# The odds that an object matches no true one, from what `describe_objects` gives. They are fitted
# on drawn and training images by tests/benchmarks/clicks.py.
_COEFFICIENTS = np.array(
    [-0.55, -1.07, -5.42, -0.07, 0.82, -0.87, 0.96, 8.31, -0.13, -3.76, -0.34, 0.05]
)
_INTERCEPT = 2.59


def chances_of_error(features: Floats) -> Floats:
    chances: Floats = special.expit(features @ _COEFFICIENTS + _INTERCEPT)
    return chances


def describe_objects(
    answers: Answers, superpixels: Superpixels, labels: Ints, graph: Graph, lengths: Floats
) -> Floats:
    """A row for each label from 1: as for a part, then its links within and without, and shape."""
    count, areas = labels.max() + 1, superpixels.areas
    ends, weights = labels[graph.topology.pairs], graph.weights
    is_within = ends[:, 0] == ends[:, 1]

    def within(values: Floats) -> Floats:
        return np.bincount(ends[is_within, 0], values[is_within], count).astype(float)

    def without(values: Floats) -> Floats:
        sums = np.bincount(ends[~is_within].ravel(), values[~is_within].repeat(2), count)
        return sums.astype(float)

    sizes, inner = np.bincount(labels, areas) + 1e-9, within(lengths) + 1e-9
    places = answers.grid.answer_places(superpixels.centroids).T[1:]
    offsets = [axis - (np.bincount(labels, areas * axis) / sizes)[labels] for axis in places]
    cells = sizes / (4 * answers.grid.y.step * answers.grid.x.step)
    spread = np.bincount(labels, areas * np.square(offsets).sum(0)) / sizes
    columns = [
        describe_parts(answers, superpixels, labels),
        np.sqrt((1 - within(weights) / inner).clip(0, 1)),
        np.sqrt(without(weights) / (inner + without(lengths))),
        without(weights) / (without(lengths) + 1e-9),
        np.sqrt(without(lengths) / (inner + without(lengths))),
        np.log((2 * np.pi * spread / cells).clip(1, 8)),  # 0 for a disc
        np.log(cells / (np.pi * (DIAMETER / 4) ** 2)).clip(0, 3),
    ]
    return np.column_stack(columns)[1:]
