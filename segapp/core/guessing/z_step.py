"""The Z step of a stack, from how many pixels and how many planes its objects span."""

from typing import NamedTuple

import numpy as np

from segapp.core.arrays import Mask
from segapp.core.guessing.glimpse import ReadPlanes, binning, busiest_window, foreground, smoothed

_MOST_PLANES = 128
_LEAST_PLANES = 6
_LEAST_WIDTH = 5  # pixels; smaller things have the long shape of the point spread function
_LEAST_DEPTH = 1.5  # planes; below that, any greater step would look the same
_MOST_CLIPPED = 0.5
_LEAST_OBJECTS = 1.5  # one object alone may have any shape
_BLUR = 1.1  # how much longer drawn nuclei look under a blur that is twice as long along Z
_ROUND = 1.2  # sharp balls at a step of 1 measure up to this
_MOST_STEP = 10


class _Chords(NamedTuple):
    length: float
    """The geometric mean, over the objects' pixels, of the chord that each lies on."""
    clipped: float
    """The share of those pixels whose chord reaches an end, and so does not count."""


def estimate_z_step(read: ReadPlanes, shape: tuple[int, int, int]) -> float | None:
    """In pixel widths: the step at which the objects are round on average. None if unclear."""
    if shape[0] < _LEAST_PLANES or min(shape[1:]) < 16:
        return None
    y, x, channel = busiest_window(read, shape)
    start = max(shape[0] - _MOST_PLANES, 0) // 2
    stop = min(start + _MOST_PLANES, shape[0])
    parts, scale = [], 1
    for z in range(start, stop, 16):
        planes = read(slice(z, min(z + 16, stop)), y, x)[..., channel]
        parts.append(smoothed(planes))
        scale = binning(*planes.shape[1:])
    mask = foreground(np.concatenate(parts))
    if mask is None:
        return None
    deep, high, wide = (_chords(mask, axis) for axis in range(3))
    if max(deep.clipped, high.clipped, wide.clipped) > _MOST_CLIPPED:
        return None
    width = float(np.sqrt(high.length * wide.length))
    # A ball's chords are 0.72 of its diameter, which makes its volume 1.4 of their product.
    objects = np.count_nonzero(mask) / (1.4 * width**2 * deep.length)
    if width * scale < _LEAST_WIDTH or deep.length < _LEAST_DEPTH or objects < _LEAST_OBJECTS:
        return None
    step = _BLUR * width * scale / deep.length
    if step > _MOST_STEP:
        return None
    # Objects that seem long in Z are far more often blurred along it than finely sampled.
    return round(step, 1) if step > _ROUND else 1.0


def _chords(mask: Mask, axis: int) -> _Chords:
    lines = np.moveaxis(mask, axis, -1)[:, ::2]
    size = lines.shape[-1]
    padded = np.zeros((*lines.shape[:-1], size + 2), bool)
    padded[..., 1:-1] = lines
    flat = padded.ravel()
    edges = np.flatnonzero(flat[1:] != flat[:-1]) % (size + 2)
    starts, stops = edges[::2], edges[1::2]
    lengths = (stops - starts)[(starts > 0) & (stops < size)]
    if not len(lengths):
        return _Chords(0, 1)
    length = np.exp(np.average(np.log(lengths), weights=lengths))
    return _Chords(float(length), float(1 - lengths.sum() / (stops - starts).sum()))
