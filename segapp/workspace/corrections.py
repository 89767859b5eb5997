"""Gestures on the image: previewed, made into edits, and added to the project."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from segapp.core.project import Edit, Outline
from segapp.io.labels import read_labels
from segapp.render.layers import Layer
from segapp.render.views import preview_layer
from segapp.workspace.events import Event
from segapp.workspace.outcome import Request
from segapp.workspace.workspace import Workspace

if TYPE_CHECKING:
    from segapp.engine.editing.editor import Editor

Gesture = Callable[["Editor"], Edit | None]


class Corrections:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._editing = workspace.add_runner(keep_all=True)
        self._previewing = workspace.add_runner()
        workspace.started.connect(self._editing.cancel)
        self.previewed: Event[[list[Layer]]] = Event()
        self.edited: Event[[]] = Event()
        self.class_id = 1
        """The class that the brushes and the wand assign."""
        self.radius = 4.0

    def make(self, gesture: Gesture, otherwise: str = "") -> None:
        """Each gesture sees those before it. `otherwise` is said if it comes to nothing."""
        workspace, asked = self._workspace, self._workspace.request()
        if asked is None:
            return
        index = workspace.index

        def work() -> Edit | None:
            project = replace(workspace.project, settings=asked.settings)
            return workspace.analyst.with_editor(
                replace(asked, project=project, entry=project.entries[index]), gesture
            )

        def add(edit: Edit | None) -> None:
            entry = workspace.project.entries[index]
            if edit and entry.source == asked.entry.source:
                workspace.commit(workspace.project.with_entry(index, edits=(*entry.edits, edit)))
                self.edited.emit()
            else:
                self.previewed.emit([])
                if otherwise:
                    workspace.informed.emit(otherwise)

        self._previewing.cancel()
        self._editing.submit("Correcting", work, add)

    def preview(self, gesture: Gesture | None) -> None:
        request = self._workspace.request()
        if gesture is None or request is None or request.frame.is_part:
            self._previewing.cancel()
            self.previewed.emit([])
        elif not self._editing.busy:
            self._previewing.submit("", lambda: self._layers(request, gesture), self.previewed.emit)

    def _layers(self, request: Request, gesture: Gesture) -> list[Layer]:
        edit = self._workspace.analyst.with_editor(request, gesture)
        return [preview_layer(edit, request.z)] if edit else []

    def load_mask(self, path: Path) -> None:
        if frame := self._workspace.frame:
            self.make(lambda editor: editor.adopt(read_labels(path, frame.volume.shape, frame.t)))

    def clear(self) -> None:
        self._change_entry(edits=(), saved=None)

    def add_outline(self, outline: Outline) -> None:
        self._change_entry(area=(*self._workspace.entry.area, outline))

    def clear_area(self) -> None:
        self._change_entry(area=())

    def share_area(self) -> None:
        """Give every image of the project this one's analysis area."""
        project, area = self._workspace.project, self._workspace.entry.area
        self._workspace.commit(
            replace(project, entries=tuple(replace(e, area=area) for e in project.entries))
        )

    def _change_entry(self, **changes: object) -> None:
        self._workspace.commit(self._workspace.project.with_entry(self._workspace.index, **changes))
