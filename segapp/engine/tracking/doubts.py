"""Which links, divisions, beginnings and ends are most worth a look."""

import numpy as np

from segapp.core.arrays import Floats, Mask
from segapp.engine.tracking.assignment import Links
from segapp.engine.tracking.divisions import Divisions
from segapp.engine.tracking.odds import Odds
from segapp.engine.tracking.paths import Paths

_UNEXPLAINED = 0.6
_EVEN, _WIDTH = 2.0, 1.5  # the margin at which doubt is a half, and how fast it falls


def find_doubts(
    odds: Odds, paths: Paths, links: Links, chosen: Links, divisions: Divisions, is_fixed: Mask
) -> Floats:
    """From 0 to 1 for each node. A link's margin is what its best exchange would lose."""
    times, count = odds.nodes.times, len(odds.nodes)
    held_out, held_in, margins = np.zeros(count), np.zeros(count), np.full(count, np.inf)
    held_out[chosen.firsts] = held_in[chosen.seconds] = margins[chosen.seconds] = chosen.odds
    rivals = links[paths.before[links.seconds] != links.firsts]
    heirs, forerunners = paths.after[rivals.firsts], paths.before[rivals.seconds]
    lost = held_out[rivals.firsts] + held_in[rivals.seconds]
    lost -= rivals.odds + links.odds_of(forerunners, heirs)
    np.minimum.at(margins, heirs[heirs >= 0], lost[heirs >= 0])
    np.minimum.at(margins, rivals.seconds[forerunners >= 0], lost[forerunners >= 0])
    margins[divisions.daughters] = divisions.margins[:, None] / 2
    doubts: Floats = (1 - np.tanh((margins - _EVEN) / (2 * _WIDTH))) / 2
    doubts[(paths.before < 0) & (times > 0) & ~odds.may_enter] = _UNEXPLAINED
    ends = (paths.heirs == 0) & (times < odds.nodes.frame_count - 1) & ~odds.may_leave
    doubts[ends] = doubts[ends].clip(_UNEXPLAINED)
    doubts[is_fixed] = 0
    return doubts
