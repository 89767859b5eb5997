"""Grow extremely randomised trees: Geurts, Ernst and Wehenkel, Machine Learning 63(1), 2006."""

import numpy as np

from segapp.core.arrays import Array, Floats, Ints, frozen
from segapp.core.model import Forest
from segapp.engine.jit import helper, kernel

_TREES = 24
_DEEPEST = 24


def grow_forest(features: Floats, targets: Array, seed: int) -> Forest:
    """`features` have a column per example. Votes are for the distinct targets, in order."""
    ids, classes = np.unique(targets, return_inverse=True)
    columns = frozen(np.ascontiguousarray(features, np.float32))
    rng, tries = np.random.default_rng(seed), int(np.sqrt(len(features))) + 1
    seeds = rng.integers(2**31, size=_TREES).tolist()
    trees = [_grow(columns, classes, len(ids), tries, own) for own in seeds]
    children, tested, thresholds, votes = zip(*trees, strict=True)
    roots = np.cumsum([0, *map(len, tested[:-1])], dtype=np.int32)
    joined = [own + root * (own > 0) for own, root in zip(children, roots, strict=True)]
    return Forest(roots, *map(np.concatenate, (joined, tested, thresholds, votes)))


@kernel
def _grow(
    features: Floats, classes: Ints, count: int, tries: int, seed: int
) -> tuple[Ints, Ints, Floats, Floats]:
    """One tree, breadth first. Each node takes the purest of a few splits drawn at random."""
    size = len(classes)
    children, tested = np.zeros((2 * size, 2), np.int32), np.zeros(2 * size, np.int32)
    thresholds, votes = np.zeros(2 * size, np.float32), np.zeros((2 * size, count), np.float32)
    spans, depths = np.zeros((2 * size, 2), np.int32), np.zeros(2 * size, np.int32)
    order, values = np.empty(size, np.uint32), np.empty(size, np.float32)
    totals, above = np.zeros(count, np.int32), np.zeros(count, np.int32)
    for i in range(size):
        order[i] = i
    spans[0, 1] = size
    node, grown, state = 0, 1, np.int64(seed)
    while node < grown:
        start, stop = spans[node, 0], spans[node, 1]
        members = order[start:stop]
        totals[:] = 0
        for member in members:
            totals[classes[member]] += 1
        for c in range(count):
            votes[node, c] = totals[c] / len(members)
        is_mixed, best = totals[classes[members[0]]] < len(members), 0.0
        for _ in range(tries * (is_mixed & (depths[node] < _DEEPEST))):
            state, chance = _draw(state)
            feature = int(chance * len(features))
            row, low, high = features[feature], np.float32(np.inf), np.float32(-np.inf)
            for i in range(len(members)):
                values[i] = row[members[i]]
                low, high = min(low, values[i]), max(high, values[i])
            state, chance = _draw(state)
            threshold = np.float32(low + chance * (high - low))
            above[:] = 0
            for i in range(len(members)):
                above[classes[members[i]]] += values[i] > threshold
            purity = _purity(above, totals)
            if purity > best:
                best = purity
                tested[node], thresholds[node] = feature, threshold
        if best > 0:
            middle = start + _partition(members, features[tested[node]], thresholds[node])
            spans[grown, 0], spans[grown, 1] = start, middle
            spans[grown + 1, 0], spans[grown + 1, 1] = middle, stop
            for side in range(2):
                children[node, side], depths[grown + side] = grown + side, depths[node] + 1
            grown += 2
        node += 1
    return children[:grown], tested[:grown], thresholds[:grown], votes[:grown]


@helper
def _draw(state: np.int64) -> tuple[np.int64, float]:
    """POSIX's drand48: the same on any machine and thread."""
    state = (state * 0x5DEECE66D + 11) & (2**48 - 1)
    return state, float(state / 2**48)


@helper
def _purity(above: Ints, totals: Ints) -> float:
    """What Gini's criterion maximises, or 0 if one side is empty."""
    upper = lower = upper_squares = lower_squares = 0.0
    for c in range(len(totals)):
        a, b = float(above[c]), float(totals[c] - above[c])
        upper, upper_squares = upper + a, upper_squares + a * a
        lower, lower_squares = lower + b, lower_squares + b * b
    return upper_squares / upper + lower_squares / lower if upper and lower else 0.0


@helper
def _partition(members: Ints, values: Floats, threshold: float) -> int:
    """Move those at or below the threshold to the front, and count them."""
    count = 0
    for i in range(len(members)):
        members[i], members[count] = members[count], members[i]
        count += values[members[count]] <= threshold
    return count
