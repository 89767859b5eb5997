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

f32 = np.float32

_SAMPLES_ACROSS = 6  # pixels of the thinned grid along one side of a superpixel, at least
_LANES = 8  # windows are whole vectors wide
_FARTHEST = np.iinfo(np.int32).max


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
    centres = np.empty((*map(len, axes), 3 + len(planes)), f32)
    for axis, places in enumerate(np.ix_(*axes)):
        centres[..., axis] = places
    nearest = np.ix_(*((places + 0.5).astype(int) for places in axes))
    centres[..., 3:] = np.moveaxis(planes[(slice(None), *nearest)], 0, -1)
    return centres.reshape(-1, 3 + len(planes))


def _assign(
    planes: Planes, centres: Floats, reach: Floats, weights: Floats, mask: Mask | None
) -> Labels:
    labels = np.empty(planes.shape[1:], np.int32)
    from_top = np.argsort(centres[:, 1], kind="stable")
    arguments = frozen(planes), centres, from_top, reach, weights.astype(f32), labels
    in_bands(_assign_rows, planes.shape[2], 3 * labels.size, *arguments)
    if mask is not None:
        labels *= mask
    return labels


@kernel
def _assign_rows(
    start: int,
    stop: int,
    planes: Planes,
    centres: Floats,
    from_top: Ints,
    reach: Floats,
    weights: Floats,
    labels: Labels,
) -> None:
    """Row by row, so that all that a row's centres read stays in the processor's first cache."""
    depth, _, width = labels.shape
    span = min(width, -(-int(2 * reach[2] + 0.5) // _LANES) * _LANES)
    near, room = np.empty(len(centres), np.int32), np.empty((2, width), f32)
    for z in range(depth):
        count = first = past = 0
        for k in from_top:
            near[count] = k
            count += -reach[0] < z - centres[k, 0] <= reach[0]
        for y in range(start, stop):
            while past < count and centres[near[past], 1] - reach[1] < y:
                past += 1
            while first < past and centres[near[first], 1] + reach[1] < y:
                first += 1
            _assign_row(planes, z, y, centres, near[first:past], weights, span, room, labels[z, y])


@helper
def _assign_row(
    planes: Planes,
    z: int,
    y: int,
    centres: Floats,
    near: Ints,
    weights: Floats,
    span: int,
    room: Floats,
    labels: Ints,
) -> None:
    channels, width = len(planes), len(labels)
    best, rest = room[0].view(np.int32), room[1]
    for x in range(width):
        best[x], rest[x], labels[x] = _FARTHEST, 0, len(centres) + 1  # where no window reaches
    # The inner loop takes three channels. With fewer it reads the first again, to no effect.
    second, third = min(1, channels - 1), min(2, channels - 1)
    row0, row1, row2 = planes[0, z, y], planes[second, z, y], planes[third, z, y]
    gain1, gain2, across = f32(channels > 1), f32(channels > 2), weights[2]
    for k in near:
        cz, cy, cx = centres[k, 0], centres[k, 1], centres[k, 2]
        c0, c1, c2 = centres[k, 3], centres[k, 3 + second], centres[k, 3 + third]
        offset = weights[0] * (f32(z) - cz) ** 2 + weights[1] * (f32(y) - cy) ** 2
        left = np.uintp(min(max(int(cx + 1 - span / 2), 0), width - span))
        right = left + np.uintp(span)
        for c in range(3, channels):
            for x in range(left, right):
                rest[x] = f32(c > 3) * rest[x] + (planes[c, z, y, x] - centres[k, 3 + c]) ** 2
        for x in range(left, right):
            distance = offset + across * (f32(np.int32(x)) - cx) ** 2 + (row0[x] - c0) ** 2
            distance += gain1 * (row1[x] - c1) ** 2 + gain2 * (row2[x] - c2) ** 2 + rest[x]
            # Distances order as their bits do. Compared as floats they would be written by masked
            # stores, which take three times as long on AMD's processors.
            bits, least, label = f32(distance).view(np.int32), best[x], labels[x]
            best[x] = min(bits, least)
            labels[x] = np.int32(k + 1) if bits < least else label


@kernel
def _move_centres(planes: Planes, labels: Labels, centres: Floats) -> None:
    channels, depth, height, width = planes.shape
    sums = np.zeros((len(centres) + 2, 4 + channels), f32)
    for z in range(depth):
        for y in range(height):
            for x in range(width):
                k = np.uintp(labels[z, y, x])
                if k:
                    sums[k, 0] += f32(1)
                    sums[k, 1] += f32(z)
                    sums[k, 2] += f32(y)
                    sums[k, 3] += f32(x)
                    for c in range(channels):
                        sums[k, 4 + c] += planes[c, z, y, x]
    for i in range(len(centres)):
        for c in range(3 + channels):
            centres[i, c] = sums[i + 1, 1 + c] / sums[i + 1, 0]
