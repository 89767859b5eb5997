"""Computed labels with a user's edits laid over them. This is the one place that replays edits."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import scipy  # it loads `ndimage`, which is slow to import, on first use

from segapp.core.arrays import Ints, Labels, Mask
from segapp.core.boxes import Box, corner_of, overlap, padded, shape_of, whole_box, within
from segapp.core.edits import UNTOUCHED, Edit
from segapp.core.labels import FlatRuns, LabelSource
from segapp.core.patched import PatchedLabels
from segapp.core.settings import Traits
from segapp.engine.pixels.runs import Census

_RIM = 0.15  # a remnant is a mere rim if its area is under this times its contact squared

Analysed = Callable[[Edit, Box], Mask | None]
"""Which (Y, X) pixels of a box of the image an edit may pin; None means all."""


@dataclass(frozen=True)
class _Step:
    count: int
    """The highest id before the edit."""
    overwritten: list[tuple[Box, FlatRuns]]
    changed: list[int] = field(default_factory=list)
    """Where ids are another layer's, those whose pixels the edit has changed."""


class Corrected:
    """A value: `following` gives another, at the cost of the area in which the two differ.

    Its ids have gaps: computed labels keep theirs, and each edit's objects get new ones above.
    `numbering` closes the gaps. Classes keep their ids throughout, and so do cells, which take
    those of the nuclei that they hold.
    """

    def __init__(
        self,
        computed: LabelSource,
        census: Census,
        traits: Traits,
        place: Box | None = None,
        analysed: Analysed = lambda edit, box: None,
        held: LabelSource | None = None,
    ) -> None:
        """`place` is where the labels lie in their image. Edits are clipped to it."""
        self._held = held
        self.traits, self.computed, self.labels = traits, computed, PatchedLabels(computed)
        self.place, self._analysed = place or whole_box(computed.shape), analysed
        self.count = self._computed_count = len(census.sizes) - 1
        self.sizes, self._bounds = census.sizes, census.bounds
        self._by_hand = np.zeros(self.count + 1, bool)
        self._edits: tuple[Edit, ...] = ()
        self._steps: list[_Step] = []
        """One for each edit."""

    def following(self, edits: tuple[Edit, ...]) -> Self:
        """The same computed labels under exactly `edits`."""
        shared = self._shared_steps(edits)
        if shared == len(edits) == len(self._steps):
            return self
        other = copy.copy(self)
        other.labels, other._steps = self.labels.fork(), self._steps[:shared]
        other.sizes, other._bounds = self.sizes.copy(), self._bounds.copy()
        other._by_hand, other._edits = self._by_hand.copy(), edits
        for step in reversed(self._steps[shared:]):
            for box, before in reversed(step.overwritten):
                other._write(box, other.labels[box], before.unpack())
            other.count = step.count
        for edit in edits[shared:]:
            other._apply(edit)
        return other

    def highest_unchanged(self, edits: tuple[Edit, ...]) -> int:
        """The highest id that means the same under other edits."""
        shared = self._shared_steps(edits)
        return self._steps[shared].count if shared < len(self._steps) else self.count

    def numbering(self) -> Ints:
        """The final id for each working id."""
        if not self.traits.are_instances or self.traits.shares_ids:
            return np.arange(self.count + 1, dtype=np.int32)
        is_present = self.sizes[: self.count + 1] > 0
        is_present[0] = False
        numbers: Ints = np.cumsum(is_present, dtype=np.int32) * is_present
        return numbers

    def edited(self) -> Mask:
        """For each working id, whether the user has had a hand in it."""
        by_hand = self._by_hand[: self.count + 1].copy()
        by_hand[[label for step in self._steps for label in step.changed]] = True
        return by_hand

    def forerunner(self, label: int) -> int:
        """The label that had most of an edited one's pixels before."""
        box, before = next(s for s in reversed(self._steps) if s.count < label).overwritten[0]
        beneath = before.unpack()[self.labels[box] == label]
        ids, counts = np.unique(beneath[:: 1 + len(beneath) // 1000], return_counts=True)
        return int(ids[counts.argmax()]) if len(ids) else 0

    def box(self, labels: Ints | list[int], margin: int = 0) -> Box:
        """A block that holds all of some labels."""
        bounds = self._bounds[labels]
        box = tuple(map(slice, bounds[:, 0].min(0).tolist(), bounds[:, 1].max(0).tolist()))
        return padded(box, margin, self.labels.shape)

    def _shared_steps(self, edits: tuple[Edit, ...]) -> int:
        count = min(len(edits), len(self._edits))
        if edits[:count] == self._edits[:count]:  # the usual case, without a loop in Python
            return count
        return next(index for index in range(count) if edits[index] is not self._edits[index])

    def _apply(self, edit: Edit) -> None:
        step, first, added = _Step(self.count, []), self.count, max(edit.pins.largest, 0)
        self._steps.append(step)
        if not self.traits.shares_ids:
            self._make_room(first + added if self.traits.are_instances else max(first, added))
        shared = overlap(edit.box, self.place)
        if not all(shape_of(shared)):
            return
        box, pins = within(shared, self.place), edit.pins[within(shared, edit.box)]
        if (analysed := self._analysed(edit, shared)) is not None:
            pins = np.where(analysed, pins, UNTOUCHED)
        if self.traits.shares_ids:
            self._pin_around(box, pins, step)
            return
        if self.traits.are_instances:
            if added:
                self._bounds[first + 1 : self.count + 1] = _bounds(pins, added) + corner_of(box)
            self._by_hand[first + 1 : self.count + 1] = edit.by_hand
            pinned = np.where(pins > 0, pins + first, 0)
        else:
            pinned = np.where(pins > 0, pins, self.computed[box])
        before = self.labels[box]
        step.overwritten.append((box, FlatRuns.of(before)))
        self._write(box, before, np.where(pins == UNTOUCHED, before, pinned))
        if self.traits.has_background:
            for label in np.unique(FlatRuns.of(before[pins != UNTOUCHED]).values).tolist():
                if 0 < label <= self._computed_count and self.sizes[label]:
                    self._drop_rims(label, step)

    def _pin_around(self, box: Box, pins: Ints, step: _Step) -> None:
        """Each pinned object goes to the nucleus that it holds most of. Nuclei stay covered."""
        if self._held is None:
            return
        held, before = self._held[box], self.labels[box]
        is_shared = (pins > 0) & (held > 0)
        pairs, counts = np.unique([pins[is_shared], held[is_shared]], axis=1, return_counts=True)
        owners = np.zeros(max(pins.max(), 0) + 1, np.int32)
        owners[pairs[0, counts.argsort()]] = pairs[1, counts.argsort()]
        after = np.where((pins == UNTOUCHED) | (held > 0), before, owners[pins.clip(0)])
        differs = before != after
        step.changed.extend(np.setdiff1d([before[differs], after[differs]], 0).tolist())
        starts, stops = corner_of(box), [part.stop for part in box]
        self._bounds[step.changed, 0] = np.minimum(self._bounds[step.changed, 0], starts)
        self._bounds[step.changed, 1] = np.maximum(self._bounds[step.changed, 1], stops)
        step.overwritten.append((box, FlatRuns.of(before)))
        self._write(box, before, after)

    def _drop_rims(self, label: int, step: _Step) -> None:
        """After retuning, a computed object may stick out around a fixed one. That is no object."""
        box = tuple(map(slice, *self._bounds[label].tolist()))
        before = self.labels[box]
        rest = before == label
        pieces, count = scipy.ndimage.label(rest)
        beside = _dilated((self.computed[box] == label) & ~rest)
        contacts = np.bincount(pieces[beside], minlength=count + 1)
        power = 2 if self.labels.shape[0] == 1 else 1.5
        is_rim = np.bincount(pieces.ravel()) < np.maximum(_RIM * contacts**power, 3 * contacts + 4)
        if is_rim[1:].any():
            step.overwritten.append((box, FlatRuns.of(before)))
            self._write(box, before, np.where(is_rim[pieces] & rest, 0, before))

    def _write(self, box: Box, before: Labels, after: Ints) -> None:
        changed = before != after
        np.subtract.at(self.sizes, before[changed], 1)
        np.add.at(self.sizes, after[changed], 1)
        self.labels[box] = after

    def _make_room(self, count: int) -> None:
        self.count = count
        if count >= len(self.sizes):  # doubling keeps the cost per edit level
            self.sizes = np.pad(self.sizes, (0, count + 1))
            self._bounds = np.pad(self._bounds, ((0, count + 1), (0, 0), (0, 0)))
            self._by_hand = np.pad(self._by_hand, (0, count + 1))


def _bounds(pins: Ints, count: int) -> Ints:
    """As in a `Census`, for the labels from 1. One that has been clipped away has no extent."""
    boxes = [box or whole_box((0, 0, 0)) for box in scipy.ndimage.find_objects(pins, count)]
    return np.array([((z.start, y.start, x.start), (z.stop, y.stop, x.stop)) for z, y, x in boxes])


def _dilated(mask: Mask) -> Mask:
    """By one pixel across each face. On an object's box SciPy's takes several times as long."""
    grown = mask.copy()
    for axis in range(mask.ndim):
        source, target = mask.swapaxes(0, axis), grown.swapaxes(0, axis)
        target[1:] |= source[:-1]
        target[:-1] |= source[1:]
    return grown


def no_strokes(place: Box) -> Corrected:
    """Under edits of classes, this shows the pixels that they have put in a class; 0 elsewhere."""
    nothing = np.broadcast_to(np.int32(0), shape_of(place))
    census = Census(np.array([nothing.size]), np.zeros((1, 2, 3), np.int32))
    return Corrected(nothing, census, Traits(are_instances=False, has_background=False), place)


def strokes_of(edits: tuple[Edit, ...], place: Box) -> Labels:
    return no_strokes(place).following(edits).labels[whole_box(shape_of(place))]
