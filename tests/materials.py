"""Drawn materials with known classes, spoiled in the ways that real ones are."""

import numpy as np
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

KINDS = "noisy", "shaded", "rare", "dominant", "rough", "mottled", "stained"
_STAINS = np.array([[236, 226, 230], [214, 140, 178], [104, 66, 150]])


def material(kind, seed=0, side=256):
    """An image of three phases, and their classes from 1."""
    rng, shape = np.random.default_rng(seed), (side, side)

    def field(sigma):
        values = ndimage.gaussian_filter(rng.normal(size=shape), sigma)
        return values / values.std()

    def largest(share, sigma):
        values = field(sigma)
        return values > np.quantile(values, 1 - share)

    shares = {"rare": (0.45, 0.015), "dominant": (0.08, 0.05)}.get(kind, (0.45, 0.22))
    truth = np.where(largest(shares[1], 6), 2, largest(shares[0], 10))
    levels = np.array([70.0, 120, 120 if kind == "rough" else 170])[truth]
    if kind == "stained":
        depth = (1 + 0.15 * field(12) + 0.12 * field(1.2))[..., None]
        levels = 255 * (_STAINS[truth] / 255) ** depth
    image = ndimage.gaussian_filter(levels, 1, axes=(0, 1))
    if kind == "shaded":
        y, x = np.indices(shape) / side - rng.uniform(0.1, 0.9, (2, 1, 1))
        image *= 1.15 - 0.7 * (y**2 + x**2)
    image += {
        "dominant": 9 * field(20),
        "rough": 22 * field(0.7) * (truth == 2),
        "mottled": 15 * field(2.5),
    }.get(kind, 0)
    image += rng.normal(0, 30 if kind == "noisy" else 5, image.shape)
    return image.clip(0, 255).astype(np.uint8), truth + 1


def class_iou(truth, labels):
    """The mean over the true classes, each paired with the label that suits it best."""
    table = np.zeros((truth.max() + 1, labels.max() + 1))
    np.add.at(table, (truth, labels), 1)
    scores = table / np.maximum(table.sum(0) + table.sum(1)[:, None] - table, 1)
    return scores[linear_sum_assignment(-scores)].sum() / len(np.unique(truth))
