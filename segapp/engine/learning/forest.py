"""Extremely randomised trees: grown by scikit-learn, and kept and applied as plain arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from segapp.core.arrays import Array, Floats, Ints, frozen
from segapp.core.model import Forest
from segapp.engine.jit import kernel
from segapp.engine.threads import in_bands

_TREES = 24
_CHUNK = 4096


def grow_forest(features: Floats, targets: Array, seed: int) -> Forest:
    from sklearn.ensemble import ExtraTreesClassifier

    learner = ExtraTreesClassifier(_TREES, max_leaf_nodes=1000, random_state=seed)
    trees = [estimator.tree_ for estimator in learner.fit(features, targets).estimators_]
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


def vote(forest: Forest, describe: Callable[[slice], Floats], count: int) -> Floats:
    """Each class's share of the votes, per point. `describe` gives features, a column per point."""
    votes = np.zeros((count, forest.votes.shape[1]), np.float32)
    arrays: list[Any] = [frozen(array) for array in vars(forest).values()]

    def run(start: int, stop: int) -> None:
        for first in range(start * _CHUNK, stop * _CHUNK, _CHUNK):
            part = slice(first, first + _CHUNK)
            _descend(np.ascontiguousarray(describe(part).T), votes[part], *arrays)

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
    for root in roots:
        for i in range(len(points)):
            node = np.uint32(root)
            while children[node, 0]:
                goes_right = points[i, np.uint32(features[node])] > thresholds[node]
                node = np.uint32(children[node, np.uint32(goes_right)])
            for c in range(votes.shape[1]):
                votes[i, c] += leaves[node, c]
