"""Gaussian blur, as `scipy.ndimage.gaussian_filter(mode="nearest", truncate=3)` but vectorised."""

from functools import lru_cache

import numpy as np

from segapp.core.arrays import Floats, Planes, Spacing, frozen
from segapp.engine.jit import helper, kernel
from segapp.engine.threads import in_bands


def blur(planes: Planes, sigma: float, spacing: Spacing = (1.0, 1.0, 1.0)) -> Planes:
    """Blur each channel by `sigma`, in the units of `spacing`."""
    if sigma == 0:
        return planes
    along_z, along_y, along_x = (_taps(sigma / step) for step in spacing)
    channels, depth, height, width = planes.shape
    if depth > 1 and len(along_z) > 1:
        planes = _blur_sheets(planes.reshape(channels, depth, -1), along_z, _taps(0))
    blurred = _blur_sheets(planes.reshape(-1, height, width), along_y, along_x)
    return blurred.reshape(channels, depth, height, width)


@lru_cache(maxsize=256)
def _taps(sigma: float) -> Floats:
    """The centre and one half of the kernel."""
    taps = np.exp(-0.5 * (np.arange(int(3 * sigma + 0.5) + 1) / max(sigma, 1e-6)) ** 2)
    normalized: Floats = (taps / (2 * taps.sum() - taps[0])).astype(np.float32)
    return normalized


def _blur_sheets(sheets: Planes, down: Floats, across: Floats) -> Planes:
    source = frozen(np.ascontiguousarray(sheets))
    target = np.empty(source.shape, np.float32)
    in_bands(_blur_rows, len(source) * source.shape[1], source.size, source, down, across, target)
    return target


@kernel
def _blur_rows(
    start: int, stop: int, source: Planes, down: Floats, across: Floats, target: Planes
) -> None:
    _, height, width = source.shape
    reach = len(across) - 1
    padded = np.empty(width + 2 * reach, np.float32)
    middle = padded[reach : reach + width]
    for row in range(start, stop):
        sheet, y = divmod(row, height)
        rows, blurred = source[sheet], target[sheet, y]
        for x in range(width):
            middle[x] = down[0] * rows[y, x]
        for i in range(1, len(down)):
            _add_pair(middle, down[i], rows[max(y - i, 0)], rows[min(y + i, height - 1)])
        for i in range(reach):
            padded[i], padded[reach + width + i] = middle[0], middle[width - 1]
        for x in range(width):
            blurred[x] = across[0] * middle[x]
        for i in range(1, reach + 1):
            _add_pair(blurred, across[i], padded[reach - i :], padded[reach + i :])


@helper
def _add_pair(total: Floats, weight: float, first: Floats, second: Floats) -> None:
    for x in range(len(total)):
        total[x] += weight * (first[x] + second[x])
