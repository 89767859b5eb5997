"""Pictures whose right answer is known."""

import numpy as np
from scipy import ndimage

CENTRES = [(35, 40), (40, 130), (85, 85), (130, 38), (128, 135)]


def discs(centres=CENTRES, radius=16, shape=(168, 176), seed=0):
    """Bright discs on a noisy dark field, and their labels."""
    y, x = np.indices(shape)
    distances = np.array([np.hypot(y - cy, x - cx) for cy, cx in centres])
    truth = (distances.argmin(0) + 1) * (distances.min(0) < radius)
    noise = np.random.default_rng(seed).normal(0, 3, shape)
    return (30 + 150 * (truth > 0) + noise).astype(np.uint8), truth


def blobs(seed, shape=(60, 70), levels=4):
    """Labels with holes, separate parts and corners that touch."""
    rng = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(rng.normal(size=shape), rng.uniform(0.3, 3))
    return np.digitize(field, np.quantile(field, np.arange(1, levels) / levels)).astype(np.int32)


def f1(truth, labels):
    table = np.zeros((truth.max() + 1, labels.max() + 1))
    np.add.at(table, (truth.ravel(), labels.ravel()), 1)
    iou = table / np.maximum(table.sum(0) + table.sum(1)[:, None] - table, 1)
    objects = np.count_nonzero(table.sum(1)[1:]) + np.count_nonzero(table.sum(0)[1:])
    return 2 * (iou[1:, 1:] > 0.5).sum() / objects
