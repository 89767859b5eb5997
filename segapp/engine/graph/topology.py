"""Which nodes are linked, as arrays."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import spilu

from segapp.core.arrays import Ints, frozen

_LARGE_COMPONENT = 2000  # nodes; smaller ones factor quickly in raster order


@dataclass(frozen=True, eq=False)
class Topology:
    """Which nodes are joined, whatever the weights."""

    pairs: Ints
    """The two nodes of each edge."""
    starts: Ints
    """Node i's entries in `neighbours` and `edges` are `starts[i] : starts[i + 1]`."""
    neighbours: Ints
    edges: Ints
    order: Ints
    """An order of elimination that keeps Cholesky factors sparse, for any subgraph too."""

    def __len__(self) -> int:
        return len(self.order)

    def components(self) -> Ints:
        """Number the parts that no edge joins, from 0."""
        links = np.ones(len(self.neighbours)), self.neighbours.copy(), self.starts.copy()
        matrix = sparse.csr_array(links, shape=(len(self), len(self)))
        return np.asarray(csgraph.connected_components(matrix, connection="strong")[1])


def connect(size: int, pairs: Ints, *, reorder: bool = True) -> Topology:
    """Index the edges of a graph. Reordering repays its cost unless all components are small."""
    ends, others = pairs.ravel(), pairs[:, ::-1].ravel()
    entries = sparse.csr_array((np.arange(len(ends)) // 2, (ends, others)), shape=(size, size))
    starts, neighbours = entries.indptr.astype(np.int32), entries.indices.astype(np.int32)
    order = np.arange(size)
    if reorder and len(pairs):
        # SciPy offers minimum degree only within a factorisation; this one drops all that it can.
        pattern = sparse.csc_array((np.ones(len(ends)), neighbours, starts), shape=(size, size))
        dominant = pattern + sparse.eye_array(size, format="csc") * size
        options = {"SymmetricMode": True, "PanelSize": 1, "Relax": 1}
        factor = spilu(dominant, drop_tol=1, permc_spec="MMD_AT_PLUS_A", options=options)
        order = np.argsort(factor.perm_c)
    return Topology(pairs, *map(frozen, (starts, neighbours, entries.data, order.astype(np.int32))))


def connect_components(size: int, pairs: Ints) -> Topology:
    """As `connect`, for a graph that is likely to fall into small components."""
    topology = connect(size, pairs, reorder=False)
    if np.bincount(topology.components(), minlength=1).max() > _LARGE_COMPONENT:
        return connect(size, pairs)
    return topology
