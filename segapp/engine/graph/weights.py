"""Weighted graphs as arrays, and the weights between neighbouring superpixels."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from segapp.core.arrays import Floats, Ints, frozen
from segapp.engine.graph.topology import Topology
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

SALIENCE_SIGMA = 30.0
"""The σ that suits distances from salience. It is about what suits those between mean colours."""
DISTINCT_WEIGHT = 0.002
"""At that σ, the weight across a border of salience 1. The default threshold just cuts it."""
_STEEPNESS = 3.5  # the power of salience by which weights fall


@dataclass(frozen=True, eq=False)
class Graph:
    topology: Topology
    weights: Floats
    """One for each of the topology's pairs."""

    def __len__(self) -> int:
        return len(self.topology)

    def degrees(self) -> Floats:
        ends = self.topology.pairs.ravel()
        return np.bincount(ends, np.repeat(self.weights, 2), len(self)).astype(float)

    def rows(self) -> tuple[Ints, Ints, Floats]:
        """The weight matrix in compressed sparse rows: starts, neighbours and weights."""
        topology = self.topology
        return topology.starts, topology.neighbours, frozen(self.weights[topology.edges])

    def matrix(self) -> sparse.csr_array:
        return sparse.csr_array(self.rows()[::-1], shape=(len(self), len(self)))


@dataclass(frozen=True, eq=False)
class Distances:
    """What the weights are made of: weight = strength * exp(-squared / σ)."""

    squared: Floats
    strengths: Floats


def neighbour_distances(
    superpixels: Superpixels, borders: Borders, boundary_weight: float
) -> Distances:
    """Distances between mean features, with `boundary_weight` times the evidence of the border.

    A border counts against a link where it is short, where the image steps across it, and where it
    is a line that is darker or brighter than both superpixels.
    """
    first, second = superpixels.means[borders.pairs.T]
    squared = ((first - second) ** 2).sum(1)
    if boundary_weight == 0 or not len(squared):
        return Distances(squared, np.ones(len(squared)))
    near, far = borders.sides[:, 0], borders.sides[:, 1]
    step, line = near - far, (near + far - first - second) / 2
    evidence = (step**2 + line**2).sum(1)
    lengths = borders.lengths / borders.lengths.mean()
    return Distances(squared + boundary_weight * evidence, lengths ** min(boundary_weight, 1))


def salient_distances(
    plain: Distances, levels: Floats, lengths: Floats, weight: float
) -> Distances:
    """From the `plain` distances at a `weight` of 0 to those by log salience alone from 1.

    Weights level off at 1 within an even area, and fall as a power, not exponentially, beyond. So
    the eigenvalues of clear regions stay above rounding, and in order.
    """
    share = min(weight, 1)
    squared = SALIENCE_SIGMA * np.logaddexp(0, _STEEPNESS * levels - np.log(DISTINCT_WEIGHT))
    strengths = (lengths / lengths.mean()) ** share
    return Distances((1 - share) * plain.squared + weight * squared, strengths)


def automatic_sigma(distances: Distances) -> float:
    """A σ at which ordinary differences between neighbours leave the link strong."""
    if not len(distances.squared):
        return 1.0
    return round_figures(max(0.4 * float(np.sqrt(distances.squared).mean()) ** 2, 12.0))


def round_figures(value: float) -> float:
    """Three significant figures, so that an automatic value can be typed back as it is shown."""
    return float(f"{value:.3g}")


def weigh(distances: Distances, sigma: float) -> Floats:
    weights: Floats = distances.strengths * np.exp(-distances.squared / sigma)
    return weights
