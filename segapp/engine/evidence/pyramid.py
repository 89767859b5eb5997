"""An image at every degree of blur, and patterns of samples taken from it."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, frozen
from segapp.engine.jit import helper, kernel
from segapp.engine.pixels.resample import resize, smooth

FINEST = 0.5
"""The blur of level 0, in pixels; it doubles every second level."""
_LEVELS = 16


@dataclass(frozen=True, eq=False)
class Pyramid:
    values: Floats
    """All levels, end to end."""
    layout: Ints
    """Offset, height and width of each level."""


def build_pyramid(plane: Floats, blurs: Floats | None = None) -> Pyramid:
    """Levels are halved in size whenever their blur allows. Given `blurs`, only theirs are kept."""
    wanted = (
        np.arange(_LEVELS) if blurs is None else np.unique(np.rint(2 * np.log2(blurs / FINEST)))
    )
    levels, level, blurred, step = [], plane[None], 0.0, 1
    for number in wanted.tolist():
        sigma = FINEST * 2 ** (number / 2)
        if blurred > 1.3 * step or (blurred >= step and sigma > 1.9 * blurred):
            level = resize(level, (-(-level.shape[1] // 2), -(-level.shape[2] // 2)))
            step = 2 * step
        level, blurred = smooth(level, np.sqrt(sigma**2 - blurred**2) / step, (1, 1, 1)), sigma
        levels.append(level[0])
    offsets = np.cumsum([0] + [level.size for level in levels[:-1]])
    layout = np.column_stack([offsets, [level.shape for level in levels]])
    layout = layout[wanted.searchsorted(np.arange(_LEVELS)).clip(0, len(wanted) - 1)]
    return Pyramid(frozen(np.concatenate([level.ravel() for level in levels])), frozen(layout))


def rings(*specification: tuple[float, int, float]) -> Floats:
    """A pattern from (radius, number of samples, blur), as rows of (across, along, blur)."""
    rows = [
        (radius * np.sin(angle), radius * np.cos(angle), blur)
        for radius, count, blur in specification
        for angle in 2 * np.pi * np.arange(count) / count
    ]
    return frozen(np.array(rows, np.float32))


def sample(pyramid: Pyramid, pattern: Floats, points: Floats, axes: Floats) -> Floats:
    """One row per pattern sample and one column per (y, x) point.

    Each point's `axes` row is the (y, x) vector that one unit along the pattern stands for.
    """
    ys, xs, down, across = np.ascontiguousarray(np.column_stack([points, axes]).T, np.float32)
    sizes = np.log2(np.maximum(np.hypot(down, across), 1e-6) / FINEST)
    samples = np.empty((len(pattern), len(points)), np.float32)
    _sample(pyramid.values, pyramid.layout, pattern, ys, xs, down, across, sizes, samples)
    return samples


@kernel
def _sample(
    values: Floats,
    layout: Ints,
    pattern: Floats,
    ys: Floats,
    xs: Floats,
    down: Floats,
    across: Floats,
    sizes: Floats,
    samples: Floats,
) -> None:
    count = len(ys)
    places = np.empty(count, np.int32)
    downs = np.empty(count, np.float32)
    rights = np.empty(count, np.float32)
    start = 0
    while start < count:  # over stretches of points of one size, which use the same levels
        stop = start + 1
        while stop < count and abs(sizes[stop] - sizes[start]) < np.float32(0.01):
            stop += 1
        for row in range(len(pattern)):
            side, ahead = pattern[row, 0], pattern[row, 1]
            level = _level(sizes[start] + np.log2(pattern[row, 2]))
            offset, height, width = layout[level, 0], layout[level, 1], np.int32(layout[level, 2])
            zoom_y, zoom_x = np.float32(height / layout[0, 1]), np.float32(width / layout[0, 2])
            last_y, last_x = np.float32(height - 1), np.float32(width - 1)
            # The arithmetic has a loop to itself, so that it vectorises.
            for i in range(np.uintp(start), np.uintp(stop)):
                y = _mirrored(ys[i] + ahead * down[i] + side * across[i], zoom_y, last_y)
                x = _mirrored(xs[i] + ahead * across[i] - side * down[i], zoom_x, last_x)
                top, left = np.int32(y), np.int32(x)
                places[i] = top * width + left
                downs[i], rights[i] = y - np.float32(top), x - np.float32(left)
            below, beside = np.uintp(width if height > 1 else 0), np.uintp(width > 1)
            for i in range(np.uintp(start), np.uintp(stop)):
                at = np.uintp(offset + places[i])
                upper = values[at] + rights[i] * (values[at + beside] - values[at])
                at += below
                lower = values[at] + rights[i] * (values[at + beside] - values[at])
                samples[row, i] = upper + downs[i] * (lower - upper)
        start = stop


@helper
def _level(octaves: float) -> int:
    return min(max(int(2 * octaves + 0.5), 0), _LEVELS - 1)


@helper
def _mirrored(place: np.float32, zoom: np.float32, last: np.float32) -> np.float32:
    """Reflect once at the edges, and stay short of the last pixel so that it has a neighbour."""
    place = last - abs(last - abs((place + np.float32(0.5)) * zoom - np.float32(0.5)))
    limit = last * np.float32(0.99999)
    place = place if place < limit else limit
    return place if place > np.float32(0) else np.float32(0)
