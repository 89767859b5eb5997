"""The superpixels of a cell channel, and the chance that two neighbours lie in one cell."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from segapp.core.arrays import Floats, Ints, Mask, Spacing
from segapp.core.volume import Volume
from segapp.engine.derived.cytoplasm import Glow
from segapp.engine.evidence.objects.network.answers import Answers
from segapp.engine.evidence.objects.network.architecture import CENTREWARD, DEPTH, SEAM
from segapp.engine.graph.topology import connect
from segapp.engine.graph.weights import Distances, Graph, weigh
from segapp.engine.pixels.resample import finest_step, values_at
from segapp.engine.superpixels.borders import Borders, find_borders
from segapp.engine.superpixels.nodes import Superpixels, find_superpixels

# These were chosen by F1 on all the sets of tests/benchmarks/cells.py.
_ACROSS = 8  # superpixels across a cell
_LEAST_SIDE = 4.0  # pixels
_COMPACTNESS = 0.15
_VECTOR_SCALE = 0.3  # against the brightness
_HOPELESS = -3.5  # pixels with a lower logit get no node
_SIGMA = 1 / 3  # of exp(-d²/σ), where exp(-d²) is the chance that a link lies within one cell
_STEP_WEIGHT = 5.0
_GLOW_POWER = 1.5

# The odds of that, by logistic regression on drawn cells and the training sets.
_INTERCEPT, _PER_SEAM, _PER_PARTING, _PER_TURN = 0.93, -1.65, -1.94, -1.37

_LEAST_WEIGHT = 1e-6  # so that every node that touches a cell can be reached
_CENTRAL = 0.4


@dataclass(frozen=True, eq=False)
class CellGraph:
    superpixels: Superpixels
    side: float
    """Of a usual superpixel, in pixels along X."""
    graph: Graph
    chances: Floats
    """That each link lies within one cell."""
    lengths: Floats
    """Of each link's border."""
    centres: Ints
    """The nodes at which the network sees the centre of a cell."""
    seams: Floats
    """For each pixel, the chance that two cells meet there."""


def build_graph(
    volume: Volume,
    answers: Answers,
    signal: Floats,
    logits: Floats,
    nuclei: Mask,
    diameter: float,
    glow: Glow,
) -> CellGraph:
    """The graph covers all that may be cell, whichever nucleus it belongs to."""
    side = max(diameter / _ACROSS, _LEAST_SIDE * finest_step(volume.spacing))
    mask = (logits > _HOPELESS) | nuclei
    if volume.area is not None:
        mask &= volume.area
    superpixels = _superpixels(volume, answers, signal, mask, side)
    seams = answers.grid.give(special.expit(answers.values[:, SEAM]))
    borders = find_borders(superpixels.runs, seams[None], volume.spacing)
    inside = special.expit(values_at(logits, superpixels.centroids))
    first, second = borders.pairs.T
    chances = _link_chances(superpixels, borders, volume.spacing)
    chances *= np.minimum(2 * np.minimum(inside[first], inside[second]), 1)

    # A walker keeps to bright cytoplasm, and so follows a long cell past its neighbour's nucleus.
    heights = glow.heights(values_at(signal, superpixels.centroids)).clip(0.5)
    strengths = borders.lengths / side ** (2 if volume.shape[0] > 1 else 1)
    strengths *= ((heights[first] + heights[second]) / 2) ** (_GLOW_POWER * glow.trust)
    weights = weigh(Distances(-np.log(chances + 1e-9), strengths), _SIGMA) + _LEAST_WEIGHT
    graph = Graph(connect(len(superpixels), borders.pairs, reorder=False), weights)
    centres = _centres(superpixels, borders, answers, inside)
    return CellGraph(superpixels, side, graph, chances, borders.lengths, centres, seams)


def _superpixels(
    volume: Volume, answers: Answers, signal: Floats, mask: Mask, side: float
) -> Superpixels:
    """Their features are the brightness and the network's vectors, which turn about at a seam."""
    whole = volume.placement.whole if volume.placement else volume.shape
    sides = (max(side / step, 1) for step in volume.spacing)
    count = round(math.prod(max(n / each, 1) for n, each in zip(whole, sides, strict=True)))
    planes = np.empty((3, *volume.shape), np.float32)
    np.sqrt(signal.clip(0) + 0.05, out=planes[0])
    for plane, output in zip(planes[1:], range(CENTREWARD.start, CENTREWARD.stop), strict=True):
        plane[:] = answers.grid.give(answers.values[:, output] * _VECTOR_SCALE)
    return find_superpixels(
        planes, planes, volume.spacing, count, _COMPACTNESS, mask, 0, volume.placement
    )


def _link_chances(superpixels: Superpixels, borders: Borders, spacing: Spacing) -> Floats:
    """From the seam along a border, and the turn of the vectors and the step in light across it.

    Unlike the links of a preset, none of these needs both ends to lie in one plane.
    """
    first, second = borders.pairs.T
    step, turn_y, turn_x = (mean[second] - mean[first] for mean in superpixels.means.T)
    dz, dy, dx = (place[second] - place[first] for place in (superpixels.centroids * spacing).T)
    parting = (turn_y * dy + turn_x * dx) / np.sqrt(dz**2 + dy**2 + dx**2 + 1e-6)
    turning = _PER_PARTING * parting.clip(0) + _PER_TURN * np.sqrt(turn_y**2 + turn_x**2)
    seam = (borders.sides[:, 0, 0] + borders.sides[:, 1, 0]) / 2
    odds = _INTERCEPT + _PER_SEAM * np.log(seam + 0.02) + turning / _VECTOR_SCALE
    chances: Floats = special.expit(odds - _STEP_WEIGHT * abs(step))
    return chances


def _centres(superpixels: Superpixels, borders: Borders, answers: Answers, inside: Floats) -> Ints:
    """Nodes that lie deeper than their neighbours, and where the vectors come to rest."""
    places = answers.grid.answer_places(superpixels.centroids)
    depths = values_at(np.ascontiguousarray(answers.values[:, DEPTH]), places)
    centrality = depths * inside * (1 - np.hypot(*superpixels.means.T[1:]) / _VECTOR_SCALE)
    first, second = borders.pairs.T
    is_peak = centrality > _CENTRAL
    is_peak[np.where(centrality[first] < centrality[second], first, second)] = False
    return np.flatnonzero(is_peak)
