"""From the answers for a stack to the distances between supervoxels."""

import numpy as np
from scipy import ndimage, special

from segapp.core.arrays import Floats, Ints
from segapp.core.boxes import Shape
from segapp.engine.evidence.objects.evidence import LINK_SIGMA
from segapp.engine.evidence.objects.network.architecture import DEPTH, SEAM
from segapp.engine.evidence.objects.network.sections import CENTREWARD_3D, INWARD_3D, StackAnswers
from segapp.engine.evidence.objects.valleys import border_strengths
from segapp.engine.graph.weights import Distances
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

# The odds that a link lies within one object, from what `describe_stack_links` gives. They are
# fitted on drawn stacks by tests/benchmarks/volumes.py.
_COEFFICIENTS = np.array([-1.48, 0.37, -1.34, -2.26, -0.05, -0.81, -1.81, -2.12, -1.1], np.float32)
_INTERCEPT = 0.47

_STEPS = 6


def judge_stack_links(
    answers: StackAnswers,
    corner: Shape,
    superpixels: Superpixels,
    borders: Borders,
    diameter: float,
) -> Distances:
    """At the automatic σ, exp(-d²/σ) is the chance that a link lies within one object.

    The supervoxels cover a box of the image that begins at `corner`.
    """
    features = describe_stack_links(answers, superpixels.centroids + corner, borders.pairs)
    odds = np.einsum("ij,j->i", features, _COEFFICIENTS).astype(float) + _INTERCEPT
    return Distances(-LINK_SIGMA * special.log_expit(odds), border_strengths(borders, 3, diameter))


def describe_stack_links(answers: StackAnswers, points: Floats, pairs: Ints) -> Floats:
    """For links between (z, y, x) points of the image: seams, depths, divergences and slant.

    Places that follow the network's vectors gather within an object, and part across a seam.
    """
    # On these axes a step is equally long in every direction.
    cubic = np.array(answers.spacing, np.float32)[:, None]
    places = answers.grid.answer_places(points).T.astype(np.float32) * cubic
    first, second = pairs.T

    def at(output: int, where: Floats) -> Floats:
        field = answers.values[:, output]
        values: Floats = ndimage.map_coordinates(field, where / cubic, order=1, mode="nearest")
        return values

    def vectors(outputs: tuple[int, ...], where: Floats) -> Floats:
        return np.stack([at(output, where) for output in outputs])

    def across(of_nodes: Floats) -> Floats:
        differences: Floats = of_nodes.take(second, 1) - of_nodes.take(first, 1)
        return differences

    steps, turns = across(places), across(vectors(CENTREWARD_3D, places))
    lengths, middles = np.linalg.norm(steps, axis=0) + 1e-6, places.take(first, 1) + steps / 2

    def divergence(outputs: tuple[int, ...]) -> Floats:
        ends = places
        for _ in range(_STEPS):
            ends = ends + vectors(outputs, ends)
        ratios = np.linalg.norm(across(ends), axis=0) / (lengths + 0.5)
        logs: Floats = np.log(ratios.clip(0.25))
        return logs

    seams, depths = at(SEAM, places), at(DEPTH, places)
    columns = (
        at(SEAM, middles),
        np.minimum(seams[first], seams[second]),
        at(DEPTH, middles),
        (depths[first] + depths[second]) / 2,
        ((turns * steps).sum(0) / lengths).clip(0),
        divergence(CENTREWARD_3D),
        divergence(INWARD_3D),
        np.linalg.norm(turns, axis=0),
        np.abs(steps[0]) / lengths,
    )
    return np.stack(columns, 1, dtype=np.float32)
