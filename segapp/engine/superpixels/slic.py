"""SLIC's clustering of pixels by colour and position.

Achanta et al., "SLIC superpixels compared to state-of-the-art superpixel methods", IEEE TPAMI
34(11), 2012. The centres are fitted on a thinned grid of pixels, which places them as well and
costs a fraction; only the last assignment visits every pixel.
"""

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Mask, Planes, Spacing, frozen
from segapp.core.progress import checkpoint
from segapp.core.volume import Placement
from segapp.engine.jit import helper, kernel
from segapp.engine.threads import in_bands

_SAMPLES_ACROSS = 6  # pixels of the thinned grid along one side of a superpixel, at least
_LANES = 8  # windows are whole vectors wide
_BLOCK_ROWS = 64


def cluster_pixels(
    planes: Planes,
    spacing: Spacing,
    n_segments: int,
    compactness: float,
    mask: Mask | None = None,
    iterations: int = 6,
    placement: Placement | None = None,
) -> Labels:
    """Give each pixel the id of its nearest centre, or 0 outside `mask`. Ids may be in pieces.

    The distance is (colour / compactness)² + (position / superpixel size)², as in scikit-image.
    For a part of an image, `n_segments` is the whole's, so that all parts share one grid of seeds.
    """
    corner, shape = map(np.array, placement or ((0, 0, 0), planes.shape[1:]))
    counts, size = _grid(shape, np.array(spacing), n_segments)
    cell = shape / counts
    weights = (compactness * np.array(spacing) / size) ** 2

    stride = np.maximum(cell // _SAMPLES_ACROSS, 1).astype(int)
    first = (stride // 2 - corner) % stride % planes.shape[1:]
    thinned = tuple(slice(start, None, step) for start, step in zip(first, stride, strict=True))
    sample = np.ascontiguousarray(planes[:, *thinned])
    sample_mask = None if mask is None else mask[thinned]
    thinned_shape, offset = (shape - stride // 2 - 1) // stride + 1, (corner + first) // stride
    centres = _seeds(sample, thinned_shape / counts, offset)
    for _ in range(iterations):
        checkpoint()
        labels = _assign(sample, centres, cell / stride, weights * stride**2, sample_mask)
        _move_centres(frozen(sample), labels, centres)
    centres[:, :3] = centres[:, :3] * stride + first
    return _assign(planes, centres, cell, weights, mask)


def _grid(shape: Ints, spacing: Floats, n_segments: int) -> tuple[Ints, float]:
    """How many seeds go along each axis, and how far apart they are."""
    counts, extent = np.ones(3, int), shape * spacing
    remaining, size = float(n_segments), 1.0
    free = sorted((axis for axis in range(3) if shape[axis] > 1), key=lambda axis: shape[axis])
    for done, axis in enumerate(free):
        size = float((extent[free[done:]].prod() / remaining) ** (1 / (len(free) - done)))
        counts[axis] = np.clip(round(extent[axis] / size), 1, shape[axis])
        remaining = max(remaining / counts[axis], 1.0)
    return counts, size


def _seeds(planes: Planes, cell: Floats, offset: Ints) -> Floats:
    """One row per centre: z, y, x, then its colour. A centre that lost all its pixels is NaN."""
    axes = []
    for step, start, size in zip(cell, offset, planes.shape[1:], strict=True):
        cells = np.arange(start // step, np.ceil((start + size) / step - 1e-6))
        axes.append(((cells + 0.5) * step - 0.5 - start).clip(0, size - 1))
    centres = np.empty((*map(len, axes), 3 + len(planes)), np.float32)
    for axis, places in enumerate(np.ix_(*axes)):
        centres[..., axis] = places
    nearest = np.ix_(*((places + 0.5).astype(int) for places in axes))
    centres[..., 3:] = np.moveaxis(planes[(slice(None), *nearest)], 0, -1)
    return centres.reshape(-1, 3 + len(planes))


def _assign(
    planes: Planes, centres: Floats, reach: Floats, weights: Floats, mask: Mask | None
) -> Labels:
    labels = np.empty(planes.shape[1:], np.int32)
    blocks = -(-planes.shape[2] // _BLOCK_ROWS)
    arguments = frozen(planes), centres, reach, weights.astype(np.float32), labels
    in_bands(_assign_blocks, blocks, 3 * labels.size, *arguments)
    if mask is not None:
        labels *= mask
    return labels


@kernel
def _assign_blocks(
    start: int,
    stop: int,
    planes: Planes,
    centres: Floats,
    reach: Floats,
    weights: Floats,
    labels: Labels,
) -> None:
    channels, depth, height, width = planes.shape
    top, bottom = start * _BLOCK_ROWS, min(stop * _BLOCK_ROWS, height)
    span = min(width, -(-int(2 * reach[2] + 0.5) // _LANES) * _LANES)
    best = np.full((depth, bottom - top, width), np.float32(np.inf))
    labels[:, top:bottom] = len(centres) + 1  # stays where no window reaches
    across, partial = np.empty(span, np.float32), np.empty(span, np.float32)
    # The inner loop takes three channels. With fewer it reads the first again, to no effect.
    second, third = min(1, channels - 1), min(2, channels - 1)
    gain1, gain2 = np.float32(channels > 1), np.float32(channels > 2)
    for k in range(len(centres)):
        cz, cy, cx = centres[k, 0], centres[k, 1], centres[k, 2]
        if not top - reach[1] <= cy < bottom + reach[1]:
            continue
        left = np.uintp(min(max(int(cx + 1 - span / 2), 0), width - span))
        for i in range(span):
            across[i] = weights[2] * (np.float32(left + i) - cx) ** 2
        c0, c1, c2 = centres[k, 3], centres[k, 3 + second], centres[k, 3 + third]
        for z in _window(cz, reach[0], 0, depth):
            for y in _window(cy, reach[1], top, bottom):
                offset = weights[0] * (np.float32(z) - cz) ** 2
                offset += weights[1] * (np.float32(y) - cy) ** 2
                base = across
                for c in range(3, channels):
                    for i in range(span):
                        x = left + np.uintp(i)
                        partial[i] = base[i] + (planes[c, z, y, x] - centres[k, 3 + c]) ** 2
                    base = partial
                for i in range(span):
                    x = left + np.uintp(i)
                    distance = base[i] + offset + (planes[0, z, y, x] - c0) ** 2
                    distance += gain1 * (planes[second, z, y, x] - c1) ** 2
                    distance += gain2 * (planes[third, z, y, x] - c2) ** 2
                    if distance < best[z, y - top, x]:
                        best[z, y - top, x] = distance
                        labels[z, y, x] = k + 1


@helper
def _window(centre: float, reach: float, start: int, stop: int) -> range:
    return range(max(int(centre - reach + 1), start), min(int(centre + reach + 1), stop))


@kernel
def _move_centres(planes: Planes, labels: Labels, centres: Floats) -> None:
    channels, depth, height, width = planes.shape
    sums = np.zeros((len(centres) + 2, 4 + channels), np.float32)
    for z in range(depth):
        for y in range(height):
            for x in range(width):
                k = np.uintp(labels[z, y, x])
                if k:
                    sums[k, 0] += np.float32(1)
                    sums[k, 1] += np.float32(z)
                    sums[k, 2] += np.float32(y)
                    sums[k, 3] += np.float32(x)
                    for c in range(channels):
                        sums[k, 4 + c] += planes[c, z, y, x]
    for i in range(len(centres)):
        for c in range(3 + channels):
            centres[i, c] = sums[i + 1, 1 + c] / sums[i + 1, 0]
