"""The links worth considering, and the set of them with the greatest odds."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from segapp.core.arrays import Floats, Ints, Mask
from segapp.engine.tracking.neighbours import Neighbours
from segapp.engine.tracking.odds import MOST_FRAMES, Odds

_BATCH = 1500  # links; the solver's time grows with the square of what it is given
_GRAIN = 100  # the solver can cycle for long on fractions that nearly tie


@dataclass(frozen=True, eq=False)
class Links:
    firsts: Ints
    seconds: Ints
    odds: Floats

    def __getitem__(self, chosen: Mask | Ints) -> "Links":
        return Links(self.firsts[chosen], self.seconds[chosen], self.odds[chosen])

    def joined(self, other: "Links") -> "Links":
        """A pair that is in both keeps its better odds."""
        firsts, seconds = (
            np.append(self.firsts, other.firsts),
            np.append(self.seconds, other.seconds),
        )
        both = Links(firsts, seconds, np.append(self.odds, other.odds))
        both = both[np.argsort(-both.odds, kind="stable")]
        return both[np.unique((both.firsts << 32) + both.seconds, return_index=True)[1]]

    def odds_of(self, firsts: Ints, seconds: Ints) -> Floats:
        """0 for a pair that is no link here."""
        if not len(self.odds):
            return np.zeros(len(firsts))
        keys, asked = (self.firsts << 32) + self.seconds, (firsts << 32) + seconds
        order = np.argsort(keys)
        rows = order[keys[order].searchsorted(asked).clip(max=len(keys) - 1)]
        return np.where(keys[rows] == asked, self.odds[rows], 0)


def candidates(odds: Odds, ends: Ints, starts: Ints) -> Links:
    """Links from nodes without a successor to those without a forerunner in the next frames."""
    times, neighbours = odds.nodes.times, Neighbours(odds.nodes, starts, odds.reach)
    found = []
    for span in range(1, MOST_FRAMES + 1):
        places = odds.expected(ends, np.full(len(ends), span))
        rows, seconds = neighbours.near(places, times[ends] + span, 6 if span == 1 else 2)
        found.append((ends[rows], seconds))
    firsts, seconds = np.concatenate(found, axis=1)
    links = Links(firsts, seconds, odds.of_links(firsts, seconds))
    return links[links.odds > 0]


def assign(links: Links) -> Links:
    """No node has two successors or two forerunners, in the whole film at once."""
    if not len(links.odds):
        return links
    rows, columns = _ranks(links.firsts), _ranks(links.seconds)
    count = rows.max() + columns.max() + 2
    graph = sparse.coo_array((links.odds, (rows, columns + rows.max() + 1)), (count, count))
    components = csgraph.connected_components(graph, directed=False)[1][rows]
    batches = (np.bincount(components).cumsum() // _BATCH)[components]
    order = np.argsort(batches, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(batches[order])) + 1)
    return links[np.concatenate([part[_best(links[part])] for part in parts])]


def _best(links: Links) -> Mask:
    rows, columns = _ranks(links.firsts), _ranks(links.seconds)
    gains, own = np.ceil(links.odds * _GRAIN), np.arange(rows.max() + 1)
    # Each row has a column of its own, which stands for no link.
    costs = gains.max() + 1 - np.append(gains, np.zeros(len(own)))
    places = np.append(rows, own), np.append(columns, columns.max() + 1 + own)
    matrix = sparse.csr_array((costs, tuple(axis.astype(np.int32) for axis in places)))
    is_chosen: Mask = csgraph.min_weight_full_bipartite_matching(matrix)[1][rows] == columns
    return is_chosen


def _ranks(nodes: Ints) -> Ints:
    return np.unique(nodes, return_inverse=True)[1]
