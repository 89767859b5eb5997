"""The project as a file: opening, saving, and a copy kept in case of a crash."""

import os
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from platformdirs import user_state_path

from segapp.analysis.frame import Frame
from segapp.batch.finding import find_images
from segapp.core.errors import FileError, SegappError
from segapp.core.progress import checkpoint
from segapp.core.project import Entry, Project, SavedMask
from segapp.core.source import Source
from segapp.io import projects
from segapp.io.atomic import make_folder
from segapp.io.fingerprint import fingerprint
from segapp.io.models import preset_name
from segapp.io.opening import open_source
from segapp.io.verifying import verify
from segapp.workspace.analyst import Analyst
from segapp.workspace.events import Event
from segapp.workspace.outcome import Request
from segapp.workspace.workspace import Workspace


class ChangedProject(FileError):
    """A project's file is no longer what this window opened or saved."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} has changed since you opened it, perhaps in another window. Nothing was saved."
        )
        self.path = path


def state_folder() -> Path:
    return Path(os.environ.get("SEGAPP_STATE") or user_state_path("segapp"))


class Document:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.path: Path | None = None
        self.backup = state_folder() / "recovery" / f"{uuid.uuid4().hex}{projects.SUFFIX}"
        self.changed: Event[[]] = Event()
        self._saved: object = None
        self._on_disk: dict[Path, str] = {}
        """The fingerprint of each file as this window last read or wrote it."""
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
        models = [*project.spare_models, *(layer.model for layer in project.layers)]
        return (
            any(model and preset_name(model) is None for model in models)
            or any(any(layer.class_names) for layer in project.layers)
            or any(entry.has_work for entry in project.entries)
        )

    def open_images(self, names: list[Path], method: Project) -> None:
        """Begin a project of files and folders, with the layers and models of `method`."""
        skipped: list[Path] = []

        def gather() -> Project:
            paths = find_images(names, on_skip=skipped.append)
            entries = tuple(Entry(Source(path.absolute())) for path in paths)
            return Project(entries, method.layers, method.spare_models)

        def begin(project: Project) -> None:
            self.begin(project, None)
            if skipped:
                others = f" and {len(skipped) - 1} more" if len(skipped) > 1 else ""
                note = f"Skipped as outputs of other images: {skipped[0].name}{others}."
                self._workspace.informed.emit(note)

        self._workspace.loading.submit("Looking for images", gather, begin)

    def open_project(self, path: Path, is_backup: bool = False) -> None:
        def load() -> tuple[str, Project]:
            return fingerprint(path), projects.load_project(path)

        def begin(loaded: tuple[str, Project]) -> None:
            self._on_disk[path.resolve()], project = loaded
            self.begin(project, None if is_backup else path, stale=path if is_backup else None)

        self._workspace.loading.submit(f"Opening {path.name}", load, begin)

    def begin(self, project: Project, path: Path | None, stale: Path | None = None) -> None:
        def adopt() -> None:
            self.path, self._saved, self.awaited = path, _work(self._workspace.project), None
            self.discard_backup()
            if stale:
                stale.replace(self.backup)
            self.changed.emit()

        self.awaited = project, path, stale
        self._workspace.start(project, adopt)

    def save(self, path: Path, replacing: bool = False) -> None:
        """Unless `replacing`, a file that has changed meanwhile raises `ChangedProject`."""
        project, request = self._workspace.project, self._workspace.request()
        analyst = self._workspace.analyst

        def write() -> None:
            complete, known = (
                with_masks(project, request, analyst),
                self._on_disk.get(path.resolve()),
            )
            if not replacing and known and path.exists() and fingerprint(path) != known:
                raise ChangedProject(path)
            projects.save_project(path, complete)
            self._on_disk[path.resolve()] = fingerprint(path)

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
    return replace(project, entries=tuple(replace(e, fingerprint="") for e in project.entries))


def with_masks(project: Project, shown: Request | None, analyst: Analyst) -> Project:
    """Store the computed labels of the frame on show, and of all corrected or approved ones."""
    for number, entry in enumerate(project.entries):
        checkpoint("Saving the masks", number / len(project.entries))
        request = shown if shown and shown.entry is entry else None
        if not (request or entry.has_work):
            continue
        # An image that has gone or changed, or settings that fail, must not keep work unsaved.
        with suppress(SegappError):
            entry = replace(entry, fingerprint=verify(entry))
            for spec in project.layers:
                with suppress(SegappError):
                    masks = _masks(project, entry, spec.name, request, analyst)
                    inputs = project.layer_on(entry, spec.name).inputs
                    entry = entry.with_work(spec.name, saved=masks, saved_from=inputs)
        project = project.with_entry(number, entry)
    return project


def _masks(
    project: Project, entry: Entry, name: str, shown: Request | None, analyst: Analyst
) -> dict[int, SavedMask]:
    """Those of a frame in tiles are too large, and are computed anew."""
    from segapp.analysis.channels import with_one_channel
    from segapp.analysis.segmentation import segmentation_of

    layer = project.layer_on(entry, name)
    masks = dict(layer.saved)
    if shown and not shown.frame.is_part:
        result = analyst.result(replace(shown, layer_name=name))
        masks[shown.frame.t] = result.segmentation.to_save()
    times = {edit.t for edit in layer.edits} | ({0} if layer.is_approved else set())
    if times := times - masks.keys():
        first = Frame(open_source(entry.source), area=entry.area)
        for t in () if first.is_tiled else sorted(times):
            checkpoint()
            chosen = with_one_channel(layer, first, analyst.cache)
            masks[t] = segmentation_of(replace(first, t=t), chosen).to_save()
    return masks
