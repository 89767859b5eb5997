"""Which labels touch, along how much border, and what the image looks like there."""

import math
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Planes, Spacing, frozen
from segapp.engine.jit import kernel
from segapp.engine.pixels.runs import ROW, START, STOP, Runs


@dataclass(frozen=True, eq=False)
class Borders:
    pairs: Ints
    """Nodes (label - 1) that share a face, the lower one first."""
    lengths: Floats
    """Length of each border (area, in 3D), in the units of the spacing."""
    sides: Floats
    """Mean features of the pixels that line each border, with axes (border, side, channel)."""


def find_borders(runs: Runs, planes: Planes | None = None, spacing: Spacing = (1, 1, 1)) -> Borders:
    """Find the borders between labels other than 0."""
    if planes is None:
        planes = np.empty((0, *runs.shape), np.float32)
    pixels = frozen(planes.reshape(len(planes), math.prod(runs.shape)))
    faces = np.prod(spacing) / np.array(spacing, float)
    count = int(runs.labels.max())
    pairs, sums = _trace(runs.spans, runs.labels, runs.contacts, pixels, runs.shape, faces, count)
    sides = (sums[:, 2:] / sums[:, 1:2]).reshape(len(pairs), 2, len(planes))
    return Borders(pairs - 1, sums[:, 0].astype(float), sides)


@kernel
def _trace(
    spans: Ints,
    labels: Ints,
    contacts: Ints,
    pixels: Floats,
    shape: tuple[int, int, int],
    faces: Floats,
    count: int,
) -> tuple[Ints, Floats]:
    """Return the pairs of labels, and for each its length, its pixel count and its sides' sums."""
    # Sorting the contacts by their lower label lets one small table find each pair's row.
    ends = np.zeros(count + 2, np.int64)
    seams, found = np.empty(len(contacts), np.int32), 0
    for i in range(len(contacts)):
        a, b = labels[contacts[i, 0]], labels[contacts[i, 1]]
        seams[found] = i
        is_seam = (a != b) & (min(a, b) > 0)
        found += is_seam
        ends[min(a, b) + 1] += is_seam
    for label in range(count + 1):
        ends[label + 1] += ends[label]
    grouped = np.empty((found, 3), np.int32)
    for seam in range(found):
        a, b = labels[contacts[seams[seam], 0]], labels[contacts[seams[seam], 1]]
        place = np.uintp(ends[min(a, b)])
        grouped[place, 0], grouped[place, 1], grouped[place, 2] = min(a, b), max(a, b), seam
        ends[min(a, b)] += 1
    pairs, edges = np.empty((found, 2), np.int32), np.empty(found, np.int32)
    latest, size = np.zeros(count + 1, np.int32), 0
    for i in range(found):
        lower, higher = grouped[i, 0], grouped[i, 1]
        edge = latest[higher] - 1
        if edge < 0 or pairs[edge, 0] != lower:
            edge, size = size, size + 1
            latest[higher] = size
            pairs[edge, 0], pairs[edge, 1] = lower, higher
        edges[grouped[i, 2]] = edge

    # The pixels are read in raster order, which the processor's cache can follow.
    channels, (_, height, width) = np.uintp(len(pixels)), shape
    sums = np.zeros((size, 2 + 2 * len(pixels)), np.float32)
    for seam in range(found):
        a, b = np.uintp(contacts[seams[seam], 0]), np.uintp(contacts[seams[seam], 1])
        row_a, row_b, edge = spans[a, ROW], spans[b, ROW], edges[seam]
        is_beside, is_turned = row_a == row_b, np.uintp(labels[a] > labels[b])
        x = max(spans[a, START], spans[b, START])
        length = min(spans[a, STOP], spans[b, STOP]) - x + is_beside
        totals = np.uintp(edge)
        sums[totals, 0] += length * faces[2 if is_beside else int(row_b - row_a != height)]
        sums[totals, 1] += length
        side_a = np.uintp(2) + channels * is_turned
        side_b = np.uintp(2) + channels - channels * is_turned
        here = np.uintp(row_a) * np.uintp(width) + np.uintp(x - is_beside)
        there = np.uintp(row_b) * np.uintp(width) + np.uintp(x)
        for c in range(channels):
            total_a, total_b = pixels[c, here], pixels[c, there]  # most seams are one pixel long
            for u in range(np.uintp(1), np.uintp(length)):
                total_a += pixels[c, here + u]
                total_b += pixels[c, there + u]
            sums[totals, side_a + c] += total_a
            sums[totals, side_b + c] += total_b
    return pairs[:size], sums
