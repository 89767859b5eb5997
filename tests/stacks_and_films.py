"""Drawn stacks of a known Z step, and films, for what a file leaves unsaid."""

import numpy as np
from scipy import ndimage


def _centres(rng, count, low, high, apart):
    centres = []
    for place in rng.uniform(low, high, (count * 40, len(low))):
        if len(centres) < count and all(np.linalg.norm(place - c) > apart for c in centres):
            centres.append(place)
    return centres


def _noisy(rng, light, noise):
    return (300 + 1000 * light + rng.normal(0, 1000 * noise, light.shape)).clip(0).astype("u2")


def stack(step, seed=0, count=25, side=128, depth=72, flat=1, blur=2, noise=0.08, cut=False):
    """Pixels and labels. `flat` > 1 gives one layer of flat nuclei; `cut` fills the ends too."""
    rng, radius = np.random.default_rng(seed), 9
    z, y, x = np.ogrid[:depth, :side, :side]
    labels = np.zeros((depth, side, side), np.int32)
    margin = depth / 2 - 1 if flat > 1 else -radius if cut else radius + 3
    low, high = (margin, radius, radius), (depth - margin, side - radius, side - radius)
    for number, (cz, cy, cx) in enumerate(_centres(rng, count, low, high, 1.9 * radius), 1):
        a, b, c = radius * rng.uniform(0.85, 1.15, 3)
        inside = ((z - cz) * flat / a) ** 2 + ((y - cy) / b) ** 2 + ((x - cx) / c) ** 2 < 1
        labels[inside] = number
    light = np.r_[0, rng.uniform(0.6, 1, count)][labels]
    planes = np.arange(0, depth - 0.5, step).round().astype(int)
    return _noisy(rng, ndimage.gaussian_filter(light, (blur, 1, 1))[planes], noise), labels[planes]


def film(seed=0, frames=12, count=12, side=128, speed=1.5, fading=1.0, noise=0.08):
    rng = np.random.default_rng(seed)
    y, x = np.ogrid[:side, :side]
    places = np.array(_centres(rng, count, (12, 12), (side - 12, side - 12), 22))
    radii, lights = rng.uniform(6, 9, len(places)), rng.uniform(0.6, 1, len(places))
    planes = np.zeros((frames, side, side))
    for t, plane in enumerate(planes):
        for (cy, cx), radius, light in zip(places, radii, lights, strict=True):
            plane[(y - cy) ** 2 + (x - cx) ** 2 < radius**2] = light * fading ** (t / frames)
        places = places + rng.normal(0, speed, places.shape)
    return _noisy(rng, ndimage.gaussian_filter(planes, (0, 1, 1)), noise)
