"""Recursive normalized cuts.

Shi and Malik, "Normalized cuts and image segmentation", IEEE TPAMI 22(8), 2000. Every prefix of the
sorted Fiedler vector is tried, and the tree of cuts is kept, so a new threshold is mostly a lookup.
"""

import threading
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, frozen
from segapp.core.progress import checkpoint
from segapp.core.settings import Laplacian
from segapp.engine.graph.weights import Graph
from segapp.engine.spectral import lanczos
from segapp.engine.spectral.kmeans import number_in_order
from segapp.engine.spectral.spectrum import ZERO, find_spectrum
from segapp.engine.threads import in_bands, serial_blas

_WORK_PER_NODE = 100  # in pixels that take as long


class CutTree:
    """The cuts of a graph, worked out as far as any threshold so far has needed.

    A cut costs its weight times (1 / mass of one side + 1 / mass of the other) ** exponent. With
    degrees as masses and an exponent of 1, that is the normalized cut.
    """

    def __init__(
        self, graph: Graph, masses: Floats, exponent: float = 1.0, groups: Ints | None = None
    ) -> None:
        """`groups` labels parts that are known to be separate; by default there is one."""
        self._weights, self._masses, self._exponent = graph.rows(), frozen(masses), exponent
        # Each part is a range of this order, within the range of the part that it was cut from.
        self._order = graph.topology.order.copy()
        bounds = np.array([0, len(graph)])
        if groups is not None:
            self._order = self._order[np.argsort(groups[self._order], kind="stable")]
            bounds = np.unique(np.append(0, np.bincount(groups).cumsum()))
        self._place = np.argsort(self._order).astype(np.int32)
        # The threshold above which a part begins at each place, and the parts not yet examined.
        self._heights = np.full(len(graph), np.inf)
        self._heights[bounds[:-1]] = -np.inf
        self._leaves = np.column_stack([bounds[:-1], bounds[1:]]).astype(np.int32)
        self._leaf_heights = np.full(len(self._leaves), -np.inf)
        self._lock = threading.Lock()

    def cut(self, threshold: float) -> Ints:
        """Label the nodes from 1, making each cut that costs less than `threshold`."""
        with self._lock:
            while self._grow(threshold):
                checkpoint()
            return number_in_order(np.cumsum(self._heights < threshold, dtype=int)[self._place])

    def next_costs(self, threshold: float) -> Floats:
        """For each node, what it would cost to cut the part that it is in at `threshold`."""
        self.cut(threshold)
        with self._lock:
            begins = self._heights < threshold
            lowest = np.minimum.reduceat(
                np.where(begins, np.inf, self._heights), np.flatnonzero(begins)
            )
            costs: Floats = lowest[np.cumsum(begins, dtype=int) - 1][self._place]
            return costs

    def first_cost(self) -> float:
        """What the first cut costs, for a graph of one part and two or more nodes."""
        with self._lock:
            self._grow(-1.0)
            return float(self._heights[1:].min())

    def halve(self) -> Ints:
        """Label the two sides of the first cut, in a tree that has not been cut further."""
        self.first_cost()
        return number_in_order(np.cumsum(self._heights < np.inf, dtype=int)[self._place])

    def _grow(self, threshold: float) -> bool:
        sizes = self._leaves[:, 1] - self._leaves[:, 0]
        due = (self._leaf_heights < threshold) & (sizes > 1)
        if not due.any():
            return False
        parts = self._leaves[due]
        middles, costs = np.empty(len(parts), np.int32), np.empty(len(parts))
        arguments = self._weights, self._masses, self._exponent, self._order, self._place
        work = _WORK_PER_NODE * int(sizes[due].sum())
        in_bands(lanczos.bisect, len(parts), work, *arguments, parts, middles, costs)
        heights = self._heights[middles] = np.maximum(costs, self._leaf_heights[due])
        halves = np.column_stack([parts[:, 0], middles, middles, parts[:, 1]]).reshape(-1, 2)
        self._leaves = np.concatenate([self._leaves[~due], halves])
        self._leaf_heights = np.concatenate([self._leaf_heights[~due], heights.repeat(2)])
        return True


def node_masses(graph: Graph, laplacian: Laplacian) -> Floats:
    """Degrees for the normalized Laplacian; for the weighted one, their mean at every node.

    A degree counts as at least a tenth of the mean. Otherwise cutting off a single node would
    always cost 1, however unlike its neighbours it is.
    """
    degrees = graph.degrees()
    typical = max(degrees.mean(), 1e-3)
    if laplacian == "weighted":
        return np.full(len(graph), typical)
    return np.maximum(degrees, typical / 10)


def grow_tree(graph: Graph, laplacian: Laplacian, exponent: float = 1.0) -> CutTree:
    return CutTree(graph, node_masses(graph, laplacian), exponent)


@dataclass(frozen=True, eq=False)
class FiedlerSweep:
    """The first cut of a graph in detail, with what Cheeger's inequality says of it."""

    vector: Floats
    """The Fiedler vector of the normalized Laplacian, sorted."""
    order: Ints
    """The nodes, as they are sorted."""
    conductances: Floats
    """Of the cut after each node but the last."""
    eigenvalue: float

    @property
    def best(self) -> int:
        """How many nodes lie before the cut of least conductance."""
        return int(self.conductances.argmin()) + 1

    @property
    def cheeger_bounds(self) -> tuple[float, float]:
        """Widened by what rounding leaves unknown of the eigenvalue."""
        return max(self.eigenvalue - ZERO, 0) / 2, float(np.sqrt(2 * (self.eigenvalue + ZERO)))


def sweep_fiedler(graph: Graph) -> FiedlerSweep:
    """For a graph of two or more nodes."""
    with serial_blas():
        spectrum = find_spectrum(graph, "normalized", 2)
    vector, eigenvalue = spectrum.embedding[:, 1], float(spectrum.values[1])
    links, degrees = lanczos.writable(graph.rows()), graph.degrees()
    # Rounding builds up along a sweep, so each cut is taken from the end of its smaller side.
    ranks, cuts, volumes = lanczos.sweep(links, degrees, vector.copy())
    _, cuts_back, volumes_back = lanczos.sweep(links, degrees, -ranks.astype(float))
    cuts, volumes = np.where(
        volumes[:-1] <= volumes_back[-2::-1],
        [cuts[:-1], volumes[:-1]],
        [cuts_back[-2::-1], volumes_back[-2::-1]],
    )
    conductances = np.divide(cuts, volumes, out=np.zeros(len(cuts)), where=volumes > 0)
    order = np.argsort(vector, kind="stable")
    return FiedlerSweep(vector[order], order, conductances, eigenvalue)
