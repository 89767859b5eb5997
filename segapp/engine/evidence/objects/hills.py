"""Find dim objects, which the threshold that suits their bright neighbours passes over.

Haze, halos and cytoplasm are as bright, but only an object has a flat top with an edge all round.
"""

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Floats, Ints, Mask, Spacing
from segapp.engine.pixels.resample import spacing_at, values_at

DIRECTIONS = np.array([(0, np.sin(a), np.cos(a)) for a in np.arange(16) * np.pi / 8])
_RADII = np.linspace(0, 1.2, 25)  # diameters from the summit
_DROWNED = 1.8  # times the threshold; a lower hill loses much of its area
# Fitted on the training images of the 2018 Data Science Bowl.
_TOP, _FOOT = 0.65, 0.25  # of the summit's height
_WIDEST_EDGE = 0.45  # of the top's radius
_LEAST_RADIUS = 0.33  # diameters
_EDGED = 0.65  # of the directions in which no brighter thing lies


def lowered_at_hills(
    rise: Floats,
    heights: Floats,
    background: Floats,
    smoothed: Floats,
    spacing: Spacing,
    diameter: float,
    rim: float,
    least: float,
) -> Floats:
    """The threshold `rise`, brought down to the share `rim` of each hill that it would drown.

    It and the `heights` are measured from the `background`, on a grid that spans `smoothed`.
    """
    is_summit = (heights > least) & (heights < _DROWNED * rise)
    if not is_summit.any():
        return rise
    is_summit &= heights == ndimage.maximum_filter(heights, 3, mode="nearest")
    summits, tops = np.argwhere(is_summit), heights[is_summit]
    centres = (summits + 0.5) * smoothed.shape / rise.shape - 0.5
    rays = DIRECTIONS[:, None] * _RADII[:, None] * diameter / spacing
    points = centres[:, None, None] + rays
    profiles = values_at(smoothed, points.reshape(-1, 3)).reshape(points.shape[:3])
    is_hill = _is_hill((profiles - background[is_summit][:, None, None]) / tops[:, None, None])
    if not is_hill.any():
        return rise
    levels = np.full(rise.shape, np.inf, np.float32)
    levels[tuple(summits[is_hill].T)] = rim * tops[is_hill]
    steps = spacing_at(rise.shape, smoothed.shape, spacing)
    window = [2 * round(0.9 * diameter / step) + 1 for step in steps]
    levels = ndimage.minimum_filter(levels, window, mode="nearest")
    # The bright neighbours keep their own outlines.
    is_near_bright = ndimage.maximum_filter(heights > _DROWNED * rise, 3, mode="nearest")
    lowered: Floats = np.where(is_near_bright, rise, np.minimum(rise, levels))
    return lowered


def _is_hill(profiles: Floats) -> Mask:
    """From each summit's brightness along each ray, as a share of its height."""

    def first(is_past: Mask) -> Ints:
        steps: Ints = np.where(is_past.any(2), is_past.argmax(2), 3 * len(_RADII))
        return steps

    top, foot, neighbour = first(profiles < _TOP), first(profiles < _FOOT), first(profiles > 2)
    is_free = neighbour >= foot
    radii = (top.clip(max=len(_RADII)) * is_free).sum(1) / np.maximum(is_free.sum(1), 1)
    is_edge = is_free & (foot < len(_RADII)) & (foot - top <= _WIDEST_EDGE * radii[:, None])
    is_edged = is_edge.sum(1) >= _EDGED * np.maximum(is_free.sum(1), len(DIRECTIONS) / 2)
    is_hill: Mask = is_edged & (radii * _RADII[1] >= _LEAST_RADIUS)
    return is_hill
