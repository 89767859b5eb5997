"""Histograms of each superpixel's colours and texture."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Planes, frozen
from segapp.engine.jit import helper, kernel
from segapp.engine.pixels.runs import ROW, START, STOP
from segapp.engine.superpixels.nodes import Superpixels

f32 = np.float32

COLOUR_BINS, SLOPE_BINS = 16, 8
_SAMPLES = 40  # pixels of a superpixel, at least
_LEVELS, _HUES = (0.0, 100.0), (-40.0, 60.0)  # what the bins span, for a channel and for a and b


@dataclass(frozen=True, eq=False)
class Distributions:
    """Each histogram adds up to about 1."""

    colours: Floats
    """`COLOUR_BINS` for each channel."""
    slopes: Floats
    """`SLOPE_BINS` octaves of the step to the next pixel along X, and as many along Y."""
    roughness: Floats
    """The mean octave of those steps, which one edge in a flat superpixel hardly raises."""


def find_distributions(superpixels: Superpixels, planes: Planes, is_lab: bool) -> Distributions:
    """From a grid of pixels, so that the cost follows the number of superpixels."""
    runs, count = superpixels.runs, len(superpixels)
    stride = max(int(np.sqrt(superpixels.areas.sum() / max(count, 1) / _SAMPLES)), 1)
    spans = np.array([_LEVELS, _HUES, _HUES] if is_lab else [_LEVELS] * len(planes), f32)
    colours = np.zeros((count, len(planes) * COLOUR_BINS), f32)
    slopes = np.zeros((count, 2 * SLOPE_BINS), f32)
    means = frozen(superpixels.means)
    _count(runs.spans, runs.labels, frozen(planes), means, spans, stride, colours, slopes)
    octaves = np.tile(np.arange(SLOPE_BINS) / 2, 2)
    return Distributions(colours, slopes, (slopes * octaves).sum(1))


@kernel
def _count(
    runs: Ints,
    labels: Ints,
    planes: Planes,
    means: Floats,
    spans: Floats,
    stride: int,
    colours: Floats,
    slopes: Floats,
) -> None:
    channels, _, height, width = planes.shape
    counts, gains = np.zeros(len(colours), f32), np.empty(channels, f32)
    for c in range(channels):
        gains[c] = (COLOUR_BINS - 1) / (spans[c, 1] - spans[c, 0])
    row, z, y, is_sampled = -1, 0, 0, False
    for run in range(len(runs)):
        if runs[run, ROW] != row:
            row = runs[run, ROW]
            z, y = divmod(row, height)
            is_sampled = (y + z) % stride == 0
        node, below = labels[run] - 1, min(y + 1, height - 1)
        if not is_sampled or node < 0:
            continue
        for x in range(-(-runs[run, START] // stride) * stride, runs[run, STOP], stride):
            across = down = f32(0)
            for c in range(channels):
                value = planes[c, z, y, x]
                across += (planes[c, z, y, min(x + 1, width - 1)] - value) ** 2
                down += (planes[c, z, below, x] - value) ** 2
                _share(
                    colours, node, c * COLOUR_BINS, COLOUR_BINS, (value - spans[c, 0]) * gains[c]
                )
            _share(slopes, node, 0, SLOPE_BINS, _octave(across))
            _share(slopes, node, SLOPE_BINS, SLOPE_BINS, _octave(down))
            counts[node] += 1
    for node in range(len(counts)):
        if not counts[node]:  # a sliver between the grid's lines
            for c in range(channels):
                place = (f32(means[node, c]) - spans[c, 0]) * gains[c]
                _share(colours, node, c * COLOUR_BINS, COLOUR_BINS, place)
        share = f32(1) / max(counts[node], f32(1))
        for i in range(colours.shape[1]):
            colours[node, i] *= share
        for i in range(slopes.shape[1]):
            slopes[node, i] *= share


@helper
def _octave(squared: np.float32) -> np.float32:
    """About log₂ √(1 + 8 squared), from the float's bits: a logarithm would be most of the work."""
    bits = f32(f32(1) + f32(8) * squared).view(np.int32)
    return f32(f32(bits - (127 << 23)) * f32(2**-24))


@helper
def _share(histograms: Floats, node: int, first: int, bins: int, place: np.float32) -> None:
    """Divide a pixel between the two nearest bins, so that like values never fall apart."""
    place = min(max(place, f32(0)), f32(bins - 1.001))
    lower = int(place)
    upper_share = place - f32(lower)
    histograms[np.uintp(node), np.uintp(first + lower)] += f32(1) - upper_share
    histograms[np.uintp(node), np.uintp(first + lower + 1)] += upper_share
