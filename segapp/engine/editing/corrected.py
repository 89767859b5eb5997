"""Computed labels with a user's edits laid over them."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Ints, Labels, Mask
from segapp.core.project import UNTOUCHED, Box, Edit
from segapp.core.settings import Mode
from segapp.engine.runs import encode

_RIM = 0.15  # a remnant is a mere rim if its area is under this times its contact squared


@dataclass(frozen=True)
class _Step:
    edit: Edit
    count: int
    """The highest id before the edit."""
    overwritten: list[tuple[Box, Labels]]


class Corrected:
    """A working copy, in which applying or undoing an edit costs as much as the area it touches.

    Its ids have gaps: computed labels keep theirs, and each edit's objects get new ones above.
    `numbering` closes the gaps. Classes keep their ids throughout.
    """

    def __init__(self, computed: Labels, mode: Mode) -> None:
        self.mode, self.computed, self.labels = mode, computed, np.array(computed, np.int32)
        runs = encode(self.labels)
        self.count = self._computed_count = int(runs.labels.max())
        self.sizes = runs.sizes(self.count).astype(np.int64)
        self._bounds = runs.bounds(self.count)
        self._by_hand = np.zeros(self.count + 1, bool)
        self._steps: list[_Step] = []

    def follow(self, edits: tuple[Edit, ...]) -> int:
        """Undo and apply until exactly `edits` are in force. Return the highest id that stayed."""
        alike = [edit is step.edit for edit, step in zip(edits, self._steps, strict=False)]
        shared = [*alike, False].index(False)
        while len(self._steps) > shared:
            step = self._steps.pop()
            for box, before in reversed(step.overwritten):
                self._write(box, before)
            self.count = step.count
        stayed = self.count
        for edit in edits[shared:]:
            self._apply(edit)
        return stayed

    def numbering(self) -> Ints:
        """The final id for each working id."""
        if self.mode == "classes":
            return np.arange(self.count + 1, dtype=np.int32)
        is_present = self.sizes[: self.count + 1] > 0
        is_present[0] = False
        numbers: Ints = np.cumsum(is_present, dtype=np.int32) * is_present
        return numbers

    def edited(self) -> Mask:
        """For each final id from 1, whether the user has had a hand in it."""
        return self._by_hand[: self.count + 1][self.numbering() > 0]

    def forerunner(self, label: int) -> int:
        """The label that had most of an edited one's pixels before."""
        step = next(step for step in reversed(self._steps) if step.count < label)
        before = step.overwritten[0][1][step.edit.pins == label - step.count]
        ids, counts = np.unique(before[:: 1 + len(before) // 1000], return_counts=True)
        return int(ids[counts.argmax()]) if len(ids) else 0

    def box(self, labels: Ints | list[int], margin: int = 0) -> Box:
        """A block that holds all of some labels."""
        bounds = self._bounds[labels]
        return self.clipped(bounds[:, 0].min(0) - margin, bounds[:, 1].max(0) + margin)

    def clipped(self, start: Ints, stop: Ints) -> Box:
        limits = zip(start.tolist(), stop.tolist(), self.labels.shape, strict=True)
        return tuple(slice(min(max(a, 0), n), min(max(b, 0), n)) for a, b, n in limits)

    def _apply(self, edit: Edit) -> None:
        step, box, pins = _Step(edit, self.count, []), edit.box, edit.pins.astype(np.int32)
        self._steps.append(step)
        before, added = self.labels[box].copy(), max(int(pins.max()), 0)
        if self.mode == "classes":
            self._make_room(max(self.count, added))
            pinned = np.where(pins > 0, pins, self.computed[box])
        else:
            first = self.count
            self._make_room(first + added)
            self._bounds[first + 1 : self.count + 1] = (
                encode(pins.clip(0)).bounds(added)[1:] + edit.corner
            )
            self._by_hand[first + 1 : self.count + 1] = edit.by_hand
            pinned = np.where(pins > 0, pins + first, 0)
        step.overwritten.append((box, before))
        self._write(box, np.where(pins == UNTOUCHED, before, pinned))
        if self.mode == "objects":
            covered = np.unique(encode(before * (pins != UNTOUCHED)).labels)
            for label in covered[(covered > 0) & (covered <= self._computed_count)].tolist():
                if self.sizes[label]:
                    self._drop_rims(label, step)

    def _drop_rims(self, label: int, step: _Step) -> None:
        """After retuning, a computed object may stick out around a fixed one. That is no object."""
        box = self.box([label])
        before = self.labels[box].copy()
        rest = before == label
        pieces, count = ndimage.label(rest)
        beside = ndimage.binary_dilation((self.computed[box] == label) & ~rest)
        contacts = np.bincount(pieces[beside], minlength=count + 1)
        power = 2 if len(self.labels) == 1 else 1.5
        is_rim = np.bincount(pieces.ravel()) < np.maximum(_RIM * contacts**power, 3 * contacts + 4)
        step.overwritten.append((box, before))
        self._write(box, np.where(is_rim[pieces] & rest, 0, before))

    def _write(self, box: Box, values: Labels) -> None:
        changed = self.labels[box] != values
        np.subtract.at(self.sizes, self.labels[box][changed], 1)
        np.add.at(self.sizes, values[changed], 1)
        self.labels[box] = values

    def _make_room(self, count: int) -> None:
        self.count = count
        if count >= len(self.sizes):  # doubling keeps the cost per edit level
            self.sizes = np.pad(self.sizes, (0, count + 1))
            self._bounds = np.pad(self._bounds, ((0, count + 1), (0, 0), (0, 0)))
            self._by_hand = np.pad(self._by_hand, (0, count + 1))


def strokes_of(edits: tuple[Edit, ...], shape: tuple[int, ...]) -> Labels:
    """The pixels that edits have put in a class; 0 elsewhere."""
    strokes = Corrected(np.zeros(shape, np.int32), "classes")
    strokes.follow(edits)
    return strokes.labels
