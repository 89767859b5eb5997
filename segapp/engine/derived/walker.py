"""The seeded solution on a graph: which seed a random walker from each node reaches first.

Grady, "Random walks for image segmentation", IEEE TPAMI 28(11), 2006. That takes one linear system
for each seed. But only a few seeds matter at any node, so here each node keeps its likeliest ones,
and all systems are relaxed together, starting from the seed that the least resistance leads to.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from segapp.core.arrays import Floats, Ints
from segapp.engine.graph.weights import Graph
from segapp.engine.jit import kernel

_KEPT = 3  # seeds at each node
_NEGLIGIBLE = 1e-4  # a chance that is not worth keeping
_SWEEPS = 8  # 25 scored no better on cells that are 8 superpixels across


def likeliest_seeds(graph: Graph, seeds: Ints, sweeps: int = _SWEEPS) -> Ints:
    """For each node, the id that it most likely reaches, or 0 if it reaches none.

    `seeds` has an id from 1 for each seeded node, and else 0. Weights must be positive.
    """
    if not seeds.any():
        return np.zeros(len(graph), np.int32)
    starts, neighbours, weights = graph.rows()
    resistances = sparse.csr_array((1 / weights, neighbours, starts), shape=(len(graph),) * 2)
    _, _, sources = csgraph.dijkstra(
        resistances, indices=np.flatnonzero(seeds), return_predecessors=True, min_only=True
    )
    ids, chances = np.zeros((len(graph), _KEPT), np.int32), np.zeros((len(graph), _KEPT), "f4")
    is_reached = sources >= 0
    ids[is_reached, 0], chances[is_reached, 0] = seeds[sources[is_reached]], 1
    free = np.flatnonzero(is_reached & (seeds == 0))
    _relax(starts, neighbours, weights, free, ids, chances, sweeps)
    return ids[:, 0].copy()


@kernel
def _relax(
    starts: Ints,
    neighbours: Ints,
    weights: Floats,
    free: Ints,
    ids: Ints,
    chances: Floats,
    sweeps: int,
) -> None:
    """Gauss and Seidel's iteration, forward and backward in turn. The likeliest id comes first."""
    sums, met = np.zeros(ids.max() + 1), np.empty(_KEPT * np.diff(starts).max(), np.int32)
    for sweep in range(sweeps):
        for i in range(len(free)):
            node, count, degree = free[len(free) - 1 - i if sweep % 2 else i], 0, 0.0
            for entry in range(starts[node], starts[node + 1]):
                other = neighbours[entry]
                degree += weights[entry]
                for k in range(_KEPT):
                    if chances[other, k] == 0:
                        break
                    met[count] = ids[other, k]
                    count += sums[ids[other, k]] == 0
                    sums[ids[other, k]] += weights[entry] * chances[other, k]
            for k in range(_KEPT):
                best = met[0]
                for j in range(1, count):
                    if sums[met[j]] > sums[best]:
                        best = met[j]
                chance = sums[best] / degree
                ids[node, k] = best
                chances[node, k] = chance if k == 0 or chance > _NEGLIGIBLE else 0
                sums[best] = 0
            for j in range(count):
                sums[met[j]] = 0
