"""Opening, saving and recovering, with the questions that keep work from being lost."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QTimer
from PySide6.QtWidgets import QMessageBox

from segapp.core.project import Project
from segapp.gui.commands.arranging import ArrangeCommands
from segapp.gui.commands.dialogs import IMAGE_PATTERNS, Dialogs, remember
from segapp.gui.panels.arrange_dialog import ArrangeDialog
from segapp.gui.widgets import Answer, ask
from segapp.io import models, projects
from segapp.io.atomic import make_folder
from segapp.io.methods import load_channel_names, load_layers
from segapp.io.samples import sample_images
from segapp.io.verifying import ChangedImage, MissingImage, accepting_change, relocated
from segapp.workspace.channel_names import adopt_named_recipe
from segapp.workspace.document import ChangedProject, Document
from segapp.workspace.workspace import Workspace

_ANSWER = QMessageBox.StandardButton
_SAVE_AS, _REPLACE = "Save under another name…", "Replace it"
PROJECT_FILTER = f"Project (*{projects.SUFFIX})"


class FileCommands:
    def __init__(self, dialogs: Dialogs, workspace: Workspace) -> None:
        self._dialogs, self._workspace = dialogs, workspace
        self.document = Document(workspace)
        self.arranging = ArrangeCommands(dialogs, workspace, lambda p: self.document.begin(p, None))
        self.document.offered.connect(self.arranging.offer)
        self._asked_for: Path | None = None
        self._after_saving: Callable[[], object] | None = None
        self._after_loading: Callable[[], object] | None = None
        # The lock tells other windows that this backup's owner is alive.
        self._lock = QLockFile(f"{self.document.backup}.lock")
        self._backup_timer = QTimer(dialogs.parent, singleShot=True, interval=1000)
        self._backup_timer.timeout.connect(self._back_up)
        workspace.project_changed.connect(self._schedule_backup)
        workspace.started.connect(self._remember)
        workspace.frame_changed.connect(self._note_frame)
        workspace.loading.failed.connect(self._offer_remedy)
        workspace.writing.failed.connect(self._offer_other_save)
        self.document.changed.connect(self._go_on)

    def open(
        self, *paths: Path, method: Project | None = None, then: Callable[[], object] = lambda: None
    ) -> None:
        """Open images, folders or a project; or apply a recipe or a model to what is open.

        `then` follows once images are on show as the user has arranged them.
        """
        first, suffix = paths[0], paths[0].suffix.lower()

        def begin() -> None:
            self._asked_for, self._after_loading = first, None
            if suffix == projects.SUFFIX:
                self.document.open_project(first)
            else:
                go_on = partial(self._once_arranged, then)
                self.document.open_images(list(paths), method or self._workspace.project, go_on)

        if suffix in (".toml", models.SUFFIX):
            self.open_with(first)
        else:
            self.unless_work_is_lost(begin)

    def open_with(self, name: Path | str, *paths: Path) -> None:
        """Take up a recipe, a model or a preset, and open any images with it."""

        def load() -> Project:
            return Project(layers=load_layers(name), channel_names=load_channel_names(name))

        def use(method: Project) -> None:
            if paths:
                self.open(*paths, method=method)
            else:
                adopt_named_recipe(self._workspace, method)

        self._workspace.loading.submit(f"Loading {Path(name).name}", load, use)

    def open_sample(self, name: str) -> None:
        path = sample_images()[name]
        self.open_with(path.with_suffix(".toml"), path)

    def choose(self, preset: str | None = None) -> None:
        kinds = f"Images and projects ({IMAGE_PATTERNS} *{projects.SUFFIX})", "All files (*)"
        if path := self._dialogs.to_open("Open", *kinds):
            if preset:
                self.open_with(preset, path)
            else:
                self.open(path)

    def choose_folder(self) -> None:
        if path := self._dialogs.folder("Open a folder of images"):
            self.open(path)

    def choose_method(self) -> None:
        if path := self._dialogs.to_open(
            "Load a recipe or model", f"Recipe or model (*.toml *{models.SUFFIX})"
        ):
            self.open(path)

    def save(self, ask_name: bool = False) -> bool:
        path = None if ask_name else self.document.path
        if path is None and (
            chosen := self._dialogs.to_save("Save the project", "", PROJECT_FILTER)
        ):
            path = chosen[0]
        if path:
            self.document.save(path)
            remember(path)
        return path is not None

    def unless_work_is_lost(self, go_on: Callable[[], object]) -> None:
        """Go on at once, or once the work is saved or given up, or not at all."""
        answer: Answer = _ANSWER.Discard
        if self.document.has_unsaved_work:
            question = "Save your work as a project first?"
            answer = ask(
                self._dialogs.parent, question, _ANSWER.Save, _ANSWER.Discard, _ANSWER.Cancel
            )
        if answer == _ANSWER.Discard:
            go_on()
        elif answer == _ANSWER.Save and self.save():
            self._after_saving = go_on

    def offer_recovery(self) -> bool:
        """Offer the newest work that a crash left behind. Return whether it is being opened."""
        backups = self.document.backup.parent.glob(f"[!.]*{projects.SUFFIX}")
        for backup in sorted(backups, key=lambda path: -path.stat().st_mtime):
            lock = QLockFile(f"{backup}.lock")
            lock.setStaleLockTime(0)  # stale only if its process is gone
            if not lock.tryLock(0):
                continue
            lock.unlock()
            question = "segapp ended with unsaved work. Open it again? Ignore keeps it for later."
            answer = ask(
                self._dialogs.parent, question, _ANSWER.Open, _ANSWER.Discard, _ANSWER.Ignore
            )
            if answer == _ANSWER.Discard:
                backup.unlink()
            elif answer == _ANSWER.Open:
                self._asked_for = None
                self.document.open_project(backup, is_backup=True)
                return True
        return False

    def close(self) -> None:
        self._backup_timer.stop()
        self.document.discard_backup()
        self._lock.unlock()

    def _once_arranged(self, then: Callable[[], object], has_begun: bool) -> None:
        def go_on(is_accepted: int) -> None:
            if is_accepted and self._workspace.loading.busy:
                self._after_loading = then
            elif is_accepted or has_begun:
                then()

        if offers := [d for d in self._dialogs.parent.findChildren(ArrangeDialog) if d.isVisible()]:
            offers[-1].finished.connect(go_on)
        else:
            go_on(False)

    def _note_frame(self) -> None:
        then, self._after_loading = self._after_loading, None
        if then:
            then()

    def _remember(self) -> None:
        if self._asked_for:
            remember(self._asked_for)

    def _schedule_backup(self) -> None:
        if not self._backup_timer.isActive():
            self._backup_timer.start()

    def _back_up(self) -> None:
        if self.document.has_unsaved_work and not self._lock.isLocked():
            make_folder(self.document.backup.parent)
            self._lock.tryLock(0)
        self.document.back_up()

    def _go_on(self) -> None:
        if go_on := self._stop_waiting():
            go_on()

    def _stop_waiting(self) -> Callable[[], object] | None:
        go_on, self._after_saving = self._after_saving, None
        return go_on

    def _offer_other_save(self, error: Exception) -> None:
        """What waits for a save goes on waiting only if there is another try."""
        if isinstance(error, ChangedProject):
            question = f"{error} Replacing it loses what was saved there."
            answer = ask(self._dialogs.parent, question, _SAVE_AS, _REPLACE, _ANSWER.Cancel)
            if answer == _REPLACE:
                self.document.save(error.path, replacing=True)
                return
            if answer == _SAVE_AS and self.save(ask_name=True):
                return
        self._stop_waiting()

    def _offer_remedy(self, error: Exception) -> None:
        """Find a moved image again, or go on with a changed one."""
        self._after_loading = None
        awaited, self.document.awaited = self.document.awaited, None
        project = awaited[0] if awaited else self._workspace.project
        if isinstance(error, MissingImage):
            found = self._dialogs.to_open(
                f"Where is {error.path.name} now?", f"Images ({IMAGE_PATTERNS})"
            )
            if found is None:
                return
            project = relocated(project, found.parent, found)
        elif isinstance(error, ChangedImage) and self._dialogs.confirm(f"{error} Use it anyway?"):
            entries = (
                accepting_change(e) if e.source.path == error.path else e for e in project.entries
            )
            project = replace(project, entries=tuple(entries))
        else:
            return
        if awaited:
            self.document.begin(project, *awaited[1:])
        else:
            self._workspace.amend(project)
