"""Move the borders between touching objects off the superpixels' grid, into the valley between."""

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Spacing, frozen
from segapp.engine.jit import helper, kernel
from segapp.engine.runs import ROW, START, Runs, encode

_ROUNDS = 3


def refine_seams(runs: Runs, signal: Floats, spacing: Spacing, radius: float) -> Runs:
    """Pixels near a seam take the label that most around them have, bright ones counting more.

    That straightens a seam and draws it to the darkest line. Outer rims do not move.
    """
    first, second = runs.labels[runs.contacts.T]
    seams = runs.spans[runs.contacts[(first != second) & (first > 0) & (second > 0)]]
    if not len(seams):
        return runs
    places = np.column_stack(
        [*np.divmod(seams[:, 1, ROW], runs.shape[1]), seams[:, :, START].max(1)]
    )
    radius = min(radius, 8 if runs.shape[0] == 1 else 3)  # the work grows with its third power
    reach = np.round(radius / np.array(spacing)).astype(np.int64)
    labels = runs.paint()
    spare = (runs.sizes(0) // 3).astype(np.int64)  # no object may be worn away
    _vote(labels, frozen(signal), places.astype(np.int64), reach, spare)

    # A seam that moves may nip off a crumb, which then belongs to nothing.
    refined = encode(labels)
    pieces, count = refined.pieces()
    owners, order = np.zeros(count + 1, np.int32), np.argsort(pieces.sizes(count), kind="stable")
    owners[pieces.labels] = refined.labels
    largest = np.zeros(runs.labels.max() + 1, int)
    largest[owners[order]] = order
    return pieces.relabelled(owners * (largest[owners] == np.arange(count + 1)))


@kernel
def _vote(labels: Labels, signal: Floats, places: Ints, reach: Ints, spare: Ints) -> None:
    _, height, width = labels.shape
    is_listed = np.zeros(labels.shape, np.bool_)
    near = [(places[0, 0], places[0, 1], places[0, 2])]
    for i in range(len(places)):
        z, y, x = places[i, 0], places[i, 1], places[i, 2]
        for v in _around(y, reach[1] // 2 + 1, height):
            for u in _around(x, reach[2] // 2 + 1, width):
                if labels[z, v, u] and not is_listed[z, v, u]:
                    is_listed[z, v, u] = True
                    near.append((z, v, u))
    chosen = np.empty(len(near), np.int32)
    for _ in range(_ROUNDS):
        for i, (z, y, x) in enumerate(near):
            chosen[i] = _winner(labels, signal, z, y, x, reach)
        for i, (z, y, x) in enumerate(near):
            if chosen[i] != labels[z, y, x] and spare[labels[z, y, x]] > 0:
                spare[labels[z, y, x]] -= 1
                labels[z, y, x] = chosen[i]


@helper
def _winner(labels: Labels, signal: Floats, z: int, y: int, x: int, reach: Ints) -> int:
    """The pixel's own label, or the first other one nearby if that has more votes."""
    own, rival, balance = labels[z, y, x], 0, 0.0
    gain = 4 / (abs(signal[z, y, x]) + 5)
    for w in _around(z, reach[0], labels.shape[0]):
        for v in _around(y, reach[1], labels.shape[1]):
            for u in _around(x, reach[2], labels.shape[2]):
                other = labels[w, v, u]
                if other:
                    rival = other if not rival and other != own else rival
                    weight = min(max(1 + gain * (signal[w, v, u] - signal[z, y, x]), 0.1), 3.0)
                    balance += weight * (int(other == rival) - int(other == own))
    return int(rival if balance > 0 else own)


@helper
def _around(centre: int, reach: int, size: int) -> range:
    return range(max(centre - reach, 0), min(centre + reach + 1, size))
