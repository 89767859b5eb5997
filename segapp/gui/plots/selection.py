"""The one object that the table, the plot and the image all show as chosen."""

import numpy as np

from segapp.core.boxes import Shape
from segapp.gui.canvas.canvas import Canvas
from segapp.render.views import highlight_overlay
from segapp.workspace.events import Event
from segapp.workspace.outcome import Outcome
from segapp.workspace.picking import have_same_labels, voxel_in
from segapp.workspace.workspace import Workspace


class Selection:
    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        self._workspace, self._canvas = workspace, canvas
        self._outcome: Outcome | None = None
        self._exported = 0
        self.changed: Event[[]] = Event()

    @property
    def label(self) -> int:
        """The frame's own id of it, or 0."""
        return _own(self._outcome, self._exported) if self._outcome and self._exported else 0

    def follow(self, outcome: Outcome) -> None:
        """It stays chosen for as long as its id means the same, as in a film's other frames."""
        last, self._outcome = self._outcome, outcome
        if not (last and self._exported):
            return
        if have_same_labels(last.result, outcome.result):
            if label := _own(last, self._exported):  # linking may have renamed it
                self._exported = int(outcome.exported(label))
        elif not _are_of_one_film(last, outcome):
            self._exported = 0
        self._show()

    def choose(self, label: int) -> None:
        """By the frame's own id, and bring it into view."""
        if outcome := self._current():
            result, (top, left) = outcome.result, outcome.request.frame.corner
            if outcome.request.settings.traits.are_instances:
                centre = result.runs.bounds(result.row_count)[label].mean(0)
                z, y, x = voxel_in(result.stack, label, centre)
                self._canvas.sought.emit((z, y + top, x + left))
            self._take(outcome, label)

    def choose_at(self, voxel: Shape) -> None:
        outcome = self._current()
        if outcome and (local := outcome.request.frame.local((voxel[1], voxel[2]))):
            self._take(outcome, int(outcome.result.stack[voxel[0]][local]))

    def _current(self) -> Outcome | None:
        outcome = self._outcome
        return outcome if outcome and outcome.request.frame is self._workspace.frame else None

    def _take(self, outcome: Outcome, label: int) -> None:
        self._exported = int(outcome.exported(label))
        self._show()

    def _show(self) -> None:
        overlays = []
        if (outcome := self._current()) and (label := self.label):
            stack = outcome.result.stack
            overlays.append(highlight_overlay(stack[self._workspace.z], [label]).through(stack))
        self._canvas.set_overlays("highlight", overlays)
        self.changed.emit()


def _own(outcome: Outcome, exported: int) -> int:
    return int(np.argmax(outcome.exported(np.arange(outcome.result.row_count + 1)) == exported))


def _are_of_one_film(first: Outcome, second: Outcome) -> bool:
    name, film = first.request.layer_name, first.request.tracks.film
    is_same = second.request.layer_name == name and second.request.tracks.film is film
    return is_same and name in first.ids and name in second.ids
