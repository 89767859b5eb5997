"""The links worth considering, and the set of them with the greatest odds."""

import heapq
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Mask
from segapp.engine.jit import kernel
from segapp.engine.tracking.neighbours import Neighbours
from segapp.engine.tracking.odds import MOST_FRAMES, Odds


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
    links = links[np.argsort(links.firsts, kind="stable")]
    starts = np.append(np.flatnonzero(np.diff(links.firsts, prepend=-1)), len(links.odds))
    chosen = _match(starts, links.seconds.astype(np.int64), links.odds.astype(np.float64))
    return links[chosen[chosen >= 0]]


@kernel
def _match(starts: Ints, columns: Ints, gains: Floats) -> Ints:
    """The link that each row takes in the matching of greatest gain, or -1.

    These are Jonker and Volgenant's shortest augmenting paths. SciPy's sparse matching clears every
    column for each row, which takes 24 s on 100 crowded frames of 1,000 spots. Here a search costs
    only what it visits, and ends as soon as some row had better go without.
    """
    count = columns.max() + 1
    taken, owners = np.full(len(starts) - 1, -1), np.full(count, -1)
    prices, distances = np.zeros(count), np.zeros(count)
    seen_in, done_in = np.full(count, -1), np.full(count, -1)
    by_row, by_link, done = (
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
    )
    for root in range(len(taken)):
        # `level` is the loss if `row` goes without; the least such loss bounds the search.
        row, level, least, loser, column, visited = root, 0.0, 0.0, root, -1, 0
        heap = [(np.inf, -1)]
        while True:
            for link in range(starts[row], starts[row + 1]):
                other = columns[link]
                distance = level - gains[link] + prices[other]
                is_nearer = seen_in[other] != root or distance < distances[other]
                if is_nearer and distance < least and done_in[other] != root:
                    seen_in[other], distances[other] = root, distance
                    by_row[other], by_link[other] = row, link
                    heapq.heappush(heap, (distance, other))
            distance, column = heapq.heappop(heap)
            while distance < least and done_in[column] == root:
                distance, column = heapq.heappop(heap)
            if distance >= least:
                column = columns[taken[loser]] if loser != root else -1
                taken[loser] = -1
                break
            if owners[column] < 0:
                least = distance
                break
            done_in[column], done[visited], row = root, column, owners[column]
            level, visited = distance + gains[taken[row]] - prices[column], visited + 1
            if level < least:
                least, loser = level, row
        for other in done[:visited]:
            prices[other] += least - distances[other]
        while column >= 0:
            row = by_row[column]
            given_up = columns[taken[row]] if row != root else -1
            owners[column], taken[row], column = row, by_link[column], given_up
    return taken
