"""The project as a file: opening, saving, and a copy kept in case of a crash."""

import os
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_state_path

from segapp.batch.finding import find_images
from segapp.batch.slides import is_large
from segapp.core.errors import SegappError
from segapp.core.progress import checkpoint
from segapp.core.project import Entry, Project, SavedMasks, Source
from segapp.io import projects
from segapp.io.atomic import make_folder
from segapp.io.models import preset_name
from segapp.io.opening import open_source
from segapp.workspace.events import Event
from segapp.workspace.workspace import Workspace

if TYPE_CHECKING:
    from segapp.engine.result import Result


def state_folder() -> Path:
    return Path(os.environ.get("SEGAPP_STATE") or user_state_path("segapp"))


class Document:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.path: Path | None = None
        self.backup = state_folder() / "recovery" / f"{uuid.uuid4().hex}{projects.SUFFIX}"
        self.changed: Event[[]] = Event()
        self._saved: object = None
        self._backed_up: Project | None = None
        self._backing_up = workspace.add_runner()
        self.awaited: tuple[Project, Path | None, Path | None] | None = None
        """What `begin` was last called with, until it has succeeded."""

    @property
    def has_unsaved_work(self) -> bool:
        """Settings alone count only once there is a file; they carry over to the next image."""
        project = self._workspace.project
        if self.path:
            return _work(project) != self._saved
        taught = project.model is not None and preset_name(project.model) is None
        return (
            taught
            or any(project.class_names)
            or any(e.edits or e.area or e.approved for e in project.entries)
        )

    def open_images(self, names: list[Path], method: Project) -> None:
        """Begin a project of files and folders, with the settings and model of `method`."""

        def gather() -> Project:
            return replace(
                method, entries=tuple(Entry(Source(path.absolute())) for path in find_images(names))
            )

        self._workspace.loading.submit(
            "Looking for images", gather, lambda project: self.begin(project, None)
        )

    def open_project(self, path: Path, is_backup: bool = False) -> None:
        def begin(project: Project) -> None:
            self.begin(project, None if is_backup else path, stale=path if is_backup else None)

        self._workspace.loading.submit(
            f"Opening {path.name}", lambda: projects.load_project(path), begin
        )

    def begin(self, project: Project, path: Path | None, stale: Path | None = None) -> None:
        def adopt() -> None:
            self.path, self._saved, self.awaited = path, _work(self._workspace.project), None
            self.discard_backup()
            if stale:
                stale.replace(self.backup)
            self.changed.emit()

        self.awaited = project, path, stale
        self._workspace.start(project, adopt)

    def save(self, path: Path) -> None:
        project, request = self._workspace.project, self._workspace.request()

        def write() -> None:
            shown = None
            with suppress(SegappError):  # settings that fail must not keep work from being saved
                if request:
                    shown = request.entry, request.frame.t, self._workspace.analyst.result(request)
            projects.save_project(path, with_masks(project, shown))

        def done(_: None) -> None:
            self.path, self._saved = path, _work(project)
            self.back_up()
            self.changed.emit()
            self._workspace.informed.emit(f"Saved {path}")

        self._workspace.writing.submit(f"Saving {path.name}", write, done)

    def back_up(self) -> None:
        """Keep a copy of unsaved work. It holds the edits, from which the masks follow."""
        project = self._workspace.project

        def write() -> None:
            make_folder(self.backup.parent)
            projects.save_project(self.backup, project)

        if not self.has_unsaved_work:
            self.discard_backup()
        elif project is not self._backed_up:
            self._backed_up = project
            self._backing_up.submit("", write)

    def discard_backup(self) -> None:
        self._backed_up = None
        self._backing_up.finish()
        self.backup.unlink(missing_ok=True)


def _work(project: Project) -> object:
    """What the user has put into a project; looking at an image is no change."""
    entries = tuple((e.source, e.area, e.edits, e.approved) for e in project.entries)
    return replace(project, entries=()), entries


def with_masks(project: Project, shown: "tuple[Entry, int, Result] | None") -> Project:
    """Store the final mask of the frame on show, and of all that were corrected or approved."""
    from segapp.batch.frames import frame_result

    for number, entry in enumerate(project.entries):
        masks = dict(project.saved_masks(entry))
        times = {edit.t for edit in entry.edits} | ({0} if entry.approved else set())
        if shown and shown[0] is entry and shown[2].pipeline.volume.sample is None:
            masks[shown[1]] = shown[2].stack
            times.discard(shown[1])
        checkpoint("Saving the masks", number / len(project.entries))
        # An image that has gone or changed must not keep the edits from being saved.
        with suppress(SegappError):
            if (
                times
                and projects.verify(entry)
                and not is_large(image := open_source(entry.source))
            ):
                masks |= {t: frame_result(project, entry, image, t).stack for t in times}
        if masks:
            project = project.with_entry(number, saved=SavedMasks(project.inputs(entry), masks))
    return project
