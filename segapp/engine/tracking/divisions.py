"""Find the mothers whose two daughters explain more than the links that they displace."""

import math
from typing import NamedTuple

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.tracking.assignment import Links
from segapp.engine.tracking.clumps import apartness, find_clumps
from segapp.engine.tracking.detections import squares
from segapp.engine.tracking.neighbours import Neighbours
from segapp.engine.tracking.odds import Odds, log_density, log_likeness
from segapp.engine.tracking.paths import Paths

# These were set by trial on the films of tests/benchmarks/tracks.py.
_DIVIDES = 0.01  # the chance for each object and frame, before its looks are known
_SEPARATION, _SEPARATION_SPREAD = 1.25, 0.45  # in the mother's usual diameters; of its logarithm
_CONDENSING = 0.08, 0.33  # changes of log brightness and size that say nothing, and all
_SHORTEST_CYCLE = 5  # frames
_MOST_SPAN = 3


class Divisions(NamedTuple):
    mothers: Ints
    daughters: Ints
    """(N, 2)."""
    margins: Floats
    """The odds of each against what it displaces."""


def find_divisions(
    odds: Odds, paths: Paths, links: Links, chosen: Links, ends: Ints, starts: Ints
) -> Divisions:
    """`paths` has the `chosen` `links` from `ends` to `starts`; only fixes divide in it."""
    count = len(odds.nodes)
    held_out, held_in = np.zeros(count), np.zeros(count)
    held_out[chosen.firsts] = held_in[chosen.seconds] = chosen.odds
    mothers, ones, others = _triples(odds, paths, ends, starts, held_in)
    own = _odds_of(odds, paths, mothers, ones, others)
    rows = np.flatnonzero(own > held_out[mothers] / 2)
    mothers, ones, others, own = mothers[rows], ones[rows], others[rows], own[rows]

    # A node that loses its partner to the family may find a free one, or another that lost its own.
    spare_out, spare_in = np.zeros(count), np.zeros(count)
    free = links[paths.before[links.seconds] < 0]
    np.maximum.at(spare_out, free.firsts, free.odds)
    free = links[paths.heirs[links.firsts] == 0]
    np.maximum.at(spare_in, free.seconds, free.odds)
    heir = paths.after[mothers]
    is_jilted = (heir >= 0) & (heir != ones) & (heir != others)
    margins = own - held_out[mothers]
    repairs = np.where(is_jilted, np.minimum(spare_in[heir], held_in[heir]), 0)
    swaps = np.zeros(len(own))
    for daughter, sister in (ones, others), (others, ones):
        rival = paths.before[daughter]
        is_robbed = (rival >= 0) & (rival != mothers)
        is_sister_best = links.odds_of(rival, sister) >= spare_out[rival]
        spare = np.where(is_sister_best, 0, np.minimum(spare_out[rival], held_in[daughter]))
        margins -= np.where(is_robbed, held_in[daughter] - spare, 0)
        swaps = np.maximum(swaps, is_robbed * is_jilted * (links.odds_of(rival, heir) - spare))
    margins += np.maximum(repairs, swaps)
    return _best_apart(paths, mothers, np.column_stack([ones, others]), margins)


def _triples(
    odds: Odds, paths: Paths, ends: Ints, starts: Ints, held: Floats
) -> tuple[Ints, Ints, Ints]:
    """One daughter is a node that nothing explains well, and the other lies opposite."""
    nodes, reach = odds.nodes, 3 * odds.nodes.diameter + 3 * odds.step[-1]
    times, places = nodes.times, nodes.places
    has_past = paths.before[starts] >= 0
    is_weak = (held[starts] < 7) | (times[starts] - times[paths.before[starts]] > 1)
    orphans = starts[(~has_past | is_weak) & (times[starts] > 0)]
    is_unseen = (paths.after[ends] < 0) | (times[paths.after[ends]] > times[ends] + 1)
    seen, unseen = Neighbours(nodes, ends, reach), Neighbours(nodes, ends[is_unseen], reach)
    near_start = Neighbours(nodes, starts, reach)
    found = []
    for span in range(1, _MOST_SPAN + 1):
        # Across one missed frame the mother may have been linked to the daughter that was seen.
        among, count = (seen, 5) if span == 1 else (seen, 2) if span == 2 else (unseen, 2)
        rows, mothers = among.near(places[orphans], times[orphans] - span, count)
        is_less = np.abs(nodes.log_signal[orphans[rows]] - nodes.log_signal[mothers] + 0.7) < 1
        ones, mothers = orphans[rows][is_less], mothers[is_less]
        found.append((mothers, ones, paths.after[mothers]))
        rows, others = near_start.near(2 * places[mothers] - places[ones], times[ones], 3)
        found.append((mothers[rows], ones[rows], others))
    mothers, ones, others = np.concatenate(found, axis=1)
    is_open = np.zeros(len(nodes) + 1, bool)
    is_open[starts] = True
    fits = is_open[others] & (ones != others) & (times[others] - times[mothers] <= _MOST_SPAN)
    return mothers[fits], ones[fits], others[fits]


def _odds_of(odds: Odds, paths: Paths, mothers: Ints, ones: Ints, others: Ints) -> Floats:
    nodes = odds.nodes
    places, sizes, signal, ndim = nodes.places, nodes.log_sizes, nodes.log_signal, nodes.ndim
    spans = np.maximum(nodes.times[ones], nodes.times[others]) - nodes.times[mothers]
    past = [mothers]
    for _ in range(9):
        past.append(paths.back(past[-1]))
    diameters = np.maximum(np.median(nodes.diameters[past[:6]], axis=0), 0.8 * nodes.diameter)

    middles = (places[ones] + places[others]) / 2
    between = odds.of_moves(middles - places[mothers], spans, (0.2 * diameters) ** 2)
    apart = np.sqrt(squares(places[ones] - places[others])) + 1e-6
    usual = np.hypot(_SEPARATION * diameters, 2 * odds.step[-1] * np.sqrt(spans))
    opposite = log_density((np.log(apart / usual) / _SEPARATION_SPREAD) ** 2, tails=10)
    # The direction is any, and the two can change places.
    opposite += odds.log_room - np.log(_SEPARATION_SPREAD * (ndim - 1) * np.pi * apart**ndim)

    loose = np.where(odds.is_cut[ones] | odds.is_cut[others] | odds.is_cut[mothers], 2, 1)
    spread = loose * math.hypot(0.14, odds.signal_change)
    summed = np.logaddexp(signal[ones], signal[others])
    looks = (
        log_likeness(summed - signal[mothers] + 0.05, spread)
        + 0.7 * log_likeness(signal[ones] - signal[others], spread)
        + 0.7
        * log_likeness(sizes[ones] - sizes[others], loose * math.hypot(0.18, odds.size_change))
        + 0.7 * log_likeness((sizes[ones] + sizes[others]) / 2 - sizes[mothers] + 0.55, 0.35)
    )
    tracks = odds.ending(mothers) + odds.beginning(ones) + odds.beginning(others)
    prior = math.log(_DIVIDES) + odds.of_spans(spans) + _story(odds, paths, past, ones, others)
    total: Floats = between + opposite + looks + tracks + prior
    return total


def _story(odds: Odds, paths: Paths, past: list[Ints], ones: Ints, others: Ints) -> Floats:
    """What the frames before and after say: mitosis, or masks that come and go."""
    nodes, mothers = odds.nodes, past[0]
    sizes, brightness = nodes.log_sizes, nodes.log_signal - nodes.log_sizes
    # Chromatin condenses: the mother, or at the latest her daughters, are smaller and brighter.
    daughters = (brightness[ones] + brightness[others]) / 2
    brightest = np.max([brightness[mothers], brightness[past[1]], daughters], axis=0)
    least = np.min([sizes[mothers], sizes[past[1]], np.logaddexp(sizes[ones], sizes[others])], 0)
    condensed = np.zeros(len(mothers))
    for earlier in past[1:6], past[5:]:  # metaphase may last
        brightened = brightest - np.median(brightness[earlier], axis=0)
        shrunk = np.minimum(np.median(sizes[earlier], axis=0) - least, brightened + 0.2)
        condensed = np.maximum(condensed, np.interp((brightened + shrunk) / 2, _CONDENSING, (0, 1)))

    # Daughters leave a metaphase plate by its faces.
    line, spreads = nodes.places[ones] - nodes.places[others], nodes.spreads(mothers)[:, -2:, -2:]
    along = np.einsum("ni,nij,nj->n", line[:, -2:], spreads, line[:, -2:])
    across = np.trace(spreads, axis1=1, axis2=2) * squares(line[:, -2:]) - along
    facing = np.log((across + 1e-9) / (along + 1e-9)).clip(-0.5, 1.5)

    # Two masks that fill the place of one are a clump that was parted, unless they then separate.
    later = paths.forth(paths.forth(ones)), paths.forth(paths.forth(others))
    touching = ((1.5 - apartness(nodes, ones, others)) / 0.3).clip(0, 1)
    staying = ((1.7 - apartness(nodes, *later)) / 0.4).clip(0, 1)
    usual = np.bincount(nodes.times, sizes) / np.bincount(nodes.times).clip(1)
    smaller = np.minimum(sizes[ones], sizes[others]) - usual[nodes.times[mothers]]
    full_grown = np.interp(smaller, (-0.5, -0.2), (0, 1))
    parted = touching * (1 - condensed) * (4 + 5 * staying + 10 * full_grown)
    story = (3.5 + facing) * condensed - parted

    merges = find_clumps(odds, paths, merging=True)
    is_clump, merges_next = np.zeros(len(nodes), bool), np.zeros(len(nodes), bool)
    is_clump[merges.wholes] = merges_next[merges.loose] = merges_next[merges.hosts] = True
    was_two = is_clump[past[:6]].any(0)
    will_be_one = merges_next[ones] & merges_next[others]
    will_be_one |= merges_next[paths.forth(ones)] & merges_next[paths.forth(others)]
    story -= (6 - 3 * condensed) * was_two + (9 - 4 * condensed) * will_be_one
    for daughter in ones, others:
        is_last = (paths.after[daughter] < 0) & (nodes.times[daughter] < nodes.frame_count - 1)
        story -= 2.5 * (is_last & ~odds.may_leave[daughter])
    is_new = ~paths.continues[mothers] & (nodes.times[mothers] > 0) & ~odds.may_enter[mothers]
    total: Floats = story - 1.5 * is_new
    return total


def _best_apart(paths: Paths, mothers: Ints, daughters: Ints, margins: Floats) -> Divisions:
    """The best first. No node is in two families, and no daughter divides again at once."""
    order = np.flatnonzero(margins > 0)
    order = order[np.argsort(-margins[order], kind="stable")]
    lives = [daughters[order]]
    for _ in range(_SHORTEST_CYCLE - 2):
        lives.append(paths.forth(lives[-1]))
    kept: list[int] = []
    taken: set[int] = set()
    dividing: set[int] = set()
    young: set[int] = set()
    for row, mother, life in zip(
        order, mothers[order].tolist(), np.hstack(lives).tolist(), strict=True
    ):
        is_free = mother not in dividing and taken.isdisjoint(life[:2])
        if is_free and mother not in young and dividing.isdisjoint(life):
            kept.append(int(row))
            dividing.add(mother)
            taken.update(life[:2])
            young.update(life)
    return Divisions(mothers[kept], daughters[kept], margins[kept])
