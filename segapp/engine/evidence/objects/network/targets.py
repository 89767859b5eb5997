"""What the network should answer for some labels, and how far from that it is."""

import numpy as np
from scipy import special

from segapp.core.arrays import Floats, Ints
from segapp.engine.evidence.objects.network.architecture import (
    CENTREWARD,
    DEPTH,
    FOREGROUND,
    INWARD,
    OUTPUTS,
    SEAM,
    SIZE,
)
from segapp.engine.jit import helper, kernel

UNKNOWN = -1
"""The label of a pixel that may or may not be part of an object."""

SIZE_LIMIT = 1.3
"""Of the answer `SIZE`. It stands for any size beyond."""

_LOGITS = [*range(FOREGROUND.stop), SEAM]
_INWARD, _CENTREWARD = INWARD.start, CENTREWARD.start
_SHARES = np.array([0.5, 0.5, 0.5, 0.5, 6, 1.5, 1.5, 1.5, 1.5, 1.5, 1.5], np.float32)[:, None, None]


def targets_for(labels: Ints, sizes: Floats) -> tuple[Floats, Floats]:
    """The answers for a plane of labels, and how much each counts. `sizes` has each id's `SIZE`."""
    answers, weights = np.zeros((2, OUTPUTS, len(labels) // 2, labels.shape[1] // 2), np.float32)
    _fill(labels, _depths(labels), sizes.clip(-SIZE_LIMIT, SIZE_LIMIT), answers, weights)
    return answers, weights * _SHARES


def loss_gradient(outputs: Floats, answers: Floats, weights: Floats) -> tuple[float, Floats]:
    """The mean error of a batch, and the gradient of cross-entropy for logits, else of squares."""
    errors = outputs - answers
    errors[:, _LOGITS] = special.expit(outputs[:, _LOGITS]) - answers[:, _LOGITS]
    gradient = errors * weights * np.float32(OUTPUTS / outputs.size)
    return float(np.vdot(gradient, errors)), gradient


@kernel
def _depths(labels: Ints) -> Floats:
    """About how far each pixel is from its label's rim. The unknown and the edge are no rim."""
    height, width = labels.shape
    depths = np.full((height + 2, width + 2), np.float32(40))
    for y in range(height):
        for x in range(width):
            for v, u in ((y, x + 1), (y + 1, x)):
                is_pair = v < height and u < width and min(labels[y, x], labels[v, u]) >= 0
                if is_pair and labels[y, x] != labels[v, u]:
                    depths[y + 1, x + 1] = depths[v + 1, u + 1] = 0.5
    for step in (1, -1):
        for row in range(height):
            y = row + 1 if step > 0 else height - row
            for column in range(width):
                x = column + 1 if step > 0 else width - column
                straight = min(depths[y - step, x], depths[y, x - step]) + np.float32(0.96)
                slanted = min(depths[y - step, x - 1], depths[y - step, x + 1]) + np.float32(1.37)
                depths[y, x] = min(depths[y, x], straight, slanted)
    return depths[1:-1, 1:-1].copy()


@kernel
def _fill(labels: Ints, depths: Floats, sizes: Floats, answers: Floats, weights: Floats) -> None:
    height, width = labels.shape
    areas, deepest = np.zeros(len(sizes)), np.zeros(len(sizes))
    centres = np.zeros((len(sizes), 2))
    for y in range(height):
        for x in range(width):
            label = labels[y, x]
            if label > 0:
                areas[label] += 1
                deepest[label] = max(deepest[label], depths[y, x])
                centres[label, 0] += y
                centres[label, 1] += x
    for y in range(height):
        for x in range(width):
            label, v, u = labels[y, x], y // 2, x // 2
            if label < 0:
                continue
            # Small objects and rims count for more than their area: each object is one to find.
            weight = min(max(np.sqrt(250 / areas[label]), 0.5), 2.5) if label else 0.8
            own = 2 * (y % 2) + x % 2
            answers[own, v, u] = label > 0
            weights[own, v, u] = weight * (1.5 if depths[y, x] < 2 else 1)
            if not label:
                weights[DEPTH, v, u] += 0.05
                continue
            radius = np.sqrt(areas[label] / np.pi)
            to_y, to_x = centres[label, 0] / areas[label] - y, centres[label, 1] / areas[label] - x
            length = np.sqrt(to_y**2 + to_x**2 + (0.35 * radius) ** 2)
            answers[DEPTH, v, u] += depths[y, x] / deepest[label]
            answers[_INWARD, v, u] += _slope(labels, depths, y, x, 1, 0)
            answers[_INWARD + 1, v, u] += _slope(labels, depths, y, x, 0, 1)
            answers[_CENTREWARD, v, u] += to_y / length
            answers[_CENTREWARD + 1, v, u] += to_x / length
            if depths[y, x] < 1:
                answers[SEAM, v, u] += _is_at_seam(labels, y, x)
            answers[SIZE, v, u] += sizes[label]
            for output in range(DEPTH, OUTPUTS):
                weights[output, v, u] += weight / 4
    for v in range(height // 2):
        for u in range(width // 2):
            inside = answers[0, v, u] + answers[1, v, u] + answers[2, v, u] + answers[3, v, u]
            answers[DEPTH, v, u] /= 4
            for output in range(_INWARD, OUTPUTS):
                answers[output, v, u] /= max(inside, 1)
            answers[SEAM, v, u] = min(2 * answers[SEAM, v, u], 1)


@helper
def _slope(labels: Ints, depths: Floats, y: int, x: int, dy: int, dx: int) -> float:
    total = 0.0
    for sign in (1, -1):
        v, u = y + sign * dy, x + sign * dx
        if 0 <= v < labels.shape[0] and 0 <= u < labels.shape[1] and labels[v, u] >= 0:
            total += sign * (depths[v, u] if labels[v, u] == labels[y, x] else -0.5)
        else:
            total += sign * depths[y, x]
    return total / 2


@helper
def _is_at_seam(labels: Ints, y: int, x: int) -> float:
    """Masks often leave a pixel free between objects that touch."""
    for v in range(max(y - 2, 0), min(y + 3, labels.shape[0])):
        for u in range(max(x - 2, 0), min(x + 3, labels.shape[1])):
            if labels[v, u] > 0 and labels[v, u] != labels[y, x]:
                return 1.0
    return 0.0
