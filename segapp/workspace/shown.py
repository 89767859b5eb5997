"""A layer's labels as the window shows them, with colours that hold still."""

from dataclasses import dataclass, replace

import numpy as np

from segapp.analysis.result import Result
from segapp.core.arrays import Array, Ints, Labels
from segapp.core.boxes import whole_box
from segapp.core.patched import PatchedPlane
from segapp.engine.editing.corrected import Corrected
from segapp.engine.pixels.runs import encode
from segapp.render.colouring import Colouring, colour_labels
from segapp.render.palette import COLOURS, LIKENESS, class_colour

_MOST_COLOURED_SINGLY = 200


@dataclass(frozen=True, eq=False)
class Shown:
    """Its ids are those of `Result.corrected`, so an edit costs only the area that it touches."""

    result: Result
    choices: Ints
    """The index in `COLOURS` of each id, if ids are instances."""
    seconds: float
    """What the computed labels took."""

    def plane(self, z: int) -> Ints | PatchedPlane:
        if self.result.edits:
            return PatchedPlane(self.result.corrected.labels, z)
        plane: Ints = _working_labels(self.result)[z]
        return plane

    def at(self, z: int, y: int, x: int) -> int:
        if self.result.edits:
            return self.result.corrected.labels.at(z, y, x)
        return int(_working_labels(self.result)[z, y, x])

    @property
    def colours(self) -> Array:
        spec = self.result.segmentation.spec
        if spec.traits.are_instances:
            return np.asarray(COLOURS[self.choices])
        return np.array([class_colour(spec.classes, c) for c in range(len(self.result.numbering))])

    def under_other_edits(self, result: Result) -> "Shown":
        """`result` has the same computed labels."""
        if result is self.result or not result.segmentation.spec.traits.are_instances:
            return replace(self, result=result)
        corrected, stayed = result.corrected, self.result.corrected.highest_unchanged(result.edits)
        if corrected.count - stayed > _MOST_COLOURED_SINGLY:
            return show(result, self, self.seconds)
        choices = np.pad(self.choices[: stayed + 1], (0, corrected.count - stayed))
        for label in range(stayed + 1, corrected.count + 1):
            choices[label] = _free_colour(corrected, choices, label, stayed)
        return replace(self, result=result, choices=choices)


def show(result: Result, previous: Shown | None, seconds: float) -> Shown:
    """Each label takes the colour that was in its place in `previous`, as far as it can."""
    if not result.segmentation.spec.traits.are_instances:
        return Shown(result, np.zeros(0, int), seconds)
    labels, before = _working_labels(result), None
    if previous and len(previous.choices):
        before = Colouring(_working_labels(previous.result), previous.choices)
    runs = encode(labels) if result.edits else result.segmentation.runs
    choices = colour_labels(runs, labels, before).choices
    return Shown(result, np.pad(choices, (0, len(result.numbering) - len(choices))), seconds)


def _working_labels(result: Result) -> Labels:
    labels = result.corrected.labels if result.edits else result.segmentation.labels
    return np.asarray(labels[whole_box(labels.shape)], np.int32)


def _free_colour(corrected: Corrected, choices: Ints, label: int, stayed: int) -> int:
    """The colour that was here if it is free, or else the one most unlike those nearby."""
    if not corrected.sizes[label]:
        return 0

    def within(margin: int) -> Ints:
        found = np.unique(encode(corrected.labels[corrected.box([label], margin=margin)]).labels)
        return found[(found > 0) & (found < label)]

    touching, forerunner = within(1), corrected.forerunner(label)
    near = within(int(np.clip(2 * corrected.sizes[label] ** 0.5, 12, 60)))
    rivals = np.append(touching, near[(near > stayed) | (near == forerunner)])
    if forerunner and choices[forerunner] not in choices[rivals]:
        return int(choices[forerunner])
    costs = LIKENESS[choices[near]].sum(0) + 10 * LIKENESS[choices[rivals]].sum(0)
    costs[choices[rivals]] += 1e6
    return int((costs.argmin()) if len(near) else label % len(COLOURS))
