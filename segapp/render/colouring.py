"""Choose label colours that differ between neighbours and hold still from result to result."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels
from segapp.engine.graph.topology import connect
from segapp.engine.jit import kernel
from segapp.engine.pixels.runs import Runs
from segapp.engine.superpixels.borders import find_borders
from segapp.render.palette import COLOURS, LIKENESS

_TOUCHING = 50.0  # as much as a label a third of a cell away
_MOST_IN_A_CELL = 32  # bounds the work in a dense cluster
_INDIFFERENCE = 0.3  # else the few most unlike colours would take over


@dataclass(frozen=True, eq=False)
class Colouring:
    labels: Labels
    choices: Ints
    """The index in `COLOURS` of each label."""


def colour_labels(runs: Runs, labels: Labels, previous: Colouring | None) -> Colouring:
    """A label of `previous` leaves its colour to one heir. The rest differ from those near them."""
    count, is_label = int(runs.labels.max()), runs.labels > 0
    row, start, stop = runs.spans[is_label].T
    nodes, lengths = runs.labels[is_label].astype(np.int64) - 1, stop - start
    middles, sizes = (start + stop) // 2, np.bincount(nodes, lengths, count)
    wishes = np.full(count, -1)
    if count and previous is not None and previous.labels.shape == labels.shape:
        before = previous.labels.reshape(-1, labels.shape[2])[row, middles]
        wishes = _inherited(nodes, lengths, before, previous.choices, count)
    sums = [np.bincount(nodes, lengths * v, count) for v in (row % labels.shape[1], middles)]
    reach = 1.5 * (labels.shape[1] * labels.shape[2] / max(count, 1)) ** 0.5
    places = np.column_stack(sums) / (np.maximum(sizes, 1)[:, None] * reach)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    topology = connect(count, find_borders(runs).pairs, reorder=False)
    grid = np.full(places.max(0, initial=0).astype(int) + 3, -1)
    choices, links = np.full(count, -1), (topology.starts, topology.neighbours)
    _choose(order, wishes, places, grid, links, LIKENESS, choices)
    return Colouring(labels, np.append(0, choices.clip(0)))


def _inherited(nodes: Ints, lengths: Ints, before: Ints, choices: Ints, count: int) -> Ints:
    """The colour that most of a label's runs had, or -1 if another has more of that forerunner."""
    size, had = len(COLOURS), choices.take(before, mode="clip")
    votes = np.bincount(nodes * size + had, lengths * (before > 0), count * size).reshape(-1, size)
    wishes, forerunners = votes.argmax(1), np.zeros(count, int)
    agrees = (had == wishes[nodes]) & (before > 0)
    forerunners[nodes[agrees]] = before[agrees]
    claims = np.argsort(-votes.max(1), kind="stable")
    heirs = claims[np.unique(forerunners[claims], return_index=True)[1]]
    heirs = heirs[forerunners[heirs] > 0]
    inherited = np.full(count, -1)
    inherited[heirs] = wishes[heirs]
    return inherited


@kernel
def _choose(
    order: Ints,
    wishes: Ints,
    places: Floats,
    latest: Ints,
    links: tuple[Ints, Ints],
    likeness: Floats,
    choices: Ints,
) -> None:
    """Heirs go first. `places` are in cells of the grid `latest`, which finds the near labels."""
    (starts, neighbours), size = links, len(likeness)
    earlier, near, touching = np.empty(len(wishes), np.int64), np.empty(size), np.empty(size)
    for turn in range(2):
        for_heirs = turn == 0
        for rank, node in enumerate(order):
            if choices[node] >= 0 or (for_heirs and wishes[node] < 0):
                continue
            for colour in range(size):  # whole-array forms take seconds to compile
                touching[colour] = 0
            for entry in range(starts[node], starts[node + 1]):
                if choices[neighbours[entry]] >= 0:
                    touching[choices[neighbours[entry]]] = 1
            y, x = int(places[node, 0]) + 1, int(places[node, 1]) + 1
            if for_heirs:
                if touching[wishes[node]]:
                    continue
                choices[node] = wishes[node]
            else:
                for colour in range(size):
                    near[colour] = _TOUCHING * touching[colour]
                for cell in range(9):
                    other, looked = latest[y + cell // 3 - 1, x + cell % 3 - 1], 0
                    while other >= 0 and looked < _MOST_IN_A_CELL:
                        dy, dx = (
                            places[other, 0] - places[node, 0],
                            places[other, 1] - places[node, 1],
                        )
                        near[choices[other]] += 1 / (0.01 + (dy * dy + dx * dx) ** 2)
                        other, looked = earlier[other], looked + 1
                least = np.inf
                for step in range(size):
                    colour = (rank + step) % size
                    cost = 1e9 * touching[colour]
                    for used in range(size):
                        cost += near[used] * likeness[colour, used]
                    if cost < least - _INDIFFERENCE:
                        least, choices[node] = cost, colour
            earlier[node], latest[y, x] = latest[y, x], node
