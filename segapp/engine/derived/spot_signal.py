"""The chosen channels as one, in which the brightest spot keeps its shape."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats
from segapp.core.volume import Volume
from segapp.engine.derived.peaks import without_hot_pixels
from segapp.engine.pixels.features import find_scaling, scaled_planes
from segapp.engine.pixels.scaling import Range, Scaling

# Spots are too few for a percentile, and `scaled_planes` would flatten what lies beyond the range.
_HEADROOM = 1e6
_LEAST_NOISE = 0.002  # of the range, for a drawing
_ROUNDING = 0.5  # of a grey level


@dataclass(frozen=True)
class SpotScaling:
    scaling: Scaling
    least_noise: float
    """What the signal's noise is taken to be if it shows less."""
    is_light: bool
    """Whether most of the image is nearer its highest level than its lowest."""


def find_spot_scaling(volume: Volume, channels: tuple[int, ...]) -> SpotScaling:
    """Colours count alike, and other channels by their noise."""
    found = find_scaling(volume, channels)
    rounding = _ROUNDING if volume.data.dtype.kind in "iu" else 0.0
    ranges, floors, shares = [], [], []
    for channel, own in zip(found.channels, found.ranges, strict=True):
        span = own.high - own.low
        floor = max(_LEAST_NOISE * span, rounding)
        unit = _HEADROOM * (span if found.is_colour else max(own.noise, floor))
        ranges.append(Range(own.low, own.low + unit, own.noise))
        floors.append(100 * floor / unit)
        some = volume.data[:, ::8, ::8, channel]
        shares.append(np.mean(some > own.low + span / 2))
    scaling = Scaling(found.channels, tuple(ranges), found.is_colour)
    return SpotScaling(scaling, max(floors), bool(np.mean(shares) > 0.5))


def spot_signal(volume: Volume, scaling: Scaling, sign: int) -> Floats:
    """With axes (Z, Y, X). A `sign` of -1 makes dark spots bright."""
    planes = scaled_planes(volume, scaling)
    values = planes[0] if len(planes) == 1 else planes.sum(0)
    return without_hot_pixels(values if sign > 0 else -values)
