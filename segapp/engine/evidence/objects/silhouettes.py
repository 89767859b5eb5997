"""Read polarity and size from the outlines of an image that has only two levels.

A vote among blobs needs many round objects. One that is alone, long or as large as the frame is
outvoted by the blobs along its own rim.
"""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Mask
from segapp.engine.evidence.objects.ellipses import fit_ellipses
from segapp.engine.evidence.objects.signal import Signal
from segapp.engine.pixels.resample import smooth
from segapp.engine.pixels.runs import encode

_GRID = 256
_TWO_LEVELS = 0.75  # of the variance; a bell curve, cut in two, gives 0.64
_CONVEX = 0.95
_MOST_DETAIL = 0.1  # of the contrast; nuclei of the 2018 Data Science Bowl have up to 0.075


@dataclass(frozen=True)
class Silhouettes:
    polarity: str
    diameter: float
    share: float
    """Of the image that they cover."""


def find_silhouettes(signal: Signal) -> Silhouettes | None:
    """None, unless most of what stands out is convex and holds no objects of its own."""
    _, height, width = signal.values.shape
    if signal.ndim == 3 or min(height, width) < 16:
        return None
    step = min(max(1, round(np.sqrt(height * width) / _GRID)), min(height, width) // 16)
    plane = smooth(signal.values[:, ::step, ::step], 0.8, (1, 1, 1))[0]
    level, explained = _best_split(plane)
    if explained < _TWO_LEVELS:
        return None
    is_bright = plane > level
    rim = np.concatenate([is_bright[0], is_bright[-1], is_bright[:, 0], is_bright[:, -1]])
    corners = is_bright[[0, 0, -1, -1], [0, -1, 0, -1]]
    bright = rim.mean() + 2 * corners.mean() < 1.5
    inside = is_bright if bright else ~is_bright
    if np.count_nonzero(corners == bright) > 1:
        return None  # one side of a slope or a step
    # Gaps within an object are its texture.
    gaps, count = encode((~inside)[None].astype(np.int32)).pieces()
    is_filled = gaps.sizes(count) < 0.002 * inside.sum()
    is_filled[0] = True
    runs, count = gaps.relabelled(is_filled.astype(np.int32)).pieces()
    shapes, sizes = fit_ellipses(runs, count, signal.spacing), runs.sizes(count)
    sizes[0] = 0
    is_convex = (shapes.fits > _CONVEX) & (shapes.aspects < 10) & (sizes > 20)
    if sizes[is_convex].sum() <= 0.7 * sizes.sum():
        return None
    if inside.mean() > 0.25 and holds_objects(plane, runs.paint()[0] > 0, signal.noise):
        return None  # a round field
    typical = np.quantile(
        shapes.diameters[is_convex], 0.5, weights=sizes[is_convex] ** 0.5, method="inverted_cdf"
    )
    outline = np.pi * (shapes.diameters * np.sqrt(shapes.aspects))[sizes > 20].sum()
    if _between_levels(plane, is_bright) / outline > max(2.5, 0.08 * typical):
        return None  # uneven light
    if typical > 40 and _is_tissue(plane, runs.paint()[0] > 0, signal.noise):
        return None
    polarity = "bright" if bright else "dark"
    return Silhouettes(polarity, round(step * float(typical), 1), float(inside.mean()))


def _best_split(plane: Floats) -> tuple[float, float]:
    """Otsu's threshold, and the share of the variance that it explains."""
    counts, edges = np.histogram(plane, 64, (float(plane.min()), float(plane.max()) + 1))
    shares, levels = counts / plane.size, (edges[1:] + edges[:-1]) / 2
    levels = levels - shares @ levels
    below = shares.cumsum()[:-1]
    between = (shares * levels).cumsum()[:-1] ** 2 / np.maximum(below * (1 - below), 1e-9)
    return float(edges[1 + between.argmax()]), float(between.max() / (shares @ levels**2 + 1e-9))


def _between_levels(plane: Floats, is_bright: Mask) -> int:
    """How many pixels lie in the middle third between the two levels."""
    low, high = plane[~is_bright].mean(), plane[is_bright].mean()
    return int(np.count_nonzero(np.abs(plane - (low + high) / 2) < (high - low) / 6))


def _core(inside: Mask) -> Mask:
    core: Mask = smooth(inside[None].astype(np.float32), 3, (1, 1, 1))[0] > 0.97
    return core


def _is_tissue(plane: Floats, inside: Mask, noise: float) -> bool:
    """Whether there is more fine detail within than one cell has, as in an embryo."""
    detail = (plane - smooth(plane[None], 3, (1, 1, 1))[0])[_core(inside)]
    if not detail.size or inside.all():
        return False
    contrast = abs(plane[inside].mean() - plane[~inside].mean())
    return bool(detail.std() > np.hypot(_MOST_DETAIL * contrast, 0.4 * noise))


def holds_objects(plane: Floats, inside: Mask, noise: float) -> bool:
    """Whether the values within have a long tail, which texture has not."""
    core = _core(inside)
    if not core.any():
        return False
    least, lower, middle, upper, most = np.percentile(plane[core], [0.5, 25, 50, 75, 99.5])
    spread = min(middle - lower, upper - middle)  # the tails of a bell curve reach 3.8 times as far
    return bool(max(most - middle, middle - least) > max(9 * spread, 4 * noise, 10))
