"""The area of each label's surface in a stack, by Crofton's formula.

A surface is four times its mean shadow, and a shadow is counted by the lines that leave the label.
Unlike the faces of voxels or of marching cubes, that does not count stairs.
"""

import itertools
from functools import lru_cache

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Spacing, frozen
from segapp.core.boxes import Box, corner_of
from segapp.engine.jit import kernel
from segapp.engine.measure.members import Members
from segapp.engine.measure.perimeter import REACH
from segapp.engine.pixels.runs import ROW, START, STOP

_SAMPLES = 4000  # of the sphere, which is shared out among the directions


def find_surfaces(members: Members, labels: Labels, core: Box, strides: Spacing) -> Floats:
    """`members` are those of the `core` of `labels`, so that the areas of tiles add up."""
    steps, weights = _directions(strides)
    corner, height = np.array(corner_of(core)), members.shape[1]
    exits = _count_exits(frozen(labels), members.spans, members.first_runs, corner, height, steps)
    areas: Floats = (exits * weights).sum(1)
    return areas


@lru_cache(16)
def _directions(strides: Spacing) -> tuple[Ints, Floats]:
    """Thirteen steps between voxels, and the area that leaving by each of them stands for."""
    steps = np.array([step for step in itertools.product((-1, 0, 1), repeat=3) if step > (0, 0, 0)])
    # Where planes lie far apart, a diagonal takes several pixels, or all would point along Z.
    longest = (abs(steps) * strides).max(1, keepdims=True)
    steps *= (longest / strides).round().clip(1, REACH).astype(int)
    lengths = np.linalg.norm(steps * strides, axis=1)

    z, turn = (np.arange(_SAMPLES) + 0.5) / _SAMPLES, np.arange(_SAMPLES) * np.pi * (3 - 5**0.5)
    spiral = np.column_stack([z, *(np.sqrt(1 - z**2) * [np.sin(turn), np.cos(turn)])])
    nearest = (abs(spiral @ (steps * strides).T) / lengths).argmax(1)
    shares = np.bincount(nearest, minlength=len(steps)) / _SAMPLES
    return steps, 4 * shares * np.prod(strides) / lengths


@kernel
def _count_exits(
    labels: Ints, spans: Ints, firsts: Ints, corner: Ints, height: int, steps: Ints
) -> Floats:
    exits = np.zeros((len(firsts) - 1, len(steps)))
    for row in range(len(exits)):
        for run in range(firsts[row], firsts[row + 1]):
            plane, line = divmod(spans[run, ROW], height)
            for k in range(len(steps)):
                z, y = plane + corner[0] + steps[k, 0], line + corner[1] + steps[k, 1]
                shift, stays = corner[2] + steps[k, 2], 0
                if 0 <= z < labels.shape[0] and 0 <= y < labels.shape[1]:
                    start, stop = spans[run, START] + shift, spans[run, STOP] + shift
                    stop = min(max(stop, 0), labels.shape[2])
                    for x in range(np.uintp(max(start, 0)), np.uintp(stop)):
                        stays += labels[z, y, x] == row + 1
                exits[row, k] += spans[run, STOP] - spans[run, START] - stays
    return exits
