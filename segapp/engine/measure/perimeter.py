"""The length of each label's outline in a flat image."""

import numpy as np

from segapp.core.arrays import Floats, Ints, frozen
from segapp.core.boxes import Box
from segapp.engine.jit import helper, kernel
from segapp.engine.pixels.resample import is_oblong

REACH = 32
"""Pixels further than this from a piece of outline have no effect on its length."""


def find_perimeters(labels: Ints, core: Box, count: int, height: float, width: float) -> Floats:
    """For labels 1..count, on pixels of some height and width. The rims of holes count too.

    Only the outline within `core` is measured, so that the lengths of tiles add up.
    """
    limits = np.array([(part.start, part.stop) for part in core[1:]])
    if is_oblong((1, height, width)):
        return _outline_lengths(frozen(labels), limits, count, float(height), float(width))[1:]
    lengths: Floats = _rim_lengths(frozen(labels), limits, count)[1:] * np.sqrt(height * width)
    return lengths


@kernel
def _rim_lengths(labels: Ints, limits: Ints, count: int) -> Floats:
    """The length of a line through the rim's pixels, by the weights of Benkrid and Crookes."""
    height, width = labels.shape
    rims = np.zeros((height + 2, width + 2), np.int32)
    for y in range(height):
        for x in range(width):
            label = labels[y, x]
            if label and not _is_inner(labels, y, x):
                rims[y + 1, x + 1] = label
    lengths = np.zeros(count + 1)
    for y in range(limits[0, 0] + 1, limits[0, 1] + 1):
        for x in range(limits[1, 0] + 1, limits[1, 1] + 1):
            label = rims[y, x]
            if label:
                sides = corners = 0
                for step in (-1, 1):
                    sides += int(rims[y + step, x] == label) + int(rims[y, x + step] == label)
                    corners += int(rims[y + step, x - 1] == label)
                    corners += int(rims[y + step, x + 1] == label)
                if 2 <= sides <= 3 and corners <= 2:
                    lengths[label] += 1
                elif (sides == 0 and corners == 2) or (sides == 1 and corners == 3):
                    lengths[label] += np.sqrt(2)
                elif sides == 1 and 1 <= corners <= 2:
                    lengths[label] += (1 + np.sqrt(2)) / 2
    return lengths


@helper
def _is_inner(labels: Ints, y: int, x: int) -> bool:
    if y == 0 or x == 0 or y == labels.shape[0] - 1 or x == labels.shape[1] - 1:
        return False
    label = labels[y, x]
    return bool(
        label == labels[y - 1, x] == labels[y + 1, x] == labels[y, x - 1] == labels[y, x + 1]
    )


@kernel
def _outline_lengths(labels: Ints, limits: Ints, count: int, height: float, width: float) -> Floats:
    """The length of the pixels' outline, with its stairs made slopes.

    Weights for steps between neighbours will not do: on oblong pixels those steps point in too few
    directions. A stair's corner makes a slope of half of either side that meets there.
    """
    lengths = np.zeros(count + 1)
    for y in range(limits[0, 0], limits[0, 1]):
        for x in range(limits[1, 0], limits[1, 1]):
            label = labels[y, x]
            if not label:
                continue
            for dy in (-1, 1):
                for dx in (-1, 1):
                    below, beside = _has(labels, y + dy, x, label), _has(labels, y, x + dx, label)
                    lengths[label] += (width * (not below) + height * (not beside)) / 2
                    if not below and not beside:  # convex
                        across = _side(labels, label, y, x, 0, -dx, dy, 0)
                        down = _side(labels, label, y, x, -dy, 0, 0, dx)
                    elif below and beside and not _has(labels, y + dy, x + dx, label):  # concave
                        across = _side(labels, label, y, x + dx, 0, dx, dy, 0)
                        down = _side(labels, label, y + dy, x, dy, 0, 0, dx)
                    else:
                        continue
                    if min(across, down) == 1:
                        run, rise = across * width, down * height
                        lengths[label] -= (run + rise - np.hypot(run, rise)) / 2
    return lengths


@helper
def _side(
    labels: Ints, label: int, y: int, x: int, dy: int, dx: int, out_y: int, out_x: int
) -> int:
    """For how many steps of (dy, dx) the outline runs straight, with the outside on one hand."""
    steps = 0
    while steps < REACH - 1 and _has(labels, y, x, label):
        if _has(labels, y + out_y, x + out_x, label):
            break
        y, x, steps = y + dy, x + dx, steps + 1
    return steps


@helper
def _has(labels: Ints, y: int, x: int, label: int) -> bool:
    return 0 <= y < labels.shape[0] and 0 <= x < labels.shape[1] and labels[y, x] == label
