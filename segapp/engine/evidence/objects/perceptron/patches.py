"""What an object model sees: rings of samples, scaled to the diameter and turned to a direction.

Stored models depend on every number here. A change needs a new model format.
"""

import numpy as np

from segapp.core.arrays import Floats
from segapp.engine.evidence.pyramid import Pyramid, rings, sample

_AROUND = rings(
    (0, 1, 0.03),
    (0, 1, 0.1),
    (0.07, 6, 0.03),
    (0.15, 8, 0.04),
    (0.25, 12, 0.05),
    (0.38, 12, 0.08),
    (0.55, 12, 0.11),
    (0.78, 12, 0.16),
    (1.15, 8, 0.3),
    (1.9, 6, 0.7),
)
_SLOPE = rings((0.12, 4, 0.12))
_SHAPE = rings((0, 1, 0.01), (0.13, 6, 0.01), (0.27, 10, 0.01), (0.43, 12, 0.01), (0.65, 12, 0.01))
_NEAR = 2 + 6 + 8 + 12 + 12  # the samples within about one radius
PLACE_FEATURES = len(_AROUND) + 5
LINK_FEATURES = PLACE_FEATURES + len(_SHAPE)


def describe_places(signal: Pyramid, points: Floats, diameters: Floats | float) -> Floats:
    """Features of (y, x) points, each seen facing uphill."""
    sizes = np.broadcast_to(diameters, len(points)).astype(np.float32)
    east, south, west, north = sample(signal, _SLOPE, points, np.column_stack([0 * sizes, sizes]))
    angles = np.arctan2(south - north, east - west)
    return _describe(
        signal, points, np.column_stack([sizes * np.sin(angles), sizes * np.cos(angles)])
    )


def describe_links(
    signal: Pyramid, foreground: Pyramid, middles: Floats, steps: Floats, diameter: float
) -> Floats:
    """Features of links, each seen along itself. `foreground` may be at any resolution."""
    zoom = foreground.layout[0, 1:] / signal.layout[0, 1:]
    axes = diameter * steps
    shape = sample(foreground, _SHAPE, (middles + 0.5) * zoom - 0.5, axes * zoom.mean())
    return np.vstack([_describe(signal, middles, axes), shape])


def _describe(signal: Pyramid, points: Floats, axes: Floats) -> Floats:
    """The samples in units of their own spread, which makes dim and bright objects look alike."""
    samples = sample(signal, _AROUND, points, axes)
    features = np.empty((PLACE_FEATURES, len(points)), np.float32)
    level = samples[:_NEAR].mean(0)
    samples -= level
    inner, outer = (np.einsum("ij,ij->j", part, part) for part in np.split(samples, [_NEAR]))
    near, wide = np.sqrt(inner / _NEAR) + 0.2, np.sqrt((inner + outer) / len(samples)) + 0.2
    np.multiply(samples, 2 / (near + wide), out=features[: len(samples)])
    height = np.log1p(np.maximum(level, 0))
    size = np.log(np.minimum(np.hypot(axes[:, 0], axes[:, 1]), 32))  # pixels show in small objects
    features[len(samples) :] = np.log(near), np.log(wide), height, level / 100, size
    return features
