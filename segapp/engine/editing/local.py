"""Small graphs around a gesture. They suit any label: computed, drawn or loaded."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from segapp.core.arrays import Floats, Ints, Labels, Mask, Planes
from segapp.core.boxes import Box
from segapp.engine.evidence.objects.evidence import LINK_SIGMA
from segapp.engine.graph.topology import connect
from segapp.engine.graph.weights import Graph, automatic_sigma, neighbour_distances, weigh
from segapp.engine.pipeline import Pipeline
from segapp.engine.pixels.runs import encode
from segapp.engine.spectral.ncut import CutTree
from segapp.engine.superpixels.borders import find_borders
from segapp.engine.superpixels.nodes import Superpixels, find_superpixels

_ACROSS_A_RIM = 0.02


@dataclass(frozen=True, eq=False)
class LocalGraph:
    superpixels: Superpixels
    graph: Graph

    def divide(self, leeway: float) -> Labels:
        """Make the Fiedler cut, and any further cut that costs less than `leeway` times as much."""
        tree = CutTree(self.graph, self.superpixels.areas, 0.75)
        return self.superpixels.paint(
            tree.halve() if leeway == 1 else tree.cut(leeway * tree.first_cost() + 1e-300)
        )

    def heat(self, node: int, time: float) -> Floats:
        """Where heat from one node is after a time, by one implicit step of diffusion."""
        laplacian = sparse.diags_array(self.graph.degrees()) - self.graph.matrix()
        system = (sparse.eye_array(len(self.graph)) + time * laplacian).tocsc()
        return np.atleast_1d(spsolve(system, np.arange(len(self.graph)) == node))


def local_planes(pipeline: Pipeline, box: Box) -> Planes:
    return np.ascontiguousarray(pipeline.evidence.pixels.smoothed[:, *box])


def local_superpixels(pipeline: Pipeline, box: Box, mask: Mask | None, size: float) -> Superpixels:
    """Superpixels of about `size` pixels each."""
    planes = local_planes(pipeline, box)
    count = max(1, int(planes[0].size / max(size, 1)))
    return find_superpixels(planes, planes, pipeline.volume.spacing, count, 15.0, mask, 3)


def link_neighbours(
    pipeline: Pipeline, box: Box, superpixels: Superpixels, looseness: float = 1, floor: float = 0
) -> LocalGraph:
    """Weights by colour, as for regions, at `looseness` times the automatic σ.

    A `floor` under the weights keeps an odd sliver from being the cheapest thing to cut off.
    """
    borders = find_borders(superpixels.runs, local_planes(pipeline, box), pipeline.volume.spacing)
    distances = neighbour_distances(superpixels, borders, 1.0)
    weights = weigh(distances, looseness * automatic_sigma(distances)) + floor * distances.strengths
    return LocalGraph(superpixels, Graph(connect(len(superpixels), borders.pairs), weights))


def link_everything(pipeline: Pipeline, box: Box, superpixels: Superpixels) -> LocalGraph:
    """Over objects and background alike: by colour, and weak at a network's rims and seams.

    The box's slices may have a step.
    """
    local, objects = link_neighbours(pipeline, box, superpixels), pipeline.objects
    if not (objects and objects.detector.undoes_firm_cuts) or len(superpixels) < 2:
        return local
    borders = find_borders(superpixels.runs, local_planes(pipeline, box), pipeline.volume.spacing)
    placed = replace(superpixels, centroids=superpixels.centroids * [p.step or 1 for p in box])
    distances = objects.detector.distances_within(box, placed, borders)
    learned = weigh(distances, LINK_SIGMA) / distances.strengths
    covered = np.bincount(
        superpixels.runs.paint()[objects.foreground[box]], None, len(local.graph) + 1
    )
    first, second = (2 * covered[1:] > superpixels.areas)[borders.pairs.T]
    # Within an object the network knows better than colour, which stops at every speckle.
    by_colour = local.graph.weights
    weights = np.where(first & second, learned * by_colour.mean(), by_colour)
    weights[first != second] *= _ACROSS_A_RIM
    return LocalGraph(superpixels, Graph(local.graph.topology, weights))


def graph_within(pipeline: Pipeline, box: Box, mask: Mask) -> LocalGraph:
    """The graph of one object or region. An object's links come from the pipeline's detector."""
    size = int(mask.sum())
    if not pipeline.objects:
        superpixels = local_superpixels(pipeline, box, mask, size / 300)
        return link_neighbours(pipeline, box, superpixels, looseness=2, floor=0.1)
    superpixels = local_superpixels(pipeline, box, mask, size / 120)
    borders = find_borders(superpixels.runs, local_planes(pipeline, box), pipeline.volume.spacing)
    distances = pipeline.objects.detector.distances_within(box, superpixels, borders)
    # Without a floor, a dim sliver of the rim may be the cheapest thing to cut off.
    weights = weigh(distances, 300) + 0.02 * distances.strengths
    return LocalGraph(superpixels, Graph(connect(len(superpixels), borders.pairs), weights))


def divided(pipeline: Pipeline, box: Box, mask: Mask, leeway: float) -> Labels | None:
    """An object or region in the parts that its own graph's cuts give, if it has several nodes."""
    graph = graph_within(pipeline, box, mask)
    if len(graph.graph) < 2:
        return None
    parts = graph.divide(leeway)
    if not pipeline.objects:
        return parts
    heights = np.ascontiguousarray(pipeline.objects.clustered[0][box])
    smooth = pipeline.objects.with_true_seams(encode(parts), heights).paint()
    return np.where(smooth > 0, smooth, parts)


def strongest_neighbour(local: LocalGraph, node: int) -> int | None:
    pairs: Ints = local.graph.topology.pairs
    links = np.flatnonzero((pairs == node).any(1))
    if not len(links):
        return None
    return int(pairs[links[local.graph.weights[links].argmax()]].sum()) - node
