"""How strong the peaks of noise and texture are, at each brightness."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from segapp.core.arrays import Floats, Ints
from segapp.engine.derived.peaks import Peaks

_BIN = 1.3  # the ratio of brightness from one bin to the next
_LEAST_COUNT, _FULL_COUNT = 12, 400  # in a bin: to count at all, and to count in full
_MOST_PEAKS = 6000
# In deviations of the response to white noise: few of its peaks exceed the first, and the second is
# the root mean square of the strengths of the others.
_CLUTTER, _USUAL_PEAK = 3.8, 1.6
_ROUNDS = 12


@dataclass(frozen=True)
class Clutter:
    """The variance of the response is a + b x + c x²: read noise, shot noise and texture."""

    black: float
    """The level at which the brightness x is 0."""
    sign: int
    """-1 if the levels are those of an inverted image."""
    brightest: float
    """The highest x that was seen. Above it the variance grows as that of shot noise."""
    terms: tuple[float, ...]
    floor_terms: tuple[float, ...]
    """Those of the pixels' noise alone, under which the variance never falls."""

    def deviations(self, levels: Floats) -> Floats:
        x = np.maximum(self.sign * levels - self.black, 0) / self.brightest
        seen = np.minimum(x, 1)
        fitted, floor = (a + seen * (b + seen * c) for a, b, c in (self.terms, self.floor_terms))
        deviations: Floats = np.sqrt(np.maximum(fitted, floor) * np.maximum(x, 1))
        return deviations


def measure_clutter(
    values: Floats, peaks: Peaks, chosen: Ints, samples: Ints, sign: int, least_noise: float
) -> Clutter:
    """From the `chosen` peaks, and from the pixels at `samples`, which are (z, y, x).

    It starts at the pixels' noise, and rises only while the peaks that it does not take for spots
    are stronger than it predicts. So spots do not raise it, however many they are.
    """
    roughness = np.abs(_finest_detail(values, samples))
    levels = sign * peaks.smoothed[tuple(samples.T)].astype(float)
    darkest = float(np.quantile(sign * peaks.smoothed[:, ::8, ::8], 0.02))
    # Without this pedestal, noise alone would spread a flat field over many bins.
    black = darkest - 4 * max(1.5 * float(np.median(roughness)), least_noise)
    x = np.maximum(levels, darkest) - black
    bins = _bins(x, darkest - black)
    order = np.lexsort((roughness, bins))
    groups = np.split(order, np.flatnonzero(np.diff(bins[order])) + 1)
    counts = np.array([len(group) for group in groups])
    middles = np.array([x[group].mean() for group in groups])
    # The mean of the lower three quarters of |N(0, 1)| is 0.515.
    noise = np.array([roughness[g[: 1 + len(g) * 3 // 4]].mean() / 0.515 for g in groups])
    variances = np.square(peaks.noise_gain * np.maximum(noise, least_noise))
    brightest = float(middles[counts >= min(_LEAST_COUNT, counts.max())].max())
    floor = _fit(middles / brightest, variances, counts)
    floor = (max(floor[0], (peaks.noise_gain * least_noise) ** 2), *floor[1:])
    clutter = Clutter(black, sign, brightest, floor, floor)

    chosen = chosen[:: 1 + len(chosen) // _MOST_PEAKS]
    strengths, grounds = peaks.strengths[chosen], peaks.grounds[chosen]
    x = np.maximum(sign * grounds, darkest) - black
    bins, was_clutter = _bins(x, darkest - black), np.zeros(len(x), bool)
    for _ in range(_ROUNDS):
        is_clutter = strengths < _CLUTTER * clutter.deviations(grounds)
        counts = np.bincount(bins[is_clutter], minlength=1)
        if counts.max() < _LEAST_COUNT or (is_clutter == was_clutter).all():
            break
        middles, squares = (
            np.bincount(bins[is_clutter], v[is_clutter]) / np.maximum(counts, 1)
            for v in (x / brightest, np.square(strengths / _USUAL_PEAK))
        )
        terms, was_clutter = _fit(middles, squares, counts), is_clutter
        clutter = Clutter(black, sign, brightest, terms, floor)
    return clutter


def _finest_detail(values: Floats, samples: Ints) -> Floats:
    """The second difference along both Y and X, which spots and edges hardly have; noise keeps
    its deviation.
    """
    z, y, x = samples.T[:, :, None, None]
    steps, taps = np.arange(-1, 2), np.array([1, -2, 1])
    places = np.ravel_multi_index((z, y + steps[:, None], x + steps), values.shape, mode="clip")
    detail: Floats = (values.take(places) * np.outer(taps, taps)).sum((1, 2)) / 6
    return detail


def _bins(x: Floats, lowest: float) -> Ints:
    bins: Ints = (np.log(np.maximum(x / lowest, 1)) / np.log(_BIN)).astype(np.intp)
    return bins


def _fit(x: Floats, variances: Floats, counts: Ints) -> tuple[float, ...]:
    """The terms, none negative, with the least relative error over the bins."""
    is_used = counts >= min(_LEAST_COUNT, counts.max())
    x, variances, weights = x[is_used], variances[is_used], counts[is_used].clip(0, _FULL_COUNT)
    unit, powers = variances.max(), np.vander(x, 3, increasing=True)
    powers[:, len(x) :] = 0  # no more terms than bins
    expected = variances / unit
    for _ in range(2):  # weights from the measured values alone would favour the low ones
        scales = np.sqrt(weights) / np.maximum(expected, 1e-9)
        terms = nnls(powers * scales[:, None], variances / unit * scales)[0]
        expected = powers @ terms
    return tuple((unit * terms).tolist())
