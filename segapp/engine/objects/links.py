"""How firmly two neighbouring superpixels belong to one object, without training."""

import numpy as np

from segapp.core.arrays import Floats
from segapp.engine.borders import Borders
from segapp.engine.graph import Distances
from segapp.engine.objects.foreground import Levels
from segapp.engine.objects.signal import Signal
from segapp.engine.resample import values_at
from segapp.engine.superpixels import Superpixels

SUPERPIXELS_ACROSS = 6
"""Of a typical object; finer ones gain next to nothing."""


def link_geometry(
    superpixels: Superpixels, borders: Borders, signal: Signal
) -> tuple[Floats, Floats]:
    """The middle of each link, and a step of unit length along it; both in pixels."""
    first, second = superpixels.centroids[borders.pairs.T]
    lengths = np.linalg.norm((second - first) * signal.spacing, axis=1, keepdims=True)
    return (first + second) / 2, (second - first) / np.maximum(lengths, 1e-6)


def valley_distances(
    signal: Signal,
    smoothed: Floats,
    levels: Levels,
    superpixels: Superpixels,
    borders: Borders,
    diameter: float,
) -> Distances:
    """d is how far brightness dips at a link, in percent of the lower side.

    Necks need no term of their own: a link's strength is its length, so a short way across is cheap.
    """
    middles, steps = link_geometry(superpixels, borders, signal)
    sides = np.minimum(
        *(values_at(smoothed, middles + reach * diameter * steps) for reach in (-0.3, 0.3))
    )
    zoom = np.array(levels.background.shape) / smoothed.shape
    height = np.maximum(sides - values_at(levels.background, (middles + 0.5) * zoom - 0.5), 1)
    valley = np.clip((sides - borders.sides.mean((1, 2)) - levels.noise) / height, 0, 1)
    return Distances((100 * valley) ** 2, border_strengths(borders, signal, diameter))


def border_strengths(borders: Borders, signal: Signal, diameter: float) -> Floats:
    """Border lengths in units of a superpixel's usual side, so that weights are near 1."""
    return borders.lengths / (diameter / SUPERPIXELS_ACROSS) ** (signal.ndim - 1)
