"""How strong the peaks of noise and texture are, at each brightness."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import nnls
from scipy.spatial import KDTree

from segapp.core.arrays import Floats, Ints
from segapp.engine.derived.peaks import Filtered, Peaks

_BIN = 1.3  # the ratio of brightness from one bin to the next
_LEAST_COUNT, _FULL_COUNT = 12, 400  # in a bin: to count at all, and to count in full
# The mean of the lower three quarters, for a deviation of 1: of |N(0, 1)|, and of pits' strengths.
_USUAL_NOISE, _USUAL_PIT = 0.515, 0.85
# Fitted on drawn nuclei that are rough, crowded with foci, or both.
_LIKELY_SPOT = 3.0  # deviations
_GAP_REACH = 5.0  # scales
_LEAST_FREE = 0.1  # of the pits
_EVEN = 0.6  # the least ratio of pits to peaks in texture alone
_ROUNDS = 8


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
    values: Floats,
    image: Filtered,
    samples: Ints,
    peaks: Peaks,
    pits: Peaks,
    sign: int,
    least_noise: float,
) -> Clutter:
    """Noise is read off the pixels at `samples`, which are (z, y, x), and texture off the pits.

    Texture has as many pits as peaks, and as strong. Spots have none but the gaps between them,
    which are left out; so spots do not raise the result, however many they are.
    """
    noise = image.noise_gain * np.abs(_finest_detail(values, samples)) / _USUAL_NOISE
    least = image.noise_gain * least_noise
    darkest = float(np.quantile(sign * image.smoothed[:, ::16, ::16], 0.02))
    # Without this pedestal, noise alone would spread a flat field over many bins.
    pedestal = 4 * max(float(np.median(noise)), least) / image.noise_gain

    def brightness(levels: Floats) -> Floats:
        x: Floats = np.maximum(sign * levels.astype(float) - darkest, 0) + pedestal
        return x

    levels = image.smoothed[tuple(samples.T)]
    x, usual, counts = _by_brightness(brightness(levels), noise, pedestal)
    brightest = float(x.max())
    a, b, c = _fit(x / brightest, np.maximum(usual, least), counts)
    floor = max(a, least**2), b, c
    clutter = plain = Clutter(darkest - pedestal, sign, brightest, floor, floor)

    peaks, pits = peaks[peaks.strengths > 0], pits[pits.strengths > 0]
    if min(len(peaks), len(pits)) < _LEAST_COUNT:
        return plain
    heights, depths = (some.strengths / plain.deviations(some.grounds) for some in (peaks, pits))
    neighbours = _strongest_near(pits, peaks[heights > _LIKELY_SPOT], image)
    # Where peaks far outdo pits, most pits are gaps, and would hide the spots that make them.
    likely = _LIKELY_SPOT * min(1.0, float(np.median(depths) / np.median(heights)) / _EVEN)

    def least_spot(near: Peaks) -> Floats:
        texture, noise = clutter.deviations(near.grounds), plain.deviations(near.grounds)
        strengths: Floats = np.maximum(likely * texture, _LIKELY_SPOT * noise)
        return strengths

    is_free = np.ones(len(pits), bool)
    for _ in range(_ROUNDS):
        if is_free.sum() < max(_LEAST_COUNT, _LEAST_FREE * len(pits)):
            return plain
        free = pits[is_free]
        x = np.minimum(brightness(free.grounds) / brightest, 1)
        clutter = replace(plain, terms=_fit_texture(x, free.strengths, floor))
        is_gap = is_free & (neighbours > least_spot(pits))
        if is_gap.sum() <= 0.03 * is_free.sum():
            break
        is_free &= ~is_gap
    # Pits are few, and some are nucleoli. Now that spots can be told, the other peaks count too.
    bumps = peaks[peaks.strengths < least_spot(peaks)][:: 1 + len(peaks) // (2 * len(pits))]
    x = np.minimum(brightness(np.append(free.grounds, bumps.grounds)) / brightest, 1)
    return replace(plain, terms=_fit_texture(x, np.append(free.strengths, bumps.strengths), floor))


def _fit_texture(x: Floats, strengths: Floats, floor: tuple[float, ...]) -> tuple[float, ...]:
    """The likeliest blend of noise that is coarser than a pixel, and texture that grows with x."""
    shares = np.array([0, 0.002, 0.01, 0.05, 0.2, 0.5, 0.8, 0.93, 0.99])[:, None]
    powers = np.vander(x, 3, increasing=True)
    noise, texture = (terms / np.median(powers @ terms) for terms in np.array([floor, (0, 0, 1)]))
    blends = (1 - shares) * noise + shares * texture
    shapes = np.sqrt(blends @ powers.T)
    scales = _usual(strengths / shapes) / _USUAL_PIT
    deviations = scales[:, None] * shapes
    # Strengths are about exponential; the cap keeps a few nucleoli from deciding.
    best = (np.log(deviations) + np.minimum(strengths / deviations / 1.2, 5)).sum(1).argmin()
    return tuple((blends[best] * scales[best] ** 2).tolist())


def _strongest_near(pits: Peaks, peaks: Peaks, image: Filtered) -> Floats:
    tree, reach = KDTree(peaks.pixels * image.spacing), _GAP_REACH * image.scale
    nearest = tree.query(pits.pixels * image.spacing, 3, distance_upper_bound=reach)[1]
    strongest: Floats = np.append(peaks.strengths, 0)[nearest].max(1)
    return strongest


def _finest_detail(values: Floats, samples: Ints) -> Floats:
    """The second difference along both Y and X, which spots and edges hardly have; noise keeps
    its deviation.
    """
    z, y, x = samples.T[:, :, None, None]
    steps, taps = np.arange(-1, 2), np.array([1, -2, 1])
    places = np.ravel_multi_index((z, y + steps[:, None], x + steps), values.shape, mode="clip")
    detail: Floats = (values.take(places) * np.outer(taps, taps)).sum((1, 2)) / 6
    return detail


def _usual(sizes: Floats) -> Floats:
    """The mean of the lower three quarters, along the last axis."""
    usual: Floats = np.sort(sizes)[..., : 1 + sizes.shape[-1] * 3 // 4].mean(-1)
    return usual


def _by_brightness(x: Floats, sizes: Floats, lowest: float) -> tuple[Floats, Floats, Ints]:
    """For each bin that has enough: its mean x, the mean of its lesser `sizes`, and its count."""
    bins = (np.log(x / lowest) / np.log(_BIN)).astype(np.intp)
    counts = np.bincount(bins)
    groups = [bins == i for i in np.flatnonzero(counts >= _LEAST_COUNT)] or [bins >= 0]
    usual = [_usual(sizes[group]) for group in groups]
    return np.array([x[group].mean() for group in groups]), np.array(usual), np.sum(groups, 1)


def _fit(x: Floats, deviations: Floats, counts: Ints) -> tuple[float, ...]:
    """The variance's terms, none negative, with the least relative error over the bins."""
    unit = deviations.max()
    powers, variances = np.vander(x, 3, increasing=True), np.square(deviations / unit)
    powers[:, len(x) :] = 0  # no more terms than bins
    expected = variances
    for _ in range(3):  # weights from the measured values alone would favour the low ones
        weights = np.sqrt(counts.clip(0, _FULL_COUNT)) / np.maximum(expected, 1e-9)
        terms = nnls(powers * weights[:, None], variances * weights)[0]
        expected = powers @ terms
    return tuple((unit**2 * terms).tolist())
