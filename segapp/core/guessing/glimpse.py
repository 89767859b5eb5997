"""A cheap look at the objects in some planes of an image, in bounded memory."""

from collections.abc import Callable

import numpy as np

from segapp.core.arrays import Array, Mask

ReadPlanes = Callable[[slice, slice, slice], Array]
"""Takes planes, rows and columns, and gives pixels with axes (planes, Y, X, C)."""

_SIDE = 512
_BINNED_SIDE = 256
_LEAST_SEPARATION = 0.68  # Otsu's measure; Gaussian noise has 0.64
_CLEAR_CONTRAST = 8  # deviations of the background; sparse objects may have this and not that


def busiest_window(read: ReadPlanes, shape: tuple[int, int, int]) -> tuple[slice, slice, int]:
    """The rows, columns and channel with the most contrast in the middle plane, of a few tried."""
    middle = slice(shape[0] // 2, shape[0] // 2 + 1)
    rows, columns = (
        [slice(start, start + _SIDE) for start in _starts(length)] for length in shape[1:]
    )
    tried = []
    for y in rows:
        for x in columns:
            spreads = _finite(read(middle, y, x)[0, ::4, ::4]).std((0, 1))
            tried.append((float(spreads.max()), (y, x, int(spreads.argmax()))))
    return max(tried, key=lambda pair: pair[0])[1]


def _starts(length: int) -> list[int]:
    shares = (0.5,) if length < 2 * _SIDE else (0.5, 0.15, 0.85)
    return [int(max(length - _SIDE, 0) * share) for share in shares]


def _finite(pixels: Array) -> Array:
    values = pixels.astype(np.float32)
    return np.nan_to_num(values, False, 0, 0, 0) if pixels.dtype.kind == "f" else values


def binning(height: int, width: int) -> int:
    return 2 if height * width > _BINNED_SIDE**2 and min(height, width) > 32 else 1


def smoothed(planes: Array) -> Array:
    """Binned, and summed over 3 x 3 pixels. Planes are never mixed."""
    values = _finite(planes)
    if binning(*values.shape[1:]) == 2:
        values = values[:, :-1:2] + values[:, 1::2]
        values = values[..., :-1:2] + values[..., 1::2]
    values = values[:, :-2] + values[:, 1:-1] + values[:, 2:]
    summed: Array = values[..., :-2] + values[..., 1:-1] + values[..., 2:]
    return summed


def foreground(values: Array) -> Mask | None:
    """The objects, bright or dark, by Otsu's threshold, or None if there are no clear ones."""
    sample = np.sort(values.ravel()[:: values.size // 30_000 | 1]).astype(float)
    count = len(sample)
    sample = sample.clip(sample[count // 1000], sample[-1 - count // 1000])
    if sample[0] == sample[-1]:
        return None
    below = np.arange(1, count)
    between = np.cumsum(sample - sample.mean())[:-1] ** 2 / (below * (count - below))
    best = int(between.argmax())
    low, high = sample[: best + 1], sample[best + 1 :]
    is_bright = len(low) > 0.35 * count  # crowded objects may cover more than half
    noise = (low if is_bright else high).std()
    is_clear = high.mean() - low.mean() > _CLEAR_CONTRAST * noise
    if not is_clear and between[best] < _LEAST_SEPARATION * sample.var():
        return None
    level = float(sample[best] + sample[best + 1]) / 2
    mask: Mask = values > level if is_bright else values < level
    return mask
