"""Apply decision trees that are kept as plain arrays."""

from typing import Any

import numpy as np

from segapp.core.arrays import Floats, Ints, frozen
from segapp.core.model import Forest
from segapp.engine.jit import kernel
from segapp.engine.threads import in_bands

_CHUNK = 1024


def vote(forest: Forest, features: Floats) -> Floats:
    """Each class's share of the votes, per point. `features` has a column per point."""
    count = features.shape[1]
    votes = np.zeros((count, forest.votes.shape[1]), np.float32)
    arrays: list[Any] = [frozen(array) for array in vars(forest).values()]

    def run(start: int, stop: int) -> None:
        for first in range(start * _CHUNK, stop * _CHUNK, _CHUNK):
            part = slice(first, first + _CHUNK)
            _descend(frozen(np.ascontiguousarray(features[:, part])), votes[part], *arrays)

    in_bands(run, -(-count // _CHUNK), 100 * count)
    shares: Floats = votes / votes.sum(1, keepdims=True)
    return shares


@kernel
def _descend(
    points: Floats,
    votes: Floats,
    roots: Ints,
    children: Ints,
    features: Ints,
    thresholds: Floats,
    leaves: Floats,
) -> None:
    """All points take one step at a time, so that none waits for memory or for a branch."""
    size = points.shape[1]
    nodes, moving = np.empty(size, np.uint32), np.empty(size, np.uint32)
    for root in roots:
        for i in range(size):
            nodes[i], moving[i] = root, i
        count = size if children[root, 0] else 0
        while count:
            before, count = count, 0
            for place in range(before):
                point = moving[place]
                node = nodes[point]
                goes_right = points[np.uint32(features[node]), point] > thresholds[node]
                nodes[point] = children[node, np.uint32(goes_right)]
                moving[np.uintp(count)] = point
                count += children[nodes[point], 0] > 0
        for i in range(size):
            for c in range(votes.shape[1]):
                votes[i, c] += leaves[nodes[i], c]
