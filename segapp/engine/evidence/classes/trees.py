"""Extremely randomised trees: grown by scikit-learn, and kept and applied as plain arrays."""

from typing import Any

import numpy as np

from segapp.core.arrays import Array, Floats, Ints, frozen
from segapp.core.model import Forest
from segapp.engine.jit import kernel
from segapp.engine.threads import in_bands

_TREES = 12
_CHUNK = 1024


def grow_forest(features: Floats, targets: Array, seed: int) -> Forest:
    """`features` are finite and float32, with one row per example."""
    import sklearn
    from sklearn.tree import ExtraTreeClassifier

    # ExtraTreesClassifier would spend twice as long on checking each tree as on growing it.
    chance = np.random.RandomState(seed)
    learner = ExtraTreeClassifier(max_leaf_nodes=1000, random_state=chance)
    with sklearn.config_context(skip_parameter_validation=True):
        trees = [learner.fit(features, targets, check_input=False).tree_ for _ in range(_TREES)]
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
    children = [
        np.where(
            tree.children_left[:, None] < 0,
            0,
            root + np.column_stack([tree.children_left, tree.children_right]),
        )
        for tree, root in zip(trees, roots, strict=True)
    ]
    return Forest(
        roots.astype(np.int32),
        np.concatenate(children).astype(np.int32),
        np.concatenate([tree.feature.clip(0) for tree in trees]).astype(np.int32),
        np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
        np.concatenate([tree.value[:, 0] for tree in trees]).astype(np.float32),
    )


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
