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
    np.add.at(table, (truth.ravel().astype(int), labels.ravel().astype(int)), 1)
    iou = table / np.maximum(table.sum(0) + table.sum(1)[:, None] - table, 1)
    objects = np.count_nonzero(table.sum(1)[1:]) + np.count_nonzero(table.sum(0)[1:])
    return 2 * (iou[1:, 1:] > 0.5).sum() / objects


def phases(shares=(0.3, 0.7), seed=0, shape=(150, 170)):
    """Islands of three grey materials, and their classes from dark to bright."""
    rng = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(rng.normal(size=shape), 9)
    truth = np.digitize(field, np.quantile(field, shares))
    return (np.array([50, 120, 200])[truth] + rng.normal(0, 5, shape)).astype(np.uint8), truth + 1


def crowd(side, seed=0, radius=9):
    """Discs at every distance from any grid of tiles, some of them touching."""
    rng, pitch = np.random.default_rng(seed), 3 * radius - 2
    image = np.zeros((side, side))
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    dome = np.sqrt(np.maximum(1 - (y**2 + x**2) / radius**2, 0)) ** 0.5
    for top, left in np.ndindex(((side - radius) // pitch,) * 2):
        corner = pitch * np.array([top, left]) + rng.integers(0, radius - 1, 2)
        place = image[corner[0] :, corner[1] :][: len(dome), : len(dome)]
        np.maximum(place, rng.uniform(110, 200) * dome, out=place)
    return (image + rng.normal(25, 3, image.shape)).astype(np.uint8)


def rods(seed=0):
    """A colony of dark rods that lie side by side and end to end, and its labels."""
    y, x = np.indices((150, 190))
    row = (y - 20) // 11
    along = x - 22 - 13 * (row % 2)
    depth = 5 - np.hypot((y - 20) % 11 - 5, np.maximum(np.abs(along % 44 - 21.5) - 16.5, 0))
    is_inside = (depth > 0) & (row >= 0) & (row < 10) & (along >= 0) & (along < 132)
    truth = (1 + 3 * row + along // 44) * is_inside
    light = ndimage.gaussian_filter(170.0 - 110 * is_inside, 1.2)
    return (light + np.random.default_rng(seed).normal(0, 3, y.shape)).astype(np.uint8), truth


def sheet(seed=0, side=180):
    """Cells that fill the field, with bright walls, and their labels."""
    rng = np.random.default_rng(seed)
    centres = np.argwhere(np.ones((side // 30,) * 2)) * 30 + rng.uniform(
        7, 23, ((side // 30) ** 2, 2)
    )
    distances = np.linalg.norm(np.indices((side, side)).T[:, :, None] - centres, axis=3)
    nearest, second = np.sort(distances)[..., :2].transpose(2, 0, 1)
    light = 30 + 120 * np.exp(-((second - nearest) ** 2) / 8)
    return rng.poisson(light).astype(np.uint8), distances.argmin(2) + 1
