"""Find the nodes nearest to places in given frames."""

from typing import Any

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.tracking.detections import Nodes


def tree_of(places: Floats) -> Any:
    from scipy.spatial import cKDTree  # slow to import, and only time series need it

    return cKDTree(places, balanced_tree=False, compact_nodes=False)


class Neighbours:
    """Some of a film's nodes in one tree, in which frames lie out of each other's reach."""

    def __init__(self, nodes: Nodes, among: Ints, reach: float) -> None:
        self._among, self._reach = among, reach
        self._tree = tree_of(self._spread_out(nodes.places[among], nodes.times[among]))

    def near(self, places: Floats, times: Ints, count: int) -> tuple[Ints, Ints]:
        """Pairs of a row of `places` and one of the `count` nodes nearest to it."""
        ranks = list(range(1, count + 1))
        asked = self._spread_out(places, times)
        _, found = self._tree.query(asked, ranks, distance_upper_bound=self._reach)
        rows, columns = np.nonzero(found < len(self._among))
        return rows, self._among[found[rows, columns]]

    def _spread_out(self, places: Floats, times: Ints) -> Floats:
        return np.column_stack([places, times * (1e3 * self._reach)])
