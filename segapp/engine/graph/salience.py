"""How much each border stands out, judged between the largest regions that it parts.

Two superpixels say little: a stripe of a texture differs from the next as much as a thing does from
its background. So neighbours are pooled, the most alike first, and a border is judged again at each
scale until it vanishes. This is an ultrametric contour map, as in Arbelaez, Maire, Fowlkes and
Malik, "Contour detection and hierarchical image segmentation", IEEE TPAMI 33(5), 2011.
"""

import numpy as np

from segapp.core.arrays import Floats, Ints, Planes
from segapp.engine.graph.distributions import find_distributions
from segapp.engine.jit import helper, kernel
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

f32 = np.float32

# Round values, chosen on 20 of BSDS500's validation photographs and 15 fields of nuclei.
_SIZE_POWER = 0.3  # a crumb must differ more than a large region
_EDGE_POWER = 1.25
_CONTACT_POWER = 0.3  # a region that is wrapped in another is more likely a part of it
_ROUGHNESS_GAIN = 0.2  # per octave: an edge shows less in a rough place
_TEXTURE_SHARE = 0.5
_COARSE_SHARE = 0.3  # of the edge between whole superpixels, and of a line, beside the step
_FULL_CONTRAST, _FULL_EDGE = 100.0, 10.0  # in the units of the features
_LEAST = 0.02  # of a difference or an edge, so that neither alone can hide the other
# A border that stands far above all those within its region gains the excess, so that a dim, even
# thing is distinct. These are logarithms, chosen on drawn shapes as well.
_USUAL_LEAD, _MOST_BONUS = 1.25, 1.2
_FEW_NODES = 3  # too few to show that they are even

_FAINTEST = -4.0  # a logarithm of salience, below which the order of pooling does not matter
_ROUND = 0.25  # borders this close in that logarithm vanish together


def border_salience(
    superpixels: Superpixels, borders: Borders, planes: Planes, is_lab: bool
) -> Floats:
    """For each border, the logarithm of its salience. A distinct thing's is above about 0."""
    if not len(borders.pairs):
        return np.zeros(0)
    found = find_distributions(superpixels, planes, is_lab)
    first, second = superpixels.means[borders.pairs.T]
    near, far = borders.sides[:, 0], borders.sides[:, 1]
    step, coarse, line = (
        np.sqrt(np.einsum("ij,ij->i", difference, difference))
        for difference in (near - far, first - second, (near + far - first - second) / 2)
    )
    lengths = borders.lengths / borders.lengths.mean()
    edges = lengths * (step + _COARSE_SHARE * (coarse + line)) / _FULL_EDGE
    histograms = np.hstack([found.colours / f32(len(planes)), found.slopes * f32(_TEXTURE_SHARE)])
    return _pool(
        superpixels.areas / superpixels.areas.mean(),
        np.column_stack([found.roughness, superpixels.means / _FULL_CONTRAST]),
        histograms,
        borders.pairs.astype(np.int32),
        np.column_stack([lengths, edges]),
        1 / 2 if min(planes.shape[1:]) == 1 else 2 / 3,
        float(np.log(1000 / len(superpixels))),
    )


@kernel
def _pool(
    sizes: Floats,
    means: Floats,
    histograms: Floats,
    pairs: Ints,
    sums: Floats,
    surface_power: float,
    size_shift: float,
) -> Floats:
    """Pool regions in rounds until none touch, and return the level at which each border went.

    The arrays are used up. `means` begin with the roughness; `sums` hold a border's length and
    its edge along that length. Sizes are judged as shares of the image, by `size_shift`.
    """
    count, total = len(sizes), len(pairs)
    hosts, best = np.empty(count, np.int32), np.empty(count, np.int32)
    heights, bonuses = np.full(count, _FAINTEST), np.zeros(count)
    changed = np.zeros(count, np.int32)
    live, heirs = np.empty(total, np.int32), np.empty(total, np.int32)
    levels, table = np.empty(total), np.empty(4 * total, np.int32)
    for node in range(count):
        hosts[node] = node
    for border in range(total):
        live[border] = heirs[border] = border
    left, turn, limit = total, 0, _FAINTEST
    while left:
        lowest = np.inf
        for border in live[:left]:
            a, b = pairs[border, 0], pairs[border, 1]
            if changed[a] == turn or changed[b] == turn:
                levels[border] = _level(sizes, means, histograms, sums, a, b, border, surface_power)
                levels[border] += _SIZE_POWER * size_shift
            lowest, best[a], best[b] = min(lowest, levels[border]), border, border
        for border in live[:left]:
            for side in range(2):
                if levels[border] < levels[best[pairs[border, side]]]:
                    best[pairs[border, side]] = border
        turn, limit = turn + 1, max(limit, lowest + _ROUND)
        for border in live[:left]:
            host, guest = pairs[border, 0], pairs[border, 1]
            if sizes[host] < sizes[guest]:
                host, guest = guest, host
            is_due = levels[border] <= limit and best[guest] == border
            if is_due and changed[guest] < turn and hosts[host] == host:
                hosts[guest], changed[guest], changed[host] = host, turn, turn
                heights[host] = max(levels[border], heights[host], heights[guest])
                lead = levels[border] - heights[guest] - _USUAL_LEAD
                if sizes[guest] > _FEW_NODES:
                    bonuses[guest] = min(max(lead, 0.0), _MOST_BONUS)
                _absorb(sizes, means, histograms, host, guest)
        for border in live[:left]:  # also that between two guests of one host
            a, b = pairs[border, 0], pairs[border, 1]
            if hosts[a] == hosts[b]:
                levels[border] = heights[hosts[a]] + max(bonuses[a], bonuses[b])
        left = _join_borders(live[:left], pairs, sums, hosts, heirs, table)
    for border in range(total):
        heir = border
        while heirs[heir] != heir:
            heir = heirs[heir]
        levels[border] = levels[heir]
    return levels


@helper
def _level(
    sizes: Floats,
    means: Floats,
    histograms: Floats,
    sums: Floats,
    a: int,
    b: int,
    border: int,
    surface_power: float,
) -> float:
    chi_squared, squared = f32(0), 0.0
    for i in range(histograms.shape[1]):
        p, q = histograms[np.uintp(a), i], histograms[np.uintp(b), i]
        chi_squared += (p - q) * (p - q) / (p + q + f32(1e-4))
    for c in range(1, means.shape[1]):
        squared += (means[a, c] - means[b, c]) ** 2
    share, length = sizes[a] / (sizes[a] + sizes[b]), sums[border, 0]
    return float(
        np.log(f32(chi_squared / 2 + np.sqrt(squared) + _LEAST))
        + _EDGE_POWER * np.log(f32(sums[border, 1] / length + _LEAST))
        + (_SIZE_POWER + _CONTACT_POWER * surface_power) * np.log(f32(share * sizes[b]))
        - _CONTACT_POWER * np.log(f32(length))
        - _ROUGHNESS_GAIN * (share * means[a, 0] + (1 - share) * means[b, 0])
    )


@helper
def _absorb(sizes: Floats, means: Floats, histograms: Floats, host: int, guest: int) -> None:
    sizes[host] += sizes[guest]
    share = f32(sizes[guest] / sizes[host])
    for c in range(means.shape[1]):
        means[host, c] += share * (means[guest, c] - means[host, c])
    for i in range(histograms.shape[1]):
        histograms[host, i] += share * (histograms[guest, i] - histograms[host, i])


@helper
def _join_borders(
    live: Ints, pairs: Ints, sums: Floats, hosts: Ints, heirs: Ints, table: Ints
) -> int:
    """Keep one border for each pair of regions, as heir to the others, and count them."""
    slots, kept = 2, 0
    while slots < 2 * len(live):
        slots *= 2
    for slot in range(slots):
        table[slot] = -1
    for border in live:
        a, b = hosts[pairs[border, 0]], hosts[pairs[border, 1]]
        if a == b:
            continue
        a, b = min(a, b), max(a, b)
        slot = (a * 2654435761 + b * 40503) >> 4 & (slots - 1)
        while table[slot] >= 0 and (pairs[table[slot], 0] != a or pairs[table[slot], 1] != b):
            slot = (slot + 1) & (slots - 1)
        if table[slot] < 0:
            pairs[border, 0], pairs[border, 1] = a, b
            table[slot], live[kept], kept = border, border, kept + 1
        else:
            heir = heirs[border] = table[slot]
            sums[heir, 0] += sums[border, 0]
            sums[heir, 1] += sums[border, 1]
    return kept
