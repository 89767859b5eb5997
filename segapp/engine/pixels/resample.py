"""Change the size of an image by linear interpolation."""

import numpy as np

from segapp.core.arrays import Array, Floats, Ints, Spacing
from segapp.core.boxes import Shape
from segapp.engine.pixels.blur import blur

_NEARLY_SQUARE = 0.01  # files round their calibration


def is_oblong(spacing: Spacing) -> bool:
    """Whether pixels differ in height and width."""
    return abs(spacing[1] / spacing[2] - 1) > _NEARLY_SQUARE


def finest_step(spacing: Spacing) -> float:
    """A pixel's shorter side. Lengths that are meant as "so many pixels" are multiples of it."""
    return min(spacing[1:]) if is_oblong(spacing) else spacing[2]


def resize(image: Floats, shape: Shape) -> Floats:
    """Stretch the last axes to `shape`, so that the image's outer edges stay in place."""
    axes = [axis for axis in range(-len(shape), 0) if shape[axis] != image.shape[axis]]
    # X is the slow axis to gather along, so it goes while the array is at its smallest.
    for axis in axes if np.prod(shape) < np.prod(image.shape[-len(shape) :]) else axes[::-1]:
        old, new = image.shape[axis], shape[axis]
        places = np.clip((np.arange(new) + 0.5) * old / new - 0.5, 0, old - 1)
        below = places.astype(np.intp)
        shares = (places - below).astype(np.float32).reshape(-1, *[1] * (-1 - axis))
        lower, image = image.take(below, axis), image.take(np.minimum(below + 1, old - 1), axis)
        image -= lower
        image *= shares
        image += lower
    return image


def resize_labels(labels: Array, shape: Shape) -> Array:
    """Stretch every axis to `shape` without mixing values."""
    for axis, (old, new) in enumerate(zip(labels.shape, shape, strict=True)):
        if old != new:
            labels = labels.take(((np.arange(new) + 0.5) * old / new).astype(np.intp), axis)
    return labels


def coarse_shape(shape: Shape, spacing: Spacing, step: float) -> Shape:
    """The shape at which pixels are about `step` apart, along each axis that is finer than that."""
    return tuple(max(1, min(n, round(n * d / step))) for n, d in zip(shape, spacing, strict=True))


def spacing_at(shape: Shape, old_shape: Shape, spacing: Spacing) -> Spacing:
    z, y, x = (d * old / new for d, old, new in zip(spacing, old_shape, shape, strict=True))
    return z, y, x


def smooth(image: Floats, sigma: float, spacing: Spacing) -> Floats:
    """Blur one (Z, Y, X) channel."""
    blurred: Floats = blur(image.astype(np.float32, copy=False)[None], sigma, spacing)[0]
    return blurred


def values_at(image: Floats, points: Floats | Ints) -> Floats:
    """The pixel nearest to each (z, y, x), or nearest to it on the image's edge."""
    nearest = (points + 0.5).astype(np.intp)
    values: Floats = image.take(np.ravel_multi_index(tuple(nearest.T), image.shape, mode="clip"))
    return values


def values_on_grid(grid: Floats, points: Floats, shape: Shape) -> Floats:
    """As `values_at`, for points in an image of some `shape` that a coarser grid spans."""
    return values_at(grid, (points + 0.5) * (np.array(grid.shape) / shape) - 0.5)
