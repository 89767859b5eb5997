"""Moments and outlines of a block's labels, in a form that adds up over the blocks of a frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Spacing
from segapp.core.boxes import Box, Shape
from segapp.engine.measure.perimeter import find_perimeters
from segapp.engine.pixels.runs import Runs
from segapp.engine.superpixels.borders import find_borders


@dataclass(frozen=True, eq=False)
class Shapes:
    """Each array but `pairs` has a row for each label. Places are (z, y, x) in pixels."""

    sizes: Floats
    centroids: Floats
    covariances: Floats
    perimeters: Floats
    pairs: Ints
    """The ids of labels that touch."""


def tally_shapes(
    runs: Runs, around: Runs, labels: Labels, core: Box, corner: Shape, ids: Ints, steps: Spacing
) -> Shapes:
    """Labels 1..N stand for `ids[1:]`.

    `labels` and their runs `around` reach past the block, which is their `core` and has `runs`. It
    lies at `corner` in the image.
    """
    count = len(ids) - 1
    sizes = runs.sizes(count)[1:]
    centroids, covariances = _moments(runs, sizes)
    perimeters: Floats = np.zeros(count)
    if len(labels) == 1:
        perimeters = find_perimeters(labels[0], core, count, *steps[1:])
    pairs = ids[find_borders(around).pairs + 1]
    return Shapes(sizes, centroids + corner, covariances, perimeters, pairs)


def _moments(runs: Runs, sizes: Floats) -> tuple[Floats, Floats]:
    row, start, stop = runs.spans[runs.labels > 0].T
    rows, lengths = runs.labels[runs.labels > 0] - 1, (stop - start).astype(float)
    places = np.array([*np.divmod(row, runs.shape[1]), (start + stop - 1) / 2])
    axes = range(3) if runs.shape[0] > 1 else range(1, 3)

    def mean(values: Floats) -> Floats:
        return np.bincount(rows, lengths * values, len(sizes)) / np.maximum(sizes, 1)

    centroids, covariances = np.zeros((len(sizes), 3)), np.zeros((len(sizes), 3, 3))
    for i in axes:
        centroids[:, i] = mean(places[i])
        places[i] -= centroids[rows, i]
        for j in range(axes.start, i + 1):
            covariances[:, i, j] = covariances[:, j, i] = mean(places[i] * places[j])
    covariances[:, 2, 2] += mean((lengths**2 - 1) / 12)  # the spread within each run
    return centroids, covariances


def merge_shapes(parts: Sequence[Shapes], rows: Ints, count: int) -> Shapes:
    """`rows` gives the row in the result of each row of the parts, end to end."""
    sizes = np.concatenate([part.sizes for part in parts])
    totals = _added(sizes, rows, count)
    shares = sizes / np.maximum(totals, 1)[rows]
    places = np.concatenate([part.centroids for part in parts])
    centroids = _added(shares[:, None] * places, rows, count)
    offsets = places - centroids[rows]
    spreads = np.concatenate([part.covariances for part in parts])
    spreads += offsets[:, :, None] * offsets[:, None]
    spreads *= shares[:, None, None]
    perimeters = _added(np.concatenate([part.perimeters for part in parts]), rows, count)
    pairs = np.unique(np.concatenate([part.pairs for part in parts]), axis=0)
    return Shapes(totals, centroids, _added(spreads, rows, count), perimeters, pairs)


def _added(values: Floats, rows: Ints, count: int) -> Floats:
    totals = np.zeros((count, *values.shape[1:]))
    np.add.at(totals, rows, values)
    return totals
