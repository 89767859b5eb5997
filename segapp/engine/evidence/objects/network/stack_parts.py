"""How much a part of a stack's foreground looks like one object, by the network's own answers."""

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.evidence.objects.network.architecture import DEPTH, FOREGROUND
from segapp.engine.evidence.objects.network.sections import CENTREWARD_3D, StackAnswers
from segapp.engine.superpixels.nodes import Superpixels

# The odds that a part is an object, from what `describe_stack_parts` gives. They are fitted on
# drawn stacks by tests/benchmarks/volumes.py.
_COEFFICIENTS = np.array([1.33, 1.8, 7.73, 6.18])
_INTERCEPT = -2.43


def stack_part_logits(
    answers: StackAnswers, superpixels: Superpixels, parts: Ints, typical_size: float
) -> Floats:
    features = describe_stack_parts(answers, superpixels, parts, typical_size)
    logits: Floats = features @ _COEFFICIENTS + _INTERCEPT
    return logits


def describe_stack_parts(
    answers: StackAnswers, superpixels: Superpixels, parts: Ints, typical_size: float
) -> Floats:
    """A row for each part from 0: its foreground, depth, agreement with the vectors, and size."""
    areas, places = superpixels.areas, answers.grid.answer_places(superpixels.centroids)
    z, y, x = (places + 0.5).astype(int).clip(0, np.array(answers.values[:, 0].shape) - 1).T
    values, sizes = answers.values[z, :, y, x], np.bincount(parts, areas, 1) + 1e-9

    def mean(of_nodes: Floats) -> Floats:
        return np.bincount(parts, areas * of_nodes, 1) / sizes

    to_centre = np.column_stack([mean(axis)[parts] - axis for axis in places.T]) * answers.spacing
    agreement = (values[:, CENTREWARD_3D] * to_centre).sum(1) / np.sqrt(1 + (to_centre**2).sum(1))
    return np.column_stack(
        [
            mean(values[:, FOREGROUND].mean(1).clip(max=3)),
            mean(values[:, DEPTH]),
            mean(agreement),
            (np.log(sizes / typical_size) / 3).clip(-2, -0.3),
        ]
    )
