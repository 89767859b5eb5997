"""Planes that a file plans for and never got, as when an acquisition is stopped."""

from dataclasses import replace

import numpy as np

from segapp.core.arrays import Mask
from segapp.core.scene import Level, Scene

_STEPS = {"T": "time points", "Z": "Z planes"}


def without_absent(stored: Scene, present: Mask) -> Scene:
    """Leave out an unfinished end of T or Z, and say which planes are blank.

    `present` has a value for each index of the leading axes, and some are true.
    """
    for letter, steps in _STEPS.items():
        axis = stored.axes.find(letter, 0, present.ndim)
        if axis < 0:
            continue
        planned, finished = present.shape[axis], _finished(np.moveaxis(present, axis, 0))
        if finished < planned:
            present = present.take(range(finished), axis)
            levels = tuple(_shortened(level, axis, finished) for level in stored.levels)
            stored = replace(stored, levels=levels).noting(
                f"The acquisition ended early: {finished} of {planned} {steps} are complete, and "
                "the rest are left out."
            )
    if present.all():
        return stored
    first = zip(stored.axes, np.argwhere(~present)[0], present.shape, strict=False)
    place = ", ".join(f"{letter} = {index}" for letter, index, size in first if size > 1)
    return stored.noting(
        f"{np.count_nonzero(~present)} of {present.size} planes were never stored, and are blank. "
        f"The first is at {place}."
    )


def _finished(present: Mask) -> int:
    """How many steps along the first axis come before the end of the acquisition."""
    steps = present.reshape(len(present), -1)
    last = int(np.flatnonzero(steps.any(axis=1))[-1])
    # A channel may skip frames on purpose, so only a plane that every earlier step has is missed.
    is_unfinished = last > 0 and (steps[:last].all(axis=0) & ~steps[last]).any()
    return last if is_unfinished else last + 1


def _shortened(level: Level, axis: int, length: int) -> Level:
    return Level((*level.shape[:axis], length, *level.shape[axis + 1 :]), level.read)
