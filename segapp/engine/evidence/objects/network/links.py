"""From a network's answers to the distances between superpixels."""

import numpy as np

from segapp.core.arrays import Floats, Ints, frozen
from segapp.engine.evidence.objects.network.architecture import CENTREWARD, DEPTH, INWARD, SEAM
from segapp.engine.jit import helper, kernel
from segapp.engine.threads import in_bands

# The odds that a link lies within one object, from what `describe_links` gives. They are fitted on
# drawn images and held-out training images by tests/benchmarks/presets.py.
_COEFFICIENTS = np.array([-0.97, 0.21, -0.65, -1.06, -1.44, -0.71, -0.52, 0.21])
_INTERCEPT = 0.39

# NumPy's integers, since a helper would be compiled anew for each of Python's.
_SEAM, _DEPTH, _INWARD, _CENTREWARD = np.array([SEAM, DEPTH, INWARD.start, CENTREWARD.start])
_STEPS = 6
_WORK = 20  # for each node, in pixels that take as long
# A node's columns. The last two are where following each kind of vector leads.
_PLACE, _OWN_SEAM, _OWN_DEPTH, _VECTOR, _CENTRE, _AXIS = np.array([0, 2, 3, 4, 6, 8])


def log_affinities(features: Floats) -> Floats:
    odds = np.einsum("ij,j->i", features, _COEFFICIENTS.astype(np.float32)) + np.float32(_INTERCEPT)
    logs: Floats = np.minimum(odds, 0) - np.log(1 + np.exp(-np.abs(odds)))
    return logs.astype(float)


def describe_links(answers: Floats, places: Floats, pairs: Ints) -> Floats:
    """For links between (y, x) places in one plane of answers: seams, depths and divergences.

    Places that follow the network's vectors gather within an object, and part across a seam.
    """
    answers, pairs = frozen(answers), frozen(pairs)
    nodes = np.empty((len(places), 10), np.float32)
    nodes[:, :2] = places
    in_bands(_describe_nodes, len(nodes), _WORK * len(nodes), answers, nodes)
    features = np.empty((len(pairs), len(_COEFFICIENTS)), np.float32)
    in_bands(_describe_pairs, len(pairs), _WORK * len(nodes), answers, nodes, pairs, features)
    return features


@kernel
def _describe_nodes(start: int, stop: int, answers: Floats, nodes: Floats) -> None:
    for i in range(start, stop):
        y, x = nodes[i, 0], nodes[i, 1]
        nodes[i, _OWN_SEAM], nodes[i, _OWN_DEPTH] = (
            _at(answers, _SEAM, y, x),
            _at(answers, _DEPTH, y, x),
        )
        for axis in range(2):
            nodes[i, _VECTOR + axis] = _at(answers, _CENTREWARD + axis, y, x)
        nodes[i, _CENTRE], nodes[i, _CENTRE + 1] = _follow(answers, _CENTREWARD, y, x)
        nodes[i, _AXIS], nodes[i, _AXIS + 1] = _follow(answers, _INWARD, y, x)


@kernel
def _describe_pairs(
    start: int, stop: int, answers: Floats, nodes: Floats, pairs: Ints, features: Floats
) -> None:
    for i in range(start, stop):
        a, b = pairs[i, 0], pairs[i, 1]
        dy, dx, length = _difference(nodes, a, b, _PLACE)
        turn_y, turn_x, turn = _difference(nodes, a, b, _VECTOR)
        y, x = nodes[a, 0] + dy / 2, nodes[a, 1] + dx / 2
        features[i, 0] = _at(answers, _SEAM, y, x)
        features[i, 1] = min(nodes[a, _OWN_SEAM], nodes[b, _OWN_SEAM])
        features[i, 2] = _at(answers, _DEPTH, y, x)
        features[i, 3] = (nodes[a, _OWN_DEPTH] + nodes[b, _OWN_DEPTH]) / 2
        features[i, 4] = max((turn_y * dy + turn_x * dx) / (length + 1e-6), 0)
        features[i, 5] = np.log(max(_difference(nodes, a, b, _CENTRE)[2] / (length + 0.5), 0.5))
        features[i, 6] = np.log(max(_difference(nodes, a, b, _AXIS)[2] / (length + 0.5), 0.5))
        features[i, 7] = turn


@helper
def _difference(nodes: Floats, a: int, b: int, column: int) -> tuple[float, float, float]:
    dy, dx = nodes[b, column] - nodes[a, column], nodes[b, column + 1] - nodes[a, column + 1]
    return dy, dx, np.sqrt(dy**2 + dx**2)


@helper
def _follow(answers: Floats, field: int, y: float, x: float) -> tuple[float, float]:
    for _ in range(_STEPS):
        y, x = y + _at(answers, field, y, x), x + _at(answers, field + 1, y, x)
    return y, x


@helper
def _at(answers: Floats, output: int, y: float, x: float) -> float:
    _, height, width = answers.shape
    y, x = min(max(y, 0), height - 1.001), min(max(x, 0), width - 1.001)
    v, u = int(y), int(x)
    upper = answers[output, v, u] + (x - u) * (answers[output, v, u + 1] - answers[output, v, u])
    lower = answers[output, v + 1, u]
    lower += (x - u) * (answers[output, v + 1, u + 1] - lower)
    return float(upper + (y - v) * (lower - upper))
