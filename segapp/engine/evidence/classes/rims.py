"""Move the borders between classes off the superpixels' grid, to the pixel."""

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Planes, frozen
from segapp.engine.jit import helper, kernel
from segapp.engine.pixels.runs import ROW, START, STOP, Runs, encode
from segapp.engine.spectral.classes import border_shares, look_nearby
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels
from segapp.engine.threads import in_bands

# Fitted on drawn phases and particles, and on half of the alloy and blood images.
_WINDOW = 2  # pixels to each side, that vote
_LOOK_WEIGHT = 4.0  # of a pixel that looks just like its class, against a vote of 1
_ROUNDS, _REACH = 2, 2
_NOISE = 4.0  # variances; at that squared contrast a look counts half


def refine_rims(classes: Ints, superpixels: Superpixels, borders: Borders, planes: Planes) -> Runs:
    """Pixels of a superpixel on a border choose between its class and the one that it touches most.

    A pixel's look counts as far as those two differ by more than their noise, and the pixels around
    it vote. So a clear border lies halfway up its step, and one between textures is only smoothed.
    """
    runs = superpixels.runs
    rivals, leanings = _rivalries(classes, superpixels, borders, _variances(superpixels, planes))
    contested = np.flatnonzero(np.append(0, rivals)[runs.labels])
    spans, nodes = runs.spans[contested], runs.labels[contested] - 1
    sides = np.column_stack([classes, rivals]).astype(np.int32)
    rows = frozen(planes.reshape(len(planes), -1, planes.shape[-1]))
    labels = superpixels.paint(classes)
    for _ in range(_ROUNDS):
        before = labels.copy()
        in_bands(
            _sway, len(nodes), labels.size, spans, nodes, sides, leanings, rows, before, labels
        )
    return encode(labels)


def _rivalries(
    classes: Ints, superpixels: Superpixels, borders: Borders, variances: Floats
) -> tuple[Ints, Floats]:
    """Each node's rival class or 0, and the linear function of a pixel that favours its own."""
    size, means = len(classes), superpixels.means
    shares = border_shares(size, borders)
    features = np.column_stack([means, variances]).astype(np.float32)
    own, other = np.zeros((2, *features.shape), np.float32)
    rivals, most = np.zeros(size, np.int32), np.zeros(size)
    for label in np.unique(classes):
        is_member = classes == label
        contact = shares @ is_member.astype(np.float32)
        looks = look_nearby(features, is_member * superpixels.areas, contact, shares, _REACH)
        is_rival = ~is_member & (contact > most)
        rivals[is_rival], most[is_rival] = label, contact[is_rival]
        for side, nodes in (own, np.flatnonzero(is_member)), (other, np.flatnonzero(is_rival)):
            side[nodes] = looks.take(nodes, axis=0)
    step, middle = (own - other)[:, :-1], (own + other) / 2
    spread = np.einsum("ij,ij->i", step, step) + _NOISE * middle[:, -1] + 1e-3
    slopes = step * (2 * _LOOK_WEIGHT / spread)[:, None]
    offsets = -np.einsum("ij,ij->i", slopes, middle[:, :-1])
    return rivals, np.column_stack([slopes, offsets]).astype(np.float32)


def _variances(superpixels: Superpixels, planes: Planes) -> Floats:
    """Within each superpixel, summed over the channels."""
    squares = np.einsum("c...,c...->...", planes, planes)[None]
    mean_squares = superpixels.runs.sums(squares, len(superpixels))[1:, 4] / superpixels.areas
    variances: Floats = np.maximum(mean_squares - (superpixels.means**2).sum(1), 0)
    return variances


@kernel
def _sway(
    start: int,
    stop: int,
    spans: Ints,
    nodes: Ints,
    sides: Ints,
    leanings: Floats,
    rows: Floats,
    before: Labels,
    after: Labels,
) -> None:
    channels = len(rows)
    for run in range(start, stop):
        row, node = spans[run, ROW], nodes[run]
        z, y = divmod(row, before.shape[1])
        own, rival = sides[node, 0], sides[node, 1]
        for x in range(spans[run, START], spans[run, STOP]):
            leaning = leanings[node, channels]
            for c in range(channels):
                leaning += leanings[node, c] * rows[c, row, x]
            if leaning < 1:  # or else no vote could outweigh it
                friends, foes = _count_around(before, z, y, x, own, rival)
                is_won = foes > 0 and foes - friends > leaning * (foes + friends)
                after[z, y, x] = rival if is_won else own


@helper
def _count_around(labels: Labels, z: int, y: int, x: int, own: int, rival: int) -> tuple[int, int]:
    friends = foes = 0
    left, right = np.uintp(max(x - _WINDOW, 0)), np.uintp(min(x + _WINDOW + 1, labels.shape[2]))
    for v in range(np.uintp(max(y - _WINDOW, 0)), np.uintp(min(y + _WINDOW + 1, labels.shape[1]))):
        for u in range(left, right):
            friends += labels[z, v, u] == own
            foes += labels[z, v, u] == rival
    return friends, foes
