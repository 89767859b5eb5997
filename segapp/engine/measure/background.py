"""The level of an image's empty ground: the dark between cells, or the glass beside a stain."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segapp.core.arrays import Array, Floats, Mask
from segapp.core.volume import Volume

_SIDE = 4  # of a patch, whose mean has a quarter of a pixel's noise and fits between cells
_MOST_PATCHES = 20_000
_LEAST_GROUND = 0.02  # of the field; less may be dust or dead pixels
_LEAST_PATCHES = 100  # the spread of fewer may be too small by chance
_REACH = 2.5  # deviations past its median, within which a level belongs to the ground
_SURE_GROUND = 0.1  # of the field; the height of a smaller peak is mostly chance
_SLUMP = 0.8  # of the tallest that a growing peak has been
_UNEVEN_GLASS = 0.08  # of its level; what is darker is tissue
_MOST_FILL = 0.6  # of an image; more zeros are its ground, unless their edge is straight
_LONGEST_OUTLINE = 1.2  # of the frame's; a ground winds about its objects, and fill does not


@dataclass(frozen=True, eq=False)
class Background:
    levels: Floats
    """Of each channel, in raw values. NaN if it has no number."""
    is_light: bool
    """An RGB image in transmitted light."""


class _Peak(NamedTuple):
    """Of a histogram."""

    level: float
    spread: float
    size: int
    height: float


def find_background(volume: Volume) -> Background:
    """The ground is the darkest peak of the patches' histogram, or the lightest under a stain."""
    patches = _patches_of(volume.data, volume.shape)
    with np.errstate(invalid="ignore", over="ignore"):
        means = patches.mean(1, dtype=float)
    if volume.area is not None:
        is_inside = _patches_of(volume.area[None, ..., None], volume.shape).all(1)
        if is_inside.any():
            means = np.where(is_inside, means, np.nan)
        else:  # the area slips between the patches
            patches = volume.data[:, volume.area].transpose(2, 0, 1)[:, None, :, None]
            means = patches[:, 0].astype(float)
    has_zero = (patches == 0).any(1)
    quantum = 0.0 if patches.dtype.kind == "f" else 1 / patches.shape[1]
    if volume.is_rgb:
        colours = means[:, np.isfinite(means).all(0) & ~(patches == 0).all(0).any(0)]
        if (glass := _glass(colours, quantum)) is not None:
            return Background(glass, is_light=True)
    levels = [_dark_level(*channel, quantum) for channel in zip(means, has_zero, strict=True)]
    return Background(np.array(levels), is_light=False)


def _patches_of(data: Array, shape: tuple[int, int, int]) -> Array:
    """An even grid of them, with axes (channel, pixel, z, y, x)."""
    depth, height, width = shape
    side = _SIDE if min(height, width) >= 8 * _SIDE else 1
    planes = data[:: 1 + depth // 16]
    pixels = math.ceil(depth / (1 + depth // 16)) * height * width
    step = max(side, math.ceil(math.sqrt(pixels / _MOST_PATCHES)))
    windows = np.lib.stride_tricks.sliding_window_view(planes, (side, side), (1, 2))
    grid = windows[:, ::step, ::step].transpose(3, 4, 5, 0, 1, 2)
    patches: Array = np.ascontiguousarray(grid).reshape(len(grid), -1, *grid.shape[3:])
    return patches


def _dark_level(means: Floats, has_zero: Mask, quantum: float) -> float:
    is_known = np.isfinite(means)
    if not is_known.any():
        return np.nan
    rest = np.sort(means[is_known & ~has_zero])
    if len(rest) and _is_shaped_like_fill(has_zero):
        level, spread, *_ = _lowest_peak(rest, quantum)
        if 0 < 3 * spread < level:  # else it is drawn without noise, or fades into the zeros
            return level
    return _lowest_peak(np.sort(means[is_known]), quantum).level


def _is_shaped_like_fill(is_zero: Mask) -> bool:
    depth, height, width = is_zero.shape
    across, down = np.diff(is_zero, axis=1), np.diff(is_zero, axis=2)
    outline = across.sum() + down.sum()
    straight = (across[..., 1:] & across[..., :-1]).sum() + (down[:, 1:] & down[:, :-1]).sum()
    is_short = 0 < outline <= _LONGEST_OUTLINE * 2 * depth * (height + width)
    return bool(is_short and (is_zero.mean() < _MOST_FILL or straight > 0.9 * outline))


def _lowest_peak(ascending: Floats, quantum: float, highest: float = np.inf) -> _Peak:
    """It grows from the lowest values until it holds all that lie within its own spread.

    The spread is that of the lower flank, which no object touches. Levels are `quantum` apart.
    """
    share = min(max(_LEAST_GROUND, _LEAST_PATCHES / len(ascending)), _SURE_GROUND)
    count, peaks = math.ceil(share * len(ascending)), list[_Peak]()
    while True:
        level = float(ascending[count // 2])
        spread = level - float(ascending[int(0.159 * count)])
        peak = _Peak(level, spread, count, count / max(spread, quantum, 1e-30))
        if any(peak.height < _SLUMP * earlier.height for earlier in peaks):
            return peaks[-1]  # it has begun to climb into dim tissue
        limit = min(level + _REACH * max(spread, quantum), highest)
        if (count := int(ascending.searchsorted(limit, "right"))) <= peak.size:
            return peak
        if peak.size > _SURE_GROUND * len(ascending):
            peaks.append(peak)


def _glass(colours: Floats, quantum: float) -> Floats | None:
    """From the red, green and blue of patches. None if their ground is dark."""
    if not colours.size:
        return None
    colours = colours[:, np.argsort(colours.sum(0))]
    greys = colours.mean(0)
    lightest = greys[-1 - int(_LEAST_GROUND / 2 * len(greys))]
    light = _lowest_peak(-greys[::-1], quantum, -(1 - _UNEVEN_GLASS) * lightest)
    dark = _lowest_peak(greys, quantum)
    glass: Floats = np.median(colours[:, -light.size :], axis=1)
    shade = np.median(colours[:, : dark.size], axis=1)

    # A lamp is nearly white, and stained tissue lets much of some colour through.
    tenth, half = np.quantile(colours.max(0), [0.1, 0.5])
    is_lit = min(glass.min(), half) > 0.5 * glass.max() and tenth > 0.2 * glass.max()
    # Dim fluorescence on a high offset passes for that, but lies on an even grey, unlike a stain.
    is_offset = shade.min() > 0.8 * shade.max() and dark.height > light.height
    is_offset &= lightest - dark.level > 6 * dark.spread
    return glass if is_lit and not is_offset else None
