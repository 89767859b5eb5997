"""Starting a ready recipe, on its sample or on the user's images."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from segapp.core.layer import LayerSpec
from segapp.core.project import Project
from segapp.gui.commands.command import Command
from segapp.gui.commands.dialogs import IMAGE_PATTERNS, Dialogs
from segapp.gui.commands.files import FileCommands
from segapp.gui.widgets import label
from segapp.workspace.assays import ASSAYS, Assay, Role
from segapp.workspace.events import Event
from segapp.workspace.layers import show_layer
from segapp.workspace.workspace import Workspace


class RolesDialog(QDialog):
    def __init__(self, parent: QWidget, assay: Assay, names: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle(assay.title)
        self.boxes = {role: QComboBox() for role in assay.roles}
        form, guesses = QFormLayout(self), assay.guess_channels(names)
        form.addRow(label("Which channel shows what?", bold=True))
        for role, box in self.boxes.items():
            box.addItems(list(names))
            box.setCurrentText(guesses[role])
            form.addRow(role.caption, box)
        answers = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(answers.Ok | answers.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)
        self.finished.connect(self.deleteLater)

    @property
    def channels(self) -> dict[Role, str]:
        return {role: box.currentText() for role, box in self.boxes.items()}


class AssayCommands:
    def __init__(self, dialogs: Dialogs, workspace: Workspace, files: FileCommands) -> None:
        self._dialogs, self._workspace, self._files = dialogs, workspace, files
        self._on_start: Callable[[], object] | None = None
        self.begun: Event[[Assay]] = Event()
        self.commands = [Command(f"{assay.title}…", partial(self.apply, assay)) for assay in ASSAYS]
        workspace.started.connect(self._go_on)
        workspace.loading.failed.connect(self._forget)

    def try_sample(self, assay: Assay) -> None:
        def open_with(layers: tuple[LayerSpec, ...]) -> None:
            self._open(assay.sample_path, Project(layers=layers), lambda: self._begin(assay))

        self._workspace.loading.submit("Loading the recipe", assay.layers, open_with)

    def choose_image(self, assay: Assay) -> None:
        if path := self._dialogs.to_open(assay.title, f"Images ({IMAGE_PATTERNS})"):
            self._open(path, Project(), lambda: self.apply(assay))

    def choose_folder(self, assay: Assay) -> None:
        if path := self._dialogs.folder(assay.title):
            self._open(path, Project(), lambda: self.apply(assay))

    def apply(self, assay: Assay) -> None:
        """To the images that are open."""
        workspace, frame = self._workspace, self._workspace.frame

        def adopt(layers: tuple[LayerSpec, ...]) -> None:
            workspace.adopt_recipe(layers)
            self._begin(assay)

        def load(channels: dict[Role, str]) -> None:
            workspace.writing.submit("Loading the recipe", lambda: assay.layers(channels), adopt)

        if frame and assay.suits_stains(frame.volume):
            workspace.writing.submit("Loading the recipe", assay.layers_for_stains, adopt)
        elif frame and assay.roles:
            dialog = RolesDialog(self._dialogs.parent, assay, frame.image.channel_names)
            dialog.accepted.connect(lambda: load(dialog.channels))
            dialog.open()
        elif frame:
            load({})

    def _open(self, path: Path, method: Project, then: Callable[[], object]) -> None:
        self._on_start = then
        self._files.open(path, method=method)

    def _go_on(self) -> None:
        then, self._on_start = self._on_start, None
        if then:
            then()

    def _forget(self, error: Exception) -> None:
        self._on_start = None

    def _begin(self, assay: Assay) -> None:
        workspace = self._workspace
        workspace.go_to_layer(assay.layer)
        for layer in workspace.project.layers:  # these would only repeat other layers' outlines
            if layer.sources.minus or not layer.traits.are_instances:
                show_layer(workspace, layer.name, is_shown=False)
        self.begun.emit(assay)
