"""The level that parts negative objects from positive ones."""

from typing import NamedTuple

import numpy as np

from segapp.core.arrays import Floats

_MOST_VALUES = 4000  # quantiles that stand for a larger population
_LEAST_OBJECTS = 8
_LEAST_SEPARATION = 3.8  # Ashman's D; the halves of one bell score 2.7, and of a flat hill 3.5
_LEAST_FOLD = 1.5  # between two populations
_OFFSET_GAP = 0.25  # of the range of the values
_TAIL = 4.5  # standard deviations that one population is taken to reach


class Level(NamedTuple):
    value: float
    parts_populations: bool
    """False where there seems to be only one, which then lies wholly on one side."""


def automatic_level(values: Floats, is_upper_tail: bool = True) -> Level:
    """Between two populations; or else past the only one, on the side where the gate lies."""
    values = np.sort(values[np.isfinite(values)]).astype(float)
    if not len(values):
        return Level(0.0, parts_populations=False)
    if len(values) > _MOST_VALUES:
        values = values[np.linspace(0, len(values) - 1, _MOST_VALUES).round().astype(int)]
    # Brightness and size spread by factors, so they are compared as logarithms. The inverse
    # hyperbolic sine is one that also takes the values around 0 which noise leaves.
    for zero in _zeros(values):
        knee = _knee(values - zero)
        if (cut := _between_populations(np.arcsinh((values - zero) / knee), values)) is not None:
            return Level(float(np.sinh(cut) * knee + zero), parts_populations=True)
    knee = _knee(values)
    level = _past_tail(np.arcsinh(values / knee), is_upper_tail)
    reach = np.ptp(values) or np.inf  # few values would otherwise put it absurdly far off
    level = np.clip(np.sinh(level) * knee, values[0] - reach, values[-1] + reach)
    return Level(float(level), parts_populations=False)


def _zeros(values: Floats) -> list[float]:
    """Where factors may count from: 0, or a camera's offset somewhere under the values."""
    low, high = np.quantile(values, [0.02, 0.98])
    return sorted({0.0, max(float(low - _OFFSET_GAP * (high - low)), 0.0)})


def _knee(values: Floats) -> float:
    """The size under which differences count as they are, and not as factors."""
    low, high = np.quantile(values, [0.02, 0.98])
    is_count = bool((values == values.round()).all())
    return max(-3 * low, 0.02 * abs(high), 1.0 if is_count else 0) or 1.0


def _between_populations(spread: Floats, values: Floats) -> float | None:
    """The split at which two normal populations fit best (Kittler and Illingworth), if they do."""
    count = len(spread)
    if count < _LEAST_OBJECTS or spread[0] == spread[-1]:
        return None
    sizes = np.arange(1, count)
    sizes = np.array([sizes, count - sizes])
    centred = spread - spread.mean()
    sums, squares = (
        np.array([total[:-1], total[-1] - total[:-1]])
        for total in (np.cumsum(centred), np.cumsum(centred**2))
    )
    means = sums / sizes
    scatter = (squares - sums * means).clip(0)
    # A few objects say little of their own spread, so each side borrows some of the other's.
    pooled = scatter.sum(0) / count + 1e-4 * centred.var()
    variances = (scatter + 5 * pooled) / (sizes + 5)
    misfit = (sizes * (np.log(variances) - 2 * np.log(sizes / count))).sum(0)
    separation = (means[1] - means[0]) / np.sqrt(variances.mean(0))
    is_possible = (np.diff(spread) > 0) & (sizes.min(0) >= max(2, 0.02 * count))
    if not is_possible.any():
        return None
    best = int(np.where(is_possible, misfit, np.inf).argmin())
    # A low tail that passed for a population would make a negative well positive.
    caution = 5 / count + (0.6 if best < max(0.08 * count, min(6, 0.3 * count)) else 0)
    is_clear = separation[best] > _LEAST_SEPARATION * (1 + caution)
    is_wide = separation[best] > 2 * _LEAST_SEPARATION * (1 + 5 / count)
    is_brighter = _differ_by_a_factor(values[: best + 1], values[best + 1 :])
    if (is_clear or _has_valley(spread, best)) and (is_brighter or is_wide):
        return float(spread[best : best + 2].mean())
    return None


def _differ_by_a_factor(lower: Floats, upper: Floats) -> bool:
    """Uneven light only shifts values. A camera's offset hides a factor, but not in the spread."""
    if np.median(upper) > _LEAST_FOLD * np.median(lower):
        return True
    return bool(upper.std() > _LEAST_FOLD**2 * lower.std())


def _has_valley(spread: Floats, last_lower: int) -> bool:
    """Whether objects are surely scarcer around a split than in the middle of either side."""
    lower, upper = np.median(spread[: last_lower + 1]), np.median(spread[last_lower + 1 :])
    reach = (upper - lower) / 6
    centres = np.array([lower, spread[last_lower : last_lower + 2].mean(), upper])
    below, middle, above = spread.searchsorted(centres + reach) - spread.searchsorted(
        centres - reach
    )
    peak = min(below, above)
    return bool(middle < min(0.75 * peak, peak - 3 * np.sqrt(peak + middle)))


def _past_tail(spread: Floats, is_upper: bool) -> float:
    """From the tallest part of the population, so that a smear of positives does not widen it."""
    if not is_upper:
        return -_past_tail(-spread[::-1], is_upper=True)
    half = len(spread) // 2
    widths = spread[half:] - spread[: len(spread) - half]
    start = int(widths.argmin())
    deviation = max(widths[start] / 1.349, float(np.diff(np.quantile(spread, [0.16, 0.5]))[0]))
    level = spread[start] + widths[start] / 2 + _TAIL * deviation * (1 + 12 / len(spread))
    return float(level if len(spread) >= _LEAST_OBJECTS and deviation else spread[-1] + 1e-6)
