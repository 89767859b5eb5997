"""The steps in which an image is stored, which pass for contrast where little else is seen."""

import numpy as np

from segapp.core.arrays import Array, Floats
from segapp.core.volume import Volume
from segapp.engine.evidence.objects.signal import Signal
from segapp.engine.pixels.resample import smooth

_BLOCK = 8  # JPEG's
LARGEST_GRAIN = 6.0
"""In pixels across."""

_FEW_LEVELS, _RIPPLE_LEVELS = 20, 64


def is_grain(volume: Volume, channels: tuple[int, ...], signal: Signal) -> bool:
    """Whether tiny blobs are single photons, or the ripples that JPEG leaves of noise.

    Both span few grey levels, and ripples fall as far as they rise.
    """
    _, height, width = volume.shape
    some: Array = volume.data[
        :: 1 + volume.shape[0] // 4, :: 1 + height // 256, :: 1 + width // 256
    ]
    values = max((np.unique(some[..., channel]) for channel in channels), key=len)
    if len(values) <= 5 and (len(values) <= 2 or float(values[-1]) - float(values[0]) > 32):
        return False  # a mask or a diagram
    if not _FEW_LEVELS < len(values) <= _RIPPLE_LEVELS:
        return len(values) <= _FEW_LEVELS
    detail = signal.values - smooth(signal.values, LARGEST_GRAIN, signal.spacing)
    lowest, highest = np.quantile(detail, [0.0002, 0.9998])
    return bool(highest < -1.4 * lowest)


def block_step(signal: Signal) -> float:
    """The usual step between the blocks of a JPEG's flat parts, or 0 if it shows none."""
    _, height, width = signal.values.shape
    rows = signal.values[len(signal.values) // 2, :: 1 + height * width // 40_000]
    steps: Floats = np.abs(np.diff(rows))
    is_lone = (steps[:, 1:-1] > 0) & (steps[:, :-2] == 0) & (steps[:, 2:] == 0)
    phases = np.nonzero(is_lone)[1] % _BLOCK
    counts = np.bincount(phases, minlength=_BLOCK)
    if counts.max() < 12 + 4 * np.sort(counts)[-2]:
        return 0.0
    return float(np.median(steps[:, 1:-1][is_lone][phases == counts.argmax()]))
