"""Find the range of raw values that matters, whatever the bit depth, offset or stray pixels."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Array, Floats, Mask
from segapp.core.errors import ImageError

_SAMPLE_SIZE = 16_384
_TAIL = 0.001
_LEAST_RANGE = 12.0  # in noise deviations, so that an empty channel is not stretched to fill 0..100


@dataclass(frozen=True)
class Range:
    """Raw values that become 0 and 100, and the noise's standard deviation in raw units."""

    low: float
    high: float
    noise: float


@dataclass(frozen=True)
class Scaling:
    """How raw values become features. Found on one image, it can be applied to others."""

    channels: tuple[int, ...]
    ranges: tuple[Range, ...]
    is_colour: bool

    @property
    def noise(self) -> float:
        """The noise's standard deviation in feature units, averaged over the channels."""
        return float(np.mean([100 * r.noise / (r.high - r.low) for r in self.ranges]))


def find_range(channel: Array, area: Mask | None = None) -> Range:
    """Measure one (Z, Y, X) channel, within the (Y, X) `area` if there is one."""
    values, beside = sample_pairs(channel, area)
    usable = np.isfinite(values)
    if not usable.any():
        whole = channel if area is None else channel[:, area]
        values = beside = whole[np.isfinite(whole)].astype(np.float64)
        if not values.size:
            raise ImageError("The image has no finite values to analyse.")
    elif not usable.all():
        values, beside = values[usable], beside[usable]
    ordered = np.sort(values)
    tail = round(_TAIL * len(ordered) + 0.4)  # at least one value, in all but tiny images
    low, high = float(ordered[tail]), float(ordered[-1 - tail])
    noise = estimate_noise(values.clip(low, high), beside.clip(low, high))
    if high - low <= _LEAST_RANGE * noise:
        # The sample holds only background, so any objects are too sparse for a percentile.
        darkest, brightest = _solid_extremes(channel, area)
        low, high = min(low, darkest), max(high, brightest)
    return Range(low, max(high, low + _LEAST_RANGE * noise) if high > low else low + 1, noise)


def sample_pairs(channel: Array, area: Mask | None) -> tuple[Floats, Floats]:
    """Pixels on a regular grid, and the right-hand neighbour of each."""
    count = channel.size if area is None else np.count_nonzero(area) * len(channel)
    step = max(1, int(np.sqrt(count / _SAMPLE_SIZE))) | 1  # odd, to meet both fields of a raster
    values = channel[:, ::step, ::step]
    columns = np.minimum(np.arange(0, channel.shape[2], step) + 1, channel.shape[2] - 1)
    beside = channel[:, ::step, columns]
    if area is not None:
        values, beside = values[:, area[::step, ::step]], beside[:, area[::step, ::step]]
    return values.astype(np.float64).ravel(), beside.astype(np.float64).ravel()


def estimate_noise(values: Floats, beside: Floats) -> float:
    """Estimate from the smaller three quarters of the steps between neighbours: the rest are edges.

    A mean rather than a median, which is 0 or 1 in a dim 8-bit image.
    """
    steps = np.abs(values - beside)
    steps = np.sort(steps[np.isfinite(steps)])
    if steps.size > 100 and np.mean(steps**2) > 1.7 * values.var():
        return float(values.std())  # neighbours are unrelated, so all of it is noise
    steps = steps[: len(steps) * 3 // 4]
    return float(steps.mean()) / 0.728 if steps.size else 0.0  # that mean, for unit Gaussian noise


def _solid_extremes(channel: Array, area: Mask | None) -> tuple[float, float]:
    """The extreme values that fill a 2 x 2 block, which a hot or dead pixel does not."""
    _, height, width = channel.shape
    corners = [np.s_[y : height - 1 + y : 2, x : width - 1 + x : 2] for y in (0, 1) for x in (0, 1)]
    blocks = np.stack([channel[:, rows, columns] for rows, columns in corners])
    if area is not None:
        blocks = blocks[:, :, np.all([area[corner] for corner in corners], axis=0)]
    floors, ceilings = blocks.min(0), blocks.max(0)
    finite = np.isfinite(floors) & np.isfinite(ceilings)
    if not finite.any():
        return np.inf, -np.inf
    return float(ceilings[finite].min()), float(floors[finite].max())
