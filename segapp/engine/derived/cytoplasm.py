"""The odds that a pixel belongs to some cell, from the network and from its brightness.

The constants were chosen by F1 on all the sets of tests/benchmarks/cells.py.
"""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Mask
from segapp.core.volume import Volume
from segapp.engine.evidence.objects.network.answers import Answers, foreground_logits, shown_plane
from segapp.engine.evidence.objects.network.inputs import Presentation
from segapp.engine.pixels.resample import finest_step, smooth

_BIAS = 0.7  # the network draws real cells too tightly
_RIM_SHARE = 0.2  # of the brightness beside the nuclei
_LEAST_RISE = 3.0  # in deviations of the background
_GLOW_WEIGHT = 2.0
_MOST_RATIO = 7.4  # of a pixel's height to the rim's, or its inverse; more is no surer
_BLANK = 1.2  # an empty channel's contrast at most, over that of white noise
_SAMPLE_SIZE = 40_000


@dataclass(frozen=True)
class Glow:
    """How a stain of the whole cell stands out from the background, on the signal's scale."""

    background: float = 0.0
    rise: float = 1.0
    """From the background to a cell's rim. It is negative for dark cells."""
    trust: float = 0.0
    """From 0, where brightness says nothing of where the cells are, to 1."""

    def heights(self, signal: Floats) -> Floats:
        """Above the background, in units that are 1 at a rim."""
        return (signal - self.background) / self.rise


def cell_signal(volume: Volume, shown: Presentation, diameter: float) -> Floats:
    """The cell channel on a scale of about 0..1, with less noise."""
    planes = np.stack([shown_plane(volume, z, shown)[0] for z in range(volume.shape[0])])
    return smooth(planes, max(diameter / 50, 0.8 * finest_step(volume.spacing)), volume.spacing)


def is_blank(signal: Floats, distances: Floats, shown: Presentation, diameter: float) -> bool:
    """Whether the channel shows only noise around the nuclei, where the network would guess.

    Contrast is the second difference of blocks a quarter of a cell wide, which shading hardly has.
    """
    side = max(round(diameter / 4), 2)
    depth, rows, columns = len(signal), signal.shape[1] // side, signal.shape[2] // side
    whole = np.s_[:, : rows * side, : columns * side]
    bands = signal[whole].reshape(depth, rows, side, columns * side).mean(2)
    blocks = bands.reshape(depth, rows, columns, side).mean(3)
    is_near = distances[whole][:, ::side, ::side] < diameter
    bends = np.diff(blocks, 2, axis=2)[is_near[:, :, 1:-1]]
    noise = np.mean([found.noise / (found.high - found.low) for found in shown.ranges]) / side
    return len(bends) > 0 and bool(np.sqrt(np.mean(bends**2) / 6) <= _BLANK * noise + 1e-6)


def find_glow(
    signal: Floats, distances: Floats, nucleus_diameter: float, mask: Mask | None
) -> Glow:
    """Compare a ring around the nuclei with what lies farthest from them.

    In phase contrast, junction stains and confluent sheets the two are alike, which earns no trust.
    """
    step = max(1, int(np.sqrt(signal.size / _SAMPLE_SIZE)))
    some = np.s_[:, ::step, ::step]
    is_outside = (distances[some] > 0) & (True if mask is None else mask[some])
    values, away = signal[some][is_outside], distances[some][is_outside]
    near = values[away < max(0.2 * nucleus_diameter, 1.5)]
    if not len(near):
        return Glow()
    far = values[away >= np.percentile(away, 70)]
    bright, dark = _glow_of(near, far), _glow_of(-near, -far)
    return Glow(-dark.background, -dark.rise, dark.trust) if dark.trust > bright.trust else bright


def _glow_of(near: Floats, far: Floats) -> Glow:
    low, middle, high = np.percentile(far, [16, 50, 75])
    height, spread = np.median(near) - middle, middle - low + 1e-4
    is_all_around = np.interp(np.mean(near > high), (0.8, 0.95), (0, 1))
    is_clear = np.interp(height / spread, (3, 7), (0, 1))
    rise = max(_RIM_SHARE * height, _LEAST_RISE * spread)
    return Glow(float(middle), float(rise), float(is_all_around * is_clear))


def cell_logits(answers: Answers, signal: Floats, glow: Glow) -> Floats:
    """Brightness is true to the pixel, and holds for shapes that the network does not know."""
    logits = foreground_logits(answers)
    logits += _BIAS
    if glow.trust:
        heights = glow.heights(signal).clip(1 / _MOST_RATIO, _MOST_RATIO)
        logits += _GLOW_WEIGHT * glow.trust * np.log(heights, out=heights)
    return logits
