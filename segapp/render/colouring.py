"""Choose label colours that differ between neighbours and hold still from result to result."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels
from segapp.engine.graph.topology import connect
from segapp.engine.jit import kernel
from segapp.engine.pixels.runs import Runs
from segapp.engine.superpixels.borders import find_borders
from segapp.render.palette import COLOURS


@dataclass(frozen=True, eq=False)
class Colouring:
    labels: Labels
    choices: Ints
    """The index in `COLOURS` of each label."""


def colour_labels(runs: Runs, labels: Labels, previous: Colouring | None) -> Colouring:
    """Each label takes the colour that most of its pixels had, unless a larger neighbour has it."""
    count, size = int(runs.labels.max()), len(COLOURS)
    row, start, stop = runs.spans[runs.labels > 0].T
    nodes = runs.labels[runs.labels > 0].astype(np.int64) - 1
    votes = np.zeros((count, size))
    if previous is not None and previous.labels.shape == labels.shape:
        before = previous.labels.reshape(-1, labels.shape[2])[row, (start + stop) // 2]
        cells = nodes * size + previous.choices.take(before, mode="clip")
        weights = (stop - start) * (before > 0)
        votes += np.bincount(cells, weights, count * size).reshape(count, size)
    order = np.argsort(-np.bincount(nodes, stop - start, count), kind="stable")
    topology = connect(count, find_borders(runs).pairs, reorder=False)
    return Colouring(
        labels, np.append(0, _choose(order, votes, topology.starts, topology.neighbours))
    )


@kernel
def _choose(order: Ints, votes: Floats, starts: Ints, neighbours: Ints) -> Ints:
    size = votes.shape[1]
    choices = np.full(len(order), -1)
    for rank, node in enumerate(order):
        for entry in range(starts[node], starts[node + 1]):
            if choices[neighbours[entry]] >= 0:
                votes[node, choices[neighbours[entry]]] -= 1e12
        best = rank % size
        for colour in range(rank + 1, rank + size):
            if votes[node, colour % size] > votes[node, best]:
                best = colour % size
        choices[node] = best
    return choices
