"""How rough the image is within each superpixel."""

import numpy as np

from segapp.core.arrays import Floats
from segapp.engine.graph.topology import Topology
from segapp.engine.pixels.blur import blur
from segapp.engine.pixels.features import Features
from segapp.engine.superpixels.nodes import Superpixels

_GRAIN = 1.5  # pixels; what is finer than this blur is texture


def measure_roughness(features: Features, superpixels: Superpixels, topology: Topology) -> Floats:
    """The size of the fine detail, as the median over each superpixel and its neighbours.

    The median, and averaging roots, keep the superpixels along an edge from passing for rough.
    """
    detail = features.planes - blur(features.planes, _GRAIN)
    roots = np.einsum("c...,c...->...", detail, detail)[None]
    for _ in range(2):
        np.sqrt(roots, out=roots)
    deviations = (superpixels.runs.sums(roots, len(superpixels))[1:, 4] / superpixels.areas) ** 2
    nodes, counts = np.arange(len(topology)), np.diff(topology.starts) + 1
    owners = np.append(nodes, nodes.repeat(counts - 1))
    values = np.append(deviations, deviations[topology.neighbours])
    middles = counts.cumsum() - counts + (counts - 1) // 2
    medians: Floats = values[np.lexsort((values, owners))[middles]]
    return medians
