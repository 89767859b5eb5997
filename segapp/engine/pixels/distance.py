"""Exact distance transforms of a mask, by lower envelopes of parabolas along each axis."""

import math

import numpy as np

from segapp.core.arrays import Floats, Labels, Mask, Spacing, frozen
from segapp.engine.jit import helper, kernel
from segapp.engine.threads import in_bands


def squared_depths(mask: Mask, spacing: Spacing) -> Floats:
    """The squared distance to the nearest pixel outside the mask. The image's edge is no rim."""
    farthest = np.float32(np.sum(np.square(np.multiply(mask.shape, spacing))))
    depths: Floats = np.ascontiguousarray(mask * farthest)
    _sweep(depths, np.zeros(mask.shape, np.int32), mask, spacing)
    return depths


def labels_by_power(labels: Labels, depths: Floats, spacing: Spacing) -> Labels:
    """Give each pixel the label at the centre of the inscribed ball that it lies deepest in.

    Depth is the power, r² - d², so two balls share their overlap along their common chord.
    `depths` are the squared ones of the labelled pixels.
    """
    labels = labels.copy()
    _sweep(-depths, labels, labels > 0, spacing)
    return labels


def _sweep(costs: Floats, labels: Labels, mask: Mask, spacing: Spacing) -> None:
    """In place, lower each cost to the least of cost + distance², and take that pixel's label."""
    mask = frozen(np.ascontiguousarray(mask))
    for axis, length in enumerate(mask.shape):
        if length > 1:
            shape = math.prod(mask.shape[:axis]), length, -1
            lines = (array.reshape(shape) for array in (costs, labels, mask))
            in_bands(_sweep_lines, mask.size // length, mask.size, *lines, float(spacing[axis]))


@kernel
def _sweep_lines(
    start: int, stop: int, costs: Floats, labels: Labels, mask: Mask, step: float
) -> None:
    length = costs.shape[1]
    hull, ids = np.empty((3, length + 1)), np.empty(length, np.int32)
    for line in range(start, stop):
        i, k = divmod(line, costs.shape[2])
        first = 0
        while first < length:
            past = first
            while past < length and mask[i, past, k]:
                past += 1
            if past > first:  # nothing beyond the ends of a run can be nearer than they are
                _sweep_run(costs[i, :, k], labels[i, :, k], first, past, step**2, hull, ids)
            first = past + 1


@helper
def _sweep_run(
    costs: Floats, labels: Labels, first: int, past: int, weight: float, hull: Floats, ids: Labels
) -> None:
    place, cost, onset = 0, 1, 2
    top = -1
    for j in range(max(first - 1, 0), min(past + 1, len(costs))):
        crossing = -np.inf
        while top >= 0:
            gap = j - hull[place, top]
            crossing = j - gap / 2 + (costs[j] - hull[cost, top]) / (2 * weight * gap)
            if crossing > hull[onset, top]:
                break
            top -= 1
        top += 1
        hull[place, top], hull[cost, top], hull[onset, top] = j, costs[j], crossing
        ids[top] = labels[j]
    hull[onset, top + 1], top = np.inf, 0
    for j in range(first, past):
        while hull[onset, top + 1] < j:
            top += 1
        costs[j] = hull[cost, top] + weight * (j - hull[place, top]) ** 2
        labels[j] = ids[top]
