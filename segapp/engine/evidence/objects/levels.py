"""Tell objects from background by a threshold that follows the local brightness of both."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Floats, Mask
from segapp.engine.evidence.estimates import LevelStatistics
from segapp.engine.evidence.objects.grain import block_step
from segapp.engine.evidence.objects.hills import lowered_at_hills
from segapp.engine.evidence.objects.signal import Signal
from segapp.engine.pixels.resample import coarse_shape, resize, smooth, spacing_at
from segapp.engine.pixels.runs import encode

# How far from the background to the nearest peak a rim lies. Stacks are dimmer at top and bottom.
_RIM_LEVELS = {2: 0.37, 3: 0.23}
# In diameters: what is wider is background. In a stack that is also the glow of cytoplasm.
_WIDEST = {2: 3.0, 3: 1.0}
_FAINTEST = 0.1  # of the brightest objects' contrast
# The same, for what has an object's size and edge. Fitted on the training images of the 2018 Data
# Science Bowl.
_FAINTEST_HILL = 0.04
_NOISE_MARGIN = 5.0  # standard deviations
# For crowded stacks, and chosen on drawn ones.
_CROWDED = 0.1  # of the voxels, if they are bright
_MOST_UNEVEN = 0.02  # of the brightest objects' contrast: the unevenness that counts as noise
_CROWDED_NOISE = 0.55  # of the voxels' noise; objects that fill a stack need no wide margin
_BLOCK_NOISE = 0.45  # of the step between JPEG blocks, so that two steps are no object


@dataclass(frozen=True, eq=False)
class Levels:
    """Brightness on a coarse grid that spans the image."""

    background: Floats
    heights: Floats
    """Above the background."""
    contrast: Floats
    """How far the brightest thing nearby rises above the background."""
    statistics: LevelStatistics


def find_levels(
    signal: Signal,
    smoothed: Floats,
    diameter: float,
    statistics: LevelStatistics | None,
    covered: float = 0.0,
) -> Levels:
    """A part of an image is given the `statistics` of the whole.

    `covered` is the share of the image that one object takes up, if it nearly fills the frame.
    """
    shape = coarse_shape(smoothed.shape, signal.spacing, diameter / 5)
    spacing = spacing_at(shape, smoothed.shape, signal.spacing)
    coarse = smooth(resize(smoothed, shape), diameter / 10, spacing)

    def window(diameters: float) -> list[int]:
        return [2 * round(diameters * diameter / step / 2) + 1 for step in spacing]

    if covered:
        level, top = np.quantile(smoothed[:, ::2, ::2], [(1 - covered) / 4, 1 - covered / 2])
        noise = signal.noise * _attenuation(signal, smoothed)
        statistics = LevelStatistics(noise, 0, float(top - level), float(level))
    if statistics and statistics.floor is not None:
        floor = np.full_like(coarse, statistics.floor)
    else:
        tilt = _tilt(coarse)  # an opening would cut off a slope's high end
        floor = ndimage.grey_opening(coarse - tilt, window(_WIDEST[signal.ndim]), mode="nearest")
        floor = smooth(floor, diameter / 2, spacing) + tilt
    # An opening follows the lowest noise; the background lies in the middle of it.
    rest = (coarse - floor).ravel()[:: 1 + coarse.size // 50_000]
    lift = statistics.lift if statistics else float(np.quantile(rest, 0.25))
    background = floor + np.float32(lift)
    peaks = ndimage.maximum_filter(coarse - background, window(1), mode="nearest")
    contrast = smooth(peaks, diameter / 6, spacing)
    if statistics is None:
        below = rest[rest <= np.quantile(rest, 0.4)]
        grain = signal.noise * _attenuation(signal, smoothed)
        noise = max(2.2 * float(below.std()), grain)
        brightest = _top_contrast(contrast)
        # In a crowded stack, blur leaves no plain background to measure.
        if signal.ndim == 3 and np.quantile(rest, 1 - _CROWDED) > max(brightest / 3, 2 * grain):
            noise = min(noise, max(_CROWDED_NOISE * grain, _MOST_UNEVEN * brightest))
        noise = max(noise, _BLOCK_NOISE * block_step(signal))
        statistics = LevelStatistics(noise, lift, brightest)
    return Levels(background, coarse - background, contrast, statistics)


def _top_contrast(contrast: Floats) -> float:
    usual = np.quantile(contrast.ravel()[:: 1 + contrast.size // 50_000], 0.98)
    top: float = np.maximum(usual, 0.4 * contrast.max())  # the second, in a nearly empty field
    return top


def _tilt(image: Floats) -> Floats:
    """The plane that has the image's median slope along Y and X."""
    _, height, width = image.shape
    tilt = np.zeros((height, width), np.float32)
    for axis, places in (1, np.arange(height)[:, None]), (2, np.arange(width)[None]):
        lag = image.shape[axis] // 4
        if lag:
            planes, lines = 1 + len(image) // 8, 1 + image.size // 50_000
            rows = np.moveaxis(image, axis, 0)[:, ::planes, ::lines]
            tilt += places * np.median(rows[lag:] - rows[:-lag]) / lag
    return tilt


def _attenuation(signal: Signal, smoothed: Floats) -> float:
    """At most 1: how much the smoothing has shrunk the steps between neighbouring pixels."""
    raw, soft = (np.diff(image[:, ::16]).ravel() for image in (signal.values, smoothed))
    return float(np.abs(soft).sum() / (np.abs(raw).sum() + 1e-9))


def least_contrast(
    statistics: LevelStatistics, detection: float, faintest: float = _FAINTEST
) -> float:
    """What an object must rise above its background to be neither noise nor a faint smudge."""
    strictness = 2.0**-detection
    above_smudges = faintest * statistics.top_contrast * strictness**2
    above_noise = _NOISE_MARGIN * statistics.noise * strictness**0.5
    return float(max(above_smudges, above_noise, 0.5))


def threshold_foreground(
    signal: Signal, smoothed: Floats, levels: Levels, diameter: float, detection: float
) -> Mask:
    """Pixels that rise part of the way to the nearest peak, where that peak is a real one."""
    rim = _RIM_LEVELS[signal.ndim] * 2 ** (-detection / 2)
    rise = np.maximum(rim * levels.contrast, least_contrast(levels.statistics, detection))
    least = least_contrast(levels.statistics, detection, _FAINTEST_HILL)
    least = max(least, 2 * least_contrast(levels.statistics, detection, 0))
    rise = lowered_at_hills(
        rise, levels.heights, levels.background, smoothed, signal.spacing, diameter, rim, least
    )
    return fill_holes(smoothed > resize(levels.background + rise, smoothed.shape), signal, diameter)


def fill_holes(foreground: Mask, signal: Signal, diameter: float) -> Mask:
    """Fill gaps too small to be the space between objects, and keep to the analysis area."""
    gaps, count = encode((~foreground).astype(np.int32)).pieces()
    sizes = gaps.sizes(count)
    is_filled = sizes < (diameter / 2.5) ** signal.ndim / np.prod(signal.spacing)
    is_filled[gaps.labels[gaps.on_edge()]] = False
    is_filled[0] = True
    filled: Mask = gaps.relabelled(is_filled.astype(np.int32)).paint() > 0
    return filled if signal.mask is None else filled & signal.mask
