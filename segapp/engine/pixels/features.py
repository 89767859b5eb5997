"""Turn raw pixels into features on one scale: Lab for colour, about 0..100 for other channels."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Array, Floats, Planes, Spacing, frozen
from segapp.core.volume import Volume
from segapp.engine.jit import helper, kernel
from segapp.engine.pixels.lab import rgb_to_lab
from segapp.engine.pixels.scaling import Range, Scaling, find_range
from segapp.engine.threads import in_bands

# A value this far outside 0..100 is a hot or dead pixel, unless its neighbours bear it out.
_PLAUSIBLE = (-25.0, 125.0)
_CLIPPED = (-300.0, 400.0)


@dataclass(frozen=True, eq=False)
class Features:
    planes: Planes
    spacing: Spacing
    scaling: Scaling


def find_scaling(volume: Volume, channels: tuple[int, ...]) -> Scaling:
    """Scale each channel by itself, or a colour image's three alike so that hues are kept."""
    is_colour = volume.is_rgb and len(channels) == 3
    if is_colour and is_grey(volume.data):
        channels, is_colour = channels[:1], False
    ranges = [find_range(volume.data[..., channel], volume.area) for channel in channels]
    if is_colour:
        black, white = min(0.0, *(r.low for r in ranges)), max(r.high for r in ranges)
        ranges = [Range(black, white, r.noise) for r in ranges]
    return Scaling(channels, tuple(ranges), is_colour)


def is_grey(rgb: Array) -> bool:
    """Whether (Z, Y, X, 3) values have no colour. Most that have show it in a few pixels."""
    parts = rgb[:, ::16, ::16], rgb
    return all((part[..., 0] == part[..., c]).all() for part in parts for c in (1, 2))


def extract_features(volume: Volume, scaling: Scaling) -> Features:
    """Convert to float32 planes, replacing NaN, infinity and hot pixels by their surroundings."""
    planes = scaled_planes(volume, scaling)
    if scaling.is_colour:
        rgb_to_lab(planes)
    return Features(planes, volume.spacing, scaling)


def scaled_planes(volume: Volume, scaling: Scaling) -> Planes:
    """The chosen channels on the scale of 0..100, before any conversion of colour."""
    raw, channels = volume.data, np.array(scaling.channels)
    lows = np.array([r.low for r in scaling.ranges])
    gains = np.array([100 / (r.high - r.low) for r in scaling.ranges])
    planes = np.empty((len(channels), *volume.shape), np.float32)
    is_plain = raw.dtype in (np.uint8, np.uint16)
    if is_plain and raw.flags.c_contiguous:
        _scale(raw, channels, lows, gains, planes)
        return planes
    for i, channel in enumerate(channels):  # most files hold one channel after another
        values, low, gain = raw[..., channel, None], lows[i : i + 1], gains[i : i + 1]
        if not is_plain:  # scale first: float32 cannot hold a narrow range on a large offset
            values, low, gain = _rescaled(values, lows[i], gains[i]), np.zeros(1), np.ones(1)
        _scale(np.ascontiguousarray(values), np.zeros(1, int), low, gain, planes[i : i + 1])
    return planes


def _scale(raw: Array, channels: Array, lows: Floats, gains: Floats, planes: Planes) -> None:
    rows = raw.shape[0] * raw.shape[1]
    in_bands(_scale_rows, rows, planes.size, frozen(raw), channels, lows, gains, planes)


def _rescaled(channel: Array, low: float, gain: float) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        scaled: Floats = ((channel.astype(np.float64) - low) * gain).astype(np.float32)
    return scaled


@kernel
def _scale_rows(
    start: int, stop: int, raw: Array, channels: Array, lows: Floats, gains: Floats, planes: Planes
) -> None:
    _, height, width, stride = raw.shape
    nearby = np.empty(9)
    for row in range(start, stop):
        z, y = divmod(row, height)
        for i, channel in enumerate(channels):
            source, target = raw[z, y].ravel()[channel:], planes[i, z, y]
            low, gain = np.float32(lows[i]), np.float32(gains[i])
            # A stride that is known when compiling lets the loop vectorise.
            if stride == 1:
                plausible = _scale_row(source, 1, low, gain, target)
            elif stride == 3:
                plausible = _scale_row(source, 3, low, gain, target)
            else:
                plausible = _scale_row(source, stride, low, gain, target)
            if plausible < width:
                for x in range(width):
                    if not _PLAUSIBLE[0] <= target[x] <= _PLAUSIBLE[1]:
                        value = (_local_median(raw[z], y, x, channel, low, nearby) - low) * gain
                        target[x] = min(max(value, _CLIPPED[0]), _CLIPPED[1])


@helper
def _scale_row(
    source: Array, stride: int, low: np.float32, gain: np.float32, target: Floats
) -> np.int32:
    plausible = np.int32(0)
    for x in range(len(target)):
        value = (np.float32(source[np.uintp(x * stride)]) - low) * gain
        target[x] = value
        within = (value >= np.float32(_PLAUSIBLE[0])) & (value <= np.float32(_PLAUSIBLE[1]))
        plausible = np.int32(plausible + within)
    return plausible


@helper
def _local_median(
    plane: Array, y: int, x: int, channel: int, otherwise: np.float32, ordered: Floats
) -> float:
    count = 0
    for v in range(max(y - 1, 0), min(y + 2, plane.shape[0])):
        for u in range(max(x - 1, 0), min(x + 2, plane.shape[1])):
            value = float(plane[v, u, channel])
            if np.isfinite(value):
                place = count
                while place > 0 and ordered[place - 1] > value:
                    ordered[place] = ordered[place - 1]
                    place -= 1
                ordered[place] = value
                count += 1
    return float(ordered[count // 2] if count else otherwise)
