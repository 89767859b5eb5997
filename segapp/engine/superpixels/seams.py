"""Move the borders between touching objects off the superpixels' grid, into the valley between."""

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Spacing, frozen
from segapp.engine.jit import helper, kernel
from segapp.engine.pixels.resample import finest_step
from segapp.engine.pixels.runs import ROW, START, Runs, encode
from segapp.engine.threads import in_bands

f32 = np.float32

_ROUNDS = 3


def refine_seams(runs: Runs, signal: Floats, spacing: Spacing, radius: float) -> Runs:
    """As `vote_on_seams`, for labels that must each stay in one piece."""
    labels = vote_on_seams(runs, signal, spacing, radius, _ROUNDS)
    return runs if labels is None else without_fragments(encode(labels))


def vote_on_seams(
    runs: Runs, signal: Floats, spacing: Spacing, radius: float, rounds: int
) -> Labels | None:
    """Pixels near a seam take the label that most around them have, bright ones counting more.

    That straightens a seam and draws it to the darkest line. Outer rims do not move. Without any
    seam the answer is None.
    """
    first, second = runs.labels[runs.contacts.T]
    seams = runs.spans[runs.contacts[(first != second) & (first > 0) & (second > 0)]]
    if not len(seams):
        return None
    places = np.column_stack(
        [*np.divmod(seams[:, 1, ROW], runs.shape[1]), seams[:, :, START].max(1)]
    )
    most = 8 if runs.shape[0] == 1 else 3  # the work grows with its third power
    radius = min(radius, most * finest_step(spacing))
    reach = np.round(radius / np.array(spacing)).astype(np.int64)
    labels = runs.paint()
    spare = (runs.sizes(0) // 3).astype(np.int64)  # no object may be worn away
    near = _pixels_near(labels, places.astype(np.int64), reach)
    chosen, work = np.empty(len(near), np.int32), len(near) * int(np.prod(reach + 1))
    for _ in range(rounds):
        in_bands(_vote, len(near), work, labels, frozen(signal), near, reach, chosen)
        _adopt(labels, near, chosen, spare)
    return labels


def without_fragments(runs: Runs) -> Runs:
    """Keep each label's largest piece: a border that moves may nip off a fragment."""
    pieces, count = runs.pieces()
    owners, order = np.zeros(count + 1, np.int32), np.argsort(pieces.sizes(count), kind="stable")
    owners[pieces.labels] = runs.labels
    largest = np.zeros(runs.labels.max() + 1, int)
    largest[owners[order]] = order
    return pieces.relabelled(owners * (largest[owners] == np.arange(count + 1)))


@kernel
def _pixels_near(labels: Labels, places: Ints, reach: Ints) -> Ints:
    _, height, width = labels.shape
    is_listed, count = np.zeros(labels.shape, np.bool_), 0
    near = np.empty((min(labels.size, len(places) * (reach[1] + 3) * (reach[2] + 3)), 3), np.int32)
    for i in range(len(places)):
        z, y, x = places[i, 0], places[i, 1], places[i, 2]
        for v in _around(y, reach[1] // 2 + 1, height):
            for u in _around(x, reach[2] // 2 + 1, width):
                if labels[z, v, u] and not is_listed[z, v, u]:
                    is_listed[z, v, u] = True
                    near[count, 0], near[count, 1], near[count, 2] = z, v, u
                    count += 1
    return near[:count]


@kernel
def _vote(
    start: int, stop: int, labels: Labels, signal: Floats, near: Ints, reach: Ints, chosen: Ints
) -> None:
    for i in range(start, stop):
        chosen[i] = _winner(labels, signal, near[i, 0], near[i, 1], near[i, 2], reach)


@kernel
def _adopt(labels: Labels, near: Ints, chosen: Ints, spare: Ints) -> None:
    for i in range(len(near)):
        z, y, x = near[i, 0], near[i, 1], near[i, 2]
        if chosen[i] != labels[z, y, x] and spare[labels[z, y, x]] > 0:
            spare[labels[z, y, x]] -= 1
            labels[z, y, x] = chosen[i]


@helper
def _winner(labels: Labels, signal: Floats, z: int, y: int, x: int, reach: Ints) -> int:
    """The pixel's own label, or the first other one nearby if that has more votes."""
    own, rival, level = labels[z, y, x], np.int32(-1), signal[z, y, x]
    gain, balance = f32(4) / (abs(level) + f32(5)), f32(0)
    left, right = np.uintp(max(x - reach[2], 0)), np.uintp(min(x + reach[2] + 1, labels.shape[2]))
    for w in _around(z, reach[0], labels.shape[0]):
        for v in _around(y, reach[1], labels.shape[1]):
            for u in range(left, right if rival < 0 else left):
                if rival < 0 and labels[w, v, u] and labels[w, v, u] != own:
                    rival = labels[w, v, u]
            for u in range(left, right):
                weight = min(max(f32(1) + gain * (signal[w, v, u] - level), f32(0.1)), f32(3))
                balance += weight * (f32(labels[w, v, u] == rival) - f32(labels[w, v, u] == own))
    return int(rival if balance > 0 else own)


@helper
def _around(centre: int, reach: int, size: int) -> range:
    return range(max(centre - reach, 0), min(centre + reach + 1, size))
