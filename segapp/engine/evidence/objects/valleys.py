"""How firmly two neighbouring superpixels belong to one object, without training."""

import itertools
from dataclasses import replace

import numpy as np

from segapp.core.arrays import Floats
from segapp.core.boxes import Box
from segapp.engine.evidence.objects.ellipses import fit_ellipses
from segapp.engine.evidence.objects.image import ObjectImage
from segapp.engine.evidence.objects.signal import Signal
from segapp.engine.graph.weights import Distances
from segapp.engine.pixels.resample import coarse_shape, resize, smooth, spacing_at, values_on_grid
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

SUPERPIXELS_ACROSS = 6
"""Of a typical object; finer ones gain next to nothing."""

# Touching nuclei fit an ellipse less well, and a pair that does fit is shorter.
_ROD_FIT, _ROD_ASPECT = 0.96, 2.2


def link_geometry(
    superpixels: Superpixels, borders: Borders, signal: Signal
) -> tuple[Floats, Floats]:
    """The middle of each link, and a step of unit length along it; both in pixels."""
    first, second = superpixels.centroids[borders.pairs.T]
    lengths = np.linalg.norm((second - first) * signal.spacing, axis=1, keepdims=True)
    return (first + second) / 2, (second - first) / np.maximum(lengths, 1e-6)


def valley_distances(image: ObjectImage, superpixels: Superpixels, borders: Borders) -> Distances:
    levels = image.levels
    return image.inputs.run(
        _valleys_and_necks,
        image.smoothed_signal,
        levels.background,
        levels.statistics.noise,
        superpixels,
        borders,
        image.diameter,
    )


def valley_distances_within(
    image: ObjectImage, box: Box, superpixels: Superpixels, borders: Borders
) -> Distances:
    """For one object that is taken to be two. Its box's darkest pixel stands for the background."""
    signal = replace(image.smoothed_signal, values=image.smoothed_signal.values[box].copy())
    background = np.full((1, 1, 1), signal.values.min())
    # About the diameter of each of two parts.
    half = float(superpixels.areas.sum() * np.prod(signal.spacing) / 2) ** (1 / signal.ndim)
    return _valleys_and_necks(signal, background, 0, superpixels, borders, half)


def _valleys_and_necks(
    signal: Signal,
    background: Floats,
    noise: float,
    superpixels: Superpixels,
    borders: Borders,
    diameter: float,
) -> Distances:
    """d grows with how far brightness (a valley) and thickness (a neck) dip at a link."""
    middles, steps = link_geometry(superpixels, borders, signal)

    def at(image: Floats, offset: float) -> Floats:
        return values_on_grid(image, middles + offset * diameter * steps, signal.values.shape)

    sides = np.minimum(at(signal.values, 0.3), at(signal.values, -0.3))
    height = np.maximum(sides - at(background, 0), 1)
    valley = np.clip((sides - borders.sides.mean((1, 2)) - noise) / height, 0, 1)

    neck = at(_neck_depths(superpixels, signal, diameter), 0)
    return Distances(
        (100 * (valley + 2.5 * neck)) ** 2, border_strengths(borders, signal.ndim, diameter)
    )


def _neck_depths(superpixels: Superpixels, signal: Signal, diameter: float) -> Floats:
    """How far the blurred foreground dips between two opposite sides. A convex shape never does."""
    whole = superpixels.runs.shape
    shape = coarse_shape(whole, signal.spacing, diameter / 10)
    spacing = spacing_at(shape, whole, signal.spacing)
    inside = resize((superpixels.runs.paint() > 0).astype(np.float32), shape)
    thickness = smooth(inside, diameter / 5, spacing)
    directions = [
        d
        for d in itertools.product((-1, 0, 1), repeat=3)
        if d > (0, 0, 0) and (signal.ndim == 3 or not d[0])
    ]
    margins = np.ceil(0.4 * diameter / np.array(spacing)).astype(int) * (np.array(shape) > 1)
    padded, highest = np.pad(thickness, np.column_stack([margins, margins])), thickness.copy()
    for direction in directions:
        reach = 0.4 * diameter * np.array(direction) / np.linalg.norm(direction)
        shift = np.rint(reach / spacing).astype(int).clip(-margins, margins)
        first, second = (
            padded[tuple(slice(c, c + n) for c, n in zip(corner, shape, strict=True))]
            for corner in (margins + shift, margins - shift)
        )
        np.maximum(highest, np.minimum(first, second), out=highest)
    return highest - thickness


def firmer_along_rods(
    distances: Distances, superpixels: Superpixels, borders: Borders, signal: Signal
) -> Distances:
    """Make a long, convex piece as dear to halve as a round one. Its valleys still part it."""
    if signal.ndim == 3 or not len(borders.pairs):
        return distances
    nodes = superpixels.runs
    pieces, count = nodes.relabelled(
        (np.arange(len(superpixels) + 1) > 0).astype(np.int32)
    ).pieces()
    shapes = fit_ellipses(pieces, count, signal.spacing)
    is_rod = (shapes.fits > _ROD_FIT) & (shapes.aspects > _ROD_ASPECT)
    piece_of = np.zeros(len(superpixels) + 1, np.int32)
    piece_of[nodes.labels] = pieces.labels
    gains = np.where(is_rod, shapes.aspects**0.75, 1)[piece_of[borders.pairs[:, 0] + 1]]
    return replace(distances, strengths=distances.strengths * gains)


def border_strengths(borders: Borders, ndim: int, diameter: float) -> Floats:
    """Border lengths in units of a superpixel's usual side, so that weights are near 1."""
    return borders.lengths / (diameter / SUPERPIXELS_ACROSS) ** (ndim - 1)
