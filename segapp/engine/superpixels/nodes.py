"""Superpixels: SLIC's clusters, made connected."""

import math
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Mask, Planes, Spacing
from segapp.core.volume import Placement
from segapp.engine.jit import helper, kernel
from segapp.engine.pixels.runs import Runs, encode
from segapp.engine.superpixels.slic import cluster_pixels

_SMALLEST_SHARE = 0.25  # of a superpixel's usual size


@dataclass(frozen=True, eq=False)
class Superpixels:
    """Connected groups of pixels. Row i of each array is node i of the graph, and has id i + 1."""

    runs: Runs
    areas: Floats
    """Pixel counts."""
    centroids: Floats
    """(z, y, x), in pixels."""
    means: Floats
    """Mean features."""

    def __len__(self) -> int:
        return len(self.areas)

    def paint(self, node_labels: Ints) -> Labels:
        """The image in which each superpixel shows its entry of `node_labels`."""
        return self.runs.relabelled(np.append(0, node_labels)).paint()


def find_superpixels(
    planes: Planes,
    smoothed: Planes,
    spacing: Spacing,
    n_segments: int,
    compactness: float,
    mask: Mask | None = None,
    iterations: int = 6,
    placement: Placement | None = None,
) -> Superpixels:
    """Cluster the `smoothed` planes by SLIC within `mask`, and describe the result on `planes`.

    A fragment joins the neighbour closest to it in colour, so a small object is not lost to the
    background that happens to lie above it.
    """
    clusters = cluster_pixels(
        smoothed, spacing, n_segments, compactness, mask, iterations, placement
    )
    pieces, count = encode(clusters).pieces()
    sums = pieces.sums(planes, count)
    smallest = (
        _SMALLEST_SHARE * math.prod(placement.whole if placement else clusters.shape) / n_segments
    )
    owners, sums = _absorb_fragments(pieces.labels, pieces.contacts, sums, smallest)
    return _from_sums(pieces.relabelled(owners), sums)


def describe(runs: Runs, count: int, planes: Planes) -> Superpixels:
    """Treat labels 1..count, all of which occur, as superpixels."""
    return _from_sums(runs, runs.sums(planes, count))


def _from_sums(runs: Runs, sums: Floats) -> Superpixels:
    areas = sums[1:, :1]
    return Superpixels(runs, areas[:, 0].copy(), sums[1:, 1:4] / areas, sums[1:, 4:] / areas)


@kernel
def _absorb_fragments(
    pieces: Ints, contacts: Ints, sums: Floats, smallest: float
) -> tuple[Ints, Floats]:
    """Return each piece's superpixel and the superpixels' sums, with 0 left as it is."""
    size = len(sums)
    owner, nearest = np.empty(size, np.int32), np.empty(size, np.int32)
    gap, small = np.empty(size), np.empty(size, np.bool_)
    means = np.empty((size, sums.shape[1] - 4), np.float32)
    for piece in range(size):
        owner[piece], small[piece] = piece, sums[piece, 0] < smallest
    seams, count = np.empty(contacts.shape, np.int32), 0
    for i in range(len(contacts)):
        a, b = pieces[contacts[i, 0]], pieces[contacts[i, 1]]
        seams[count, 0], seams[count, 1] = a, b
        count += (a != b) & (a > 0) & (b > 0) & (small[a] | small[b])

    while count:
        for piece in range(size):
            gap[piece] = np.inf
            if owner[piece] == piece:
                for c in range(means.shape[1]):
                    means[piece, c] = sums[piece, 4 + c] / sums[piece, 0]
        for i in range(count):
            a, b = seams[i, 0], seams[i, 1]
            distance = 0.0
            for c in range(means.shape[1]):
                distance += (means[a, c] - means[b, c]) ** 2
            if distance < gap[a]:
                gap[a], nearest[a] = distance, b
            if distance < gap[b]:
                gap[b], nearest[b] = distance, a
        for piece in range(size):
            if gap[piece] < np.inf and small[piece]:
                host = _owner_of(owner, nearest[piece])
                if host != piece:
                    owner[piece] = host
                    for c in range(sums.shape[1]):
                        sums[host, c] += sums[piece, c]
                    small[host] = sums[host, 0] < smallest
        before, count = count, 0
        for i in range(before):
            a, b = _owner_of(owner, seams[i, 0]), _owner_of(owner, seams[i, 1])
            seams[count, 0], seams[count, 1] = a, b
            count += (a != b) & (small[a] | small[b])

    ids, kept = np.empty(size, np.int32), np.empty(sums.shape)
    for piece in range(size):
        if owner[piece] == piece:
            ids[piece] = count
            for c in range(sums.shape[1]):
                kept[count, c] = sums[piece, c]
            count += 1
    for piece in range(size):
        ids[piece] = ids[_owner_of(owner, piece)]
    return ids, kept[:count]


@helper
def _owner_of(owner: Ints, piece: int) -> int:
    while owner[piece] != piece:
        owner[piece] = owner[owner[piece]]
        piece = owner[piece]
    return piece
