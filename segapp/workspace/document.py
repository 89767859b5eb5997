"""The project as a file: opening, saving, and a copy kept in case of a crash."""

import os
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from platformdirs import user_state_path

from segapp.core.arrangement import Arrangement
from segapp.core.errors import FileError
from segapp.core.project import Entry, Project
from segapp.io import projects
from segapp.io.atomic import make_folder
from segapp.io.fingerprint import fingerprint
from segapp.io.models import preset_name
from segapp.workspace.arranging import Found, look_into, names_fit
from segapp.workspace.events import Event
from segapp.workspace.masks import with_masks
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
        self.offered: Event[[Arrangement, tuple[str, ...], Project | None]] = Event()
        """With an arrangement and channel names to propose, and the project if none has begun."""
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

    def open_images(
        self, names: list[Path], method: Project, then: Callable[[bool], object] = lambda _: None
    ) -> None:
        """Begin a project of files and folders, with the layers and models of `method`.

        `then` follows any offer, and is told whether the project has begun without it.
        """
        inputs, given = tuple(name.absolute() for name in names), method.channel_names
        is_recipe = not method.entries
        bare = Project((), method.layers, method.spare_models, arrangement=Arrangement(inputs))

        def gather() -> tuple[Found, bool]:
            found = look_into(inputs)
            return found, bool(given and found.sources) and names_fit(
                given, found.sources[0], is_recipe
            )

        def begin(gathered: tuple[Found, bool]) -> None:
            found, is_named = gathered
            notes, wanted = found.notes, given if is_named or is_recipe else ()
            if is_named and not is_recipe:
                notes = [*notes, f"The channels are named as before: {', '.join(given)}."]
            project = replace(bare, entries=tuple(map(Entry, found.sources)))
            # A recipe's names that do not fit are an error, unless joined files may fit them.
            project = project.with_channel_names(() if found.offer and not is_named else wanted)

            def tell() -> None:
                if notes:
                    self._workspace.informed.emit(" ".join(notes))
                if found.offer:
                    self.offered.emit(found.offer, given, None if found.sources else bare)
                then(bool(found.sources))

            if found.sources:
                self.begin(project, None, then=tell)
            else:
                tell()

        self._workspace.loading.submit("Looking for images", gather, begin)

    def open_project(self, path: Path, is_backup: bool = False) -> None:
        def load() -> tuple[str, Project]:
            return fingerprint(path), projects.load_project(path)

        def begin(loaded: tuple[str, Project]) -> None:
            self._on_disk[path.resolve()], project = loaded
            self.begin(project, None if is_backup else path, stale=path if is_backup else None)

        self._workspace.loading.submit(f"Opening {path.name}", load, begin)

    def begin(
        self,
        project: Project,
        path: Path | None,
        stale: Path | None = None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        def adopt() -> None:
            self.path, self._saved, self.awaited = path, _work(self._workspace.project), None
            self.discard_backup()
            if stale:
                stale.replace(self.backup)
            self.changed.emit()
            then()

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
