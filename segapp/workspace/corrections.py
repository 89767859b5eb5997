"""Gestures on the image: previewed, made into edits, and added to the project."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from segapp.core.edits import Edit, Gesture, Outline
from segapp.core.project import Entry
from segapp.io.labels import read_labels
from segapp.render.overlays import Overlay
from segapp.render.views import preview_overlay
from segapp.workspace.analyst import Analyst
from segapp.workspace.events import Event
from segapp.workspace.outcome import Request
from segapp.workspace.workspace import Workspace


@dataclass(frozen=True)
class _Wanted:
    asked: Request
    make: Callable[[Request], Edit | None]
    otherwise: str


class Corrections:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._editing, self._previewing = workspace.add_runner(), workspace.add_runner()
        self._waiting: deque[_Wanted] = deque()
        self._editing.changed.connect(self._start_next)
        workspace.started.connect(self._forget)
        self.previewed: Event[[list[Overlay]]] = Event()
        self.edited: Event[[]] = Event()
        self.class_id = 1
        """The class that the brushes and the wand assign."""
        self.radius = 4.0

    def make(self, gesture: Gesture, otherwise: str = "") -> None:
        """Each gesture sees those before it. `otherwise` is said if it comes to nothing."""
        frame, pixels = self._workspace.frame, [(int(y), int(x)) for _, y, x in gesture.points]
        if frame and frame.is_part and not any(map(frame.local, pixels)):
            otherwise = "Only the marked part can be corrected. Zoom in here, and it will follow."
        self._queue(partial(_edit, self._workspace.analyst, gesture), otherwise)

    def load_mask(self, path: Path) -> None:
        self._queue(partial(_loaded, path), "")

    def preview(self, gesture: Gesture | None) -> None:
        request = self._workspace.request()
        if gesture is None or request is None or request.layer.is_approved:
            self._previewing.cancel()
            self.previewed.emit([])
        elif not self._editing.busy:
            work = partial(_preview, self._workspace.analyst, gesture, request)
            self._previewing.submit("", work, self.previewed.emit)

    def clear(self) -> None:
        """Only the corrections on show: those of other layers and modes stay."""
        workspace, entry = self._workspace, self._workspace.entry
        if workspace.may_change(whole_image=False):
            name, shown = workspace.layer.name, set(workspace.image_layer.edits)
            edits = tuple(edit for edit in entry.work_on(name).edits if edit not in shown)
            workspace.commit_entry(entry.with_work(name, edits=edits, saved={}))

    def add_outline(self, outline: Outline) -> None:
        self._set_area((*self._workspace.entry.area, outline))

    def clear_area(self) -> None:
        self._set_area(())

    def share_area(self) -> None:
        """Give this image's analysis area to every other that is not approved."""
        project, area = self._workspace.project, self._workspace.entry.area
        entries = tuple(e if e.approved else replace(e, area=area) for e in project.entries)
        self._workspace.commit(replace(project, entries=entries))

    def _set_area(self, area: tuple[Outline, ...]) -> None:
        if self._workspace.may_change(whole_image=True):
            self._workspace.commit_entry(replace(self._workspace.entry, area=area))

    def _queue(self, make: Callable[[Request], Edit | None], otherwise: str) -> None:
        asked = self._workspace.request()
        if asked and self._workspace.may_change(whole_image=False):
            self._previewing.cancel()
            self._waiting.append(_Wanted(asked, make, otherwise))
            self._start_next()

    def _start_next(self) -> None:
        """A gesture is worked out on what the user saw, with the edits that were made since."""
        while self._waiting and not self._editing.busy:
            wanted = self._waiting.popleft()
            if (index := self._index_of(wanted.asked)) is not None:
                work = self._workspace.project.entries[index].work
                request = replace(wanted.asked, entry=replace(wanted.asked.entry, work=work))
                self._editing.submit(
                    "Correcting", partial(wanted.make, request), partial(self._add, wanted)
                )

    def _index_of(self, asked: Request) -> int | None:
        """Where a request's image is in the project now, if it and the layer still are."""
        project, index = self._workspace.project, _position(asked.project.entries, asked.entry)
        has_layer = any(layer.name == asked.layer_name for layer in project.layers)
        return index if has_layer and project.entries[index].source == asked.entry.source else None

    def _add(self, wanted: _Wanted, edit: Edit | None) -> None:
        workspace, name = self._workspace, wanted.asked.layer_name
        if edit and (index := self._index_of(wanted.asked)) is not None:
            entry = workspace.project.entries[index]
            entry = entry.with_work(name, edits=(*entry.work_on(name).edits, edit))
            workspace.commit(workspace.project.with_entry(index, entry))
            self.edited.emit()
        else:
            self.previewed.emit([])
            if wanted.otherwise:
                workspace.informed.emit(wanted.otherwise)

    def _forget(self) -> None:
        self._waiting.clear()
        self._editing.cancel()


def _position(entries: tuple[Entry, ...], entry: Entry) -> int:
    return next(index for index, other in enumerate(entries) if other is entry)


def _edit(analyst: Analyst, gesture: Gesture, request: Request) -> Edit | None:
    from segapp.analysis.correcting import edit_for

    return edit_for(analyst.result(request), gesture)


def _preview(analyst: Analyst, gesture: Gesture, request: Request) -> list[Overlay]:
    from segapp.analysis.correcting import preview_of

    edit = preview_of(analyst.result(request), gesture)
    return [preview_overlay(edit, request.z, request.frame.corner)] if edit else []


def _loaded(path: Path, request: Request) -> Edit:
    from segapp.engine.editing.editor import adopted

    frame = request.frame.whole
    mask = read_labels(path, frame.shape, frame.t, frame.image.sizes["T"])
    return adopted(mask, request.settings.mode, frame.t)
