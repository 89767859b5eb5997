"""Reduce the chosen channels to one."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Floats, Mask, Planes, Spacing
from segapp.core.lazy import lazy
from segapp.core.volume import Volume
from segapp.engine.evidence.estimates import Mixing
from segapp.engine.pixels.features import scaled_planes
from segapp.engine.pixels.resample import finest_step, is_oblong, resize, smooth
from segapp.engine.pixels.scaling import Scaling, find_range

_STRAY_LIGHT = 15  # percent; it keeps the logarithm from magnifying noise in the darkest parts


@dataclass(frozen=True, eq=False)
class Signal:
    values: Floats
    """With axes (Z, Y, X), on a scale of about 0..100."""
    mixing: Mixing
    spacing: Spacing
    mask: Mask | None

    @lazy
    def planes(self) -> Planes:
        """The values as one channel. It is always the same view, so that a cache knows it again."""
        return self.values[None]

    @property
    def noise(self) -> float:
        found = self.mixing.range
        return 100 * found.noise / (found.high - found.low)

    @property
    def ndim(self) -> int:
        return 3 if len(self.values) > 1 else 2


def combine_channels(volume: Volume, scaling: Scaling, mixing: Mixing | None) -> Signal:
    """Mix the channels and scale the mixture: by itself, or by a given `mixing`."""
    planes = scaled_planes(volume, scaling)
    is_stain = mixing.is_stain if mixing else scaling.is_colour and _is_lit(planes, volume.area)
    if is_stain:  # nuclear stains absorb red light, which eosin lets through
        values = np.log(planes[0].clip(0) + np.float32(_STRAY_LIGHT))
    else:
        values = planes[0] if len(planes) == 1 else planes.mean(0)
    found = mixing.range if mixing else find_range(values, volume.area)
    values = (values - np.float32(found.low)) * np.float32(100 / (found.high - found.low))
    if volume.area is not None:
        values = filled_from_inside(values, volume.area)
    return Signal(values, Mixing(found, is_stain), volume.spacing, volume.mask)


def _is_lit(rgb: Planes, area: Mask | None) -> bool:
    some = rgb[:, :, ::8, ::8]
    some = some[:, :, area[::8, ::8]] if area is not None and area[::8, ::8].any() else some
    return bool(np.median(some.max(0)) > 30 and np.median(some.min(0)) > 8)


def filled_from_inside(values: Floats, area: Mask) -> Floats:
    """Hide what lies outside the analysis area, without making an edge at its border."""
    step = max(1, int(np.sqrt(area.size / 65_536)))
    coarse = area[::step, ::step]
    if not coarse.any():
        coarse, step = area, 1
    ys, xs = ndimage.distance_transform_edt(~coarse, return_distances=False, return_indices=True)
    nearest = values[:, ys * step, xs * step].repeat(step, 1).repeat(step, 2)
    return np.where(area, values, nearest[:, : area.shape[0], : area.shape[1]])


def squared(signal: Signal) -> Signal:
    """The signal on square pixels, as wide as its own are at their narrowest. It has no mask."""
    if not is_oblong(signal.spacing):
        return signal
    z, y, x = (step / finest_step(signal.spacing) for step in signal.spacing)
    _, height, width = signal.values.shape
    values = resize(signal.values, (round(height * y), round(width * x)))
    return replace(signal, values=values, spacing=(z, 1.0, 1.0), mask=None)


def blurred(signal: Signal, sigma: float) -> Signal:
    """It has no mask."""
    return replace(signal, values=smooth(signal.values, sigma, signal.spacing), mask=None)


def inverted(signal: Signal) -> Signal:
    return replace(signal, values=100 - signal.values)
