"""The labels on show, kept up to date with the edits at the cost of the area that they touch."""

import numpy as np

from segapp.core.arrays import Array, Ints, Labels
from segapp.core.lazy import lazy
from segapp.core.project import ClassStyle
from segapp.engine.editing.corrected import Corrected
from segapp.engine.result import Result
from segapp.engine.runs import encode
from segapp.render.colouring import Colouring, colour_labels
from segapp.render.palette import COLOURS, class_colour

_MOST_COLOURED_SINGLY = 200


class Shown:
    """One computed result under a changing list of edits."""

    def __init__(self, result: Result, previous: "Shown | None") -> None:
        self.result, self._mode = result, result.pipeline.settings.mode
        self.labels: Labels = result.computed
        self._choices: Ints = np.zeros(1, int)
        self._count = 0
        if result.edits:
            self.labels = self.corrected.labels
            self.corrected.follow(result.edits)
        previous = previous if previous and previous._mode == self._mode else None
        self._colour_all(Colouring(previous.labels, previous._choices) if previous else None)

    @lazy
    def corrected(self) -> Corrected:
        return Corrected(self.result.computed, self._mode)

    def follow(self, result: Result) -> None:
        """Go over to the same computed labels under other edits."""
        edits, self.result = self.result.edits, result
        if edits == result.edits:
            return
        before, self.labels = Colouring(result.computed, self._choices), self.corrected.labels
        stayed, self._count = self.corrected.follow(result.edits), self.corrected.count
        if self._mode == "classes":
            return
        if self._count - stayed > _MOST_COLOURED_SINGLY:
            self._colour_all(before)
            return
        kept = self._choices[: stayed + 1]
        self._choices = np.pad(kept, (0, max(0, self._count + 1 - len(kept))))
        for label in range(stayed + 1, self._count + 1):
            self._choices[label] = self._free_colour(label)

    def numbering(self) -> Ints:
        if self.labels is self.result.computed:
            return np.arange(self._count + 1)
        return self.corrected.numbering()

    def colours(self, classes: tuple[ClassStyle, ...]) -> Array:
        if self._mode == "classes":
            return np.array([class_colour(classes, label) for label in range(self._count + 1)])
        colours: Array = COLOURS[self._choices]
        return colours

    def _colour_all(self, previous: Colouring | None) -> None:
        is_plain = self.labels is self.result.computed
        runs = self.result.runs if is_plain else encode(self.labels)
        self._count = int(runs.labels.max()) if is_plain else self.corrected.count
        if self._mode != "classes":
            choices = colour_labels(runs, self.labels, previous).choices
            self._choices = np.pad(choices, (0, self._count + 1 - len(choices)))

    def _free_colour(self, label: int) -> int:
        """The colour that was here if no label nearby has it, or else the one least used nearby."""
        box = self.corrected.box([label], margin=1)
        labels = self.labels[box]
        if not self.corrected.sizes[label]:
            return 0
        nearby = np.setdiff1d(encode(labels).labels, 0)
        taken = self._choices[nearby[nearby < label]]
        uses = np.bincount(taken, minlength=len(COLOURS)).astype(float)
        uses[self._choices[self.corrected.forerunner(label)]] -= 0.5
        return int(uses.argmin())
