"""The range of an image's own values, which no fill, margin, bar or speck can move."""

import numpy as np

from segapp.core.arrays import Array, Floats, Mask
from segapp.engine.pixels.scaling import Range, estimate_noise, find_range, sample_pairs

_TAIL = 1.0  # percent; specks and lettering cover less
_LEAST_RANGE = 16.0  # in noise deviations, so that an empty field is not stretched
_MOST_FILL = 0.6  # of an image; more of one value is its background


def robust_range(channel: Array, area: Mask | None = None) -> Range:
    """Measure one (Z, Y, X) channel, within the (Y, X) `area` if there is one."""
    values, beside = sample_pairs(channel, area)
    is_own = np.isfinite(values)
    if is_own.sum() < 100:
        return find_range(channel, area)
    is_own[is_own] = ~_is_fill(values[is_own])
    values, beside = values[is_own], beside[is_own]
    low, middle, high = np.percentile(values, [_TAIL, 50, 100 - _TAIL]).tolist()
    noise = estimate_noise(values.clip(low, high), beside.clip(low, high))
    noise = max(noise, _rounding_noise(values, beside, middle))
    if high - low <= _LEAST_RANGE / 2 * noise:  # any objects are too sparse for a percentile
        rare = find_range(channel, area)
        darkest, brightest = (rare.low, rare.high) if is_own.all() else (values.min(), values.max())
        if middle - darkest > max(brightest - middle, _LEAST_RANGE / 2 * noise):
            low = float(darkest)
        else:
            high = max(high, float(brightest))
    return Range(low, max(high, low + _LEAST_RANGE * noise) if high > low else low + 1, noise)


def _rounding_noise(values: Floats, beside: Floats, usual: float) -> float:
    """Where rounding or clipping leaves most pixels equal, noise shows as grains."""
    steps = np.abs(values - beside)[values != usual]
    is_grainy = np.count_nonzero(steps > 0) > 0.4 * len(steps)
    return 0.6 * float(steps[steps > 0].min()) if is_grainy else 0.0


def _is_fill(values: Floats) -> Mask:
    """Values that were painted in: all the same, at either end, and well apart from the rest."""
    is_lowest, is_highest = values == values.min(), values == values.max()
    rest = values[~is_lowest & ~is_highest]
    is_fill = np.zeros(len(values), bool)
    if len(rest) > (1 - _MOST_FILL) * len(values):
        low, high = np.percentile(rest, [_TAIL, 100 - _TAIL])
        gap = max(0.2 * (high - low), 2 * np.diff(np.unique(rest)).min(initial=np.inf))
        is_fill |= is_lowest & (values < low - gap)
        is_fill |= is_highest & (values > high + gap)
    return is_fill
