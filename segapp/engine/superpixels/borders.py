"""Which labels touch, along how much border, and what the image looks like there."""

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
    depth, height, width = runs.shape
    if planes is None:
        planes = np.empty((0, *runs.shape), np.float32)
    rows = frozen(planes.reshape(len(planes), depth * height, width))
    faces = np.prod(spacing) / np.array(spacing, float)
    count = int(runs.labels.max())
    pairs, sums = _trace(runs.spans, runs.labels, runs.contacts, rows, height, faces, count)
    sides = (sums[:, 2:] / sums[:, 1:2]).reshape(len(pairs), 2, len(planes))
    return Borders(pairs - 1, sums[:, 0].astype(float), sides)


@kernel
def _trace(
    spans: Ints, labels: Ints, contacts: Ints, rows: Floats, height: int, faces: Floats, count: int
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
    grouped = np.empty((found, 2), np.int32)
    for i in seams[:found]:
        a, b = contacts[i, 0], contacts[i, 1]
        if labels[a] > labels[b]:
            a, b = b, a
        grouped[ends[labels[a]], 0], grouped[ends[labels[a]], 1] = a, b
        ends[labels[a]] += 1

    channels = len(rows)
    pairs, sums = np.empty((found, 2), np.int32), np.empty((found, 2 + 2 * channels), np.float32)
    latest, size = np.zeros(count + 1, np.int32), 0
    for i in range(found):
        a, b = grouped[i, 0], grouped[i, 1]
        edge = latest[labels[b]] - 1
        if edge < 0 or pairs[edge, 0] != labels[a]:
            edge, size = size, size + 1
            latest[labels[b]] = size
            pairs[edge, 0], pairs[edge, 1] = labels[a], labels[b]
            for c in range(sums.shape[1]):
                sums[edge, c] = 0
        row_a, row_b = spans[a, ROW], spans[b, ROW]
        x_a = x_b = max(spans[a, START], spans[b, START])
        length = min(spans[a, STOP], spans[b, STOP]) - x_a
        face = faces[0 if abs(row_a - row_b) == height else 1]
        if row_a == row_b:
            x_a, x_b, length, face = x_a - (a < b), x_b - (b < a), 1, faces[2]
        sums[edge, 0] += length * face
        sums[edge, 1] += length
        for x in range(length):
            for c in range(channels):
                sums[edge, 2 + c] += rows[c, row_a, x_a + x]
                sums[edge, 2 + channels + c] += rows[c, row_b, x_b + x]
    return pairs[:size], sums[:size]
