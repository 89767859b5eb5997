"""How much a part of the foreground looks like one object, by the network's own answers."""

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.evidence.objects.network.answers import Answers
from segapp.engine.evidence.objects.network.architecture import (
    CENTREWARD,
    DEPTH,
    DIAMETER,
    FOREGROUND,
    SEAM,
    SIZE,
)
from segapp.engine.superpixels.nodes import Superpixels

# The odds that a part is an object, from what `describe_parts` gives. They are fitted on drawn
# images and held-out training images by tests/benchmarks/presets.py.
_COEFFICIENTS = np.array([1.25, -3.55, 5.38, -0.25, -1.82, -0.06])
_INTERCEPT = -4.17


def part_logits(answers: Answers, superpixels: Superpixels, parts: Ints) -> Floats:
    logits: Floats = describe_parts(answers, superpixels, parts) @ _COEFFICIENTS + _INTERCEPT
    return logits


def describe_parts(answers: Answers, superpixels: Superpixels, parts: Ints) -> Floats:
    """A row for each part from 0: its foreground, depth, seams, agreement and size."""
    areas, grid = superpixels.areas, answers.grid
    places = grid.answer_places(superpixels.centroids)
    z, y, x = (places + 0.5).astype(int).clip(0, np.array(answers.values[:, 0].shape) - 1).T
    values, sizes = answers.values[z, :, y, x], np.bincount(parts, areas, 1) + 1e-9

    def mean(of_nodes: Floats) -> Floats:
        return np.bincount(parts, areas * of_nodes, 1) / sizes

    to_centre = np.column_stack([mean(axis)[parts] - axis for axis in places.T[1:]])
    agreement = (values[:, CENTREWARD] * to_centre).sum(1) / np.hypot(1, np.hypot(*to_centre.T))
    own_size = np.log(2 * np.sqrt(sizes / (np.pi * grid.y.step * grid.x.step)) / DIAMETER)
    return np.column_stack(
        [
            mean(values[:, FOREGROUND].mean(1).clip(max=5)),
            mean(values[:, DEPTH]),
            mean(agreement),
            mean(values[:, SEAM].clip(min=-5)),
            (mean(values[:, SIZE]) - own_size).clip(0, 3),
            own_size.clip(-3, 0),
        ]
    )
