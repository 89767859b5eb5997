"""Starting a ready recipe, on its sample or on the user's images."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from segapp.core.layer import LayerSpec
from segapp.core.project import Project
from segapp.gui.commands.command import Command
from segapp.gui.commands.dialogs import IMAGE_PATTERNS, Dialogs
from segapp.gui.commands.files import FileCommands
from segapp.gui.widgets import label
from segapp.workspace.assays import ASSAYS, Assay, Role
from segapp.workspace.deriving import adopt_layers
from segapp.workspace.events import Event
from segapp.workspace.frame import OpenFrame
from segapp.workspace.layers import show_layer
from segapp.workspace.workspace import Workspace

_ICON = QSize(72, 72)
_ONE_CHANNEL = (
    "This image has only one. If the channels are separate files, cancel and join them with "
    "File > Arrange images."
)


class RolesDialog(QDialog):
    def __init__(
        self, parent: QWidget, assay: Assay, frame: OpenFrame, guesses: Mapping[Role, str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(assay.title)
        self.boxes = {role: QComboBox() for role in assay.roles}
        form, names = QFormLayout(self), frame.image.channel_names
        form.addRow(label("Which channel shows what?", bold=True))
        if len(names) == 1:
            form.addRow(label(_ONE_CHANNEL, wrap=True))
        icons = [_icon(frame, channel) for channel in range(len(names))]
        for role, box in self.boxes.items():
            box.setIconSize(_ICON)
            for icon, name in zip(icons, names, strict=True):
                box.addItem(icon, name)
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


def _icon(frame: OpenFrame, channel: int) -> QIcon:
    """The middle of a channel, since names such as 'channel 1' say nothing."""
    depth, height, width = frame.volume.shape
    top, left = max(height - 384, 0) // 2, max(width - 384, 0) // 2
    plane = frame.volume.data[depth // 2, top : top + 384, left : left + 384, channel]
    values = np.nan_to_num(plane.astype(float), posinf=0, neginf=0)
    low, high = np.quantile(values, [0.01, 0.998])
    grey = np.ascontiguousarray((255 * (values - low) / (high - low or 1)).clip(0, 255), np.uint8)
    rows, columns = grey.shape
    image = QImage(grey.data, columns, rows, columns, QImage.Format.Format_Grayscale8)
    smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    return QIcon(QPixmap.fromImage(image.copy().scaled(_ICON * 2, *smooth)))


class AssayCommands:
    def __init__(self, dialogs: Dialogs, workspace: Workspace, files: FileCommands) -> None:
        self._dialogs, self._workspace, self._files = dialogs, workspace, files
        self.begun: Event[[Assay]] = Event()
        self.commands = [Command(f"{assay.title}…", partial(self.apply, assay)) for assay in ASSAYS]

    def try_sample(self, assay: Assay) -> None:
        def open_with(layers: tuple[LayerSpec, ...]) -> None:
            begin = partial(self._begin, assay)
            self._files.open(assay.sample_path, method=Project(layers=layers), then=begin)

        self._workspace.loading.submit("Loading the recipe", assay.layers, open_with)

    def choose_image(self, assay: Assay) -> None:
        if path := self._dialogs.to_open(assay.title, f"Images ({IMAGE_PATTERNS})"):
            self._files.open(path, method=Project(), then=partial(self.apply, assay))

    def choose_folder(self, assay: Assay) -> None:
        if path := self._dialogs.folder(assay.title):
            self._files.open(path, method=Project(), then=partial(self.apply, assay))

    def apply(self, assay: Assay) -> None:
        """To the images that are open."""
        workspace, frame = self._workspace, self._workspace.frame
        if frame is None:
            return
        submit = partial(workspace.writing.submit, "Loading the recipe")

        def adopt(layers: tuple[LayerSpec, ...]) -> None:
            adopt_layers(workspace, layers)
            self._begin(assay)

        def ask(guesses: dict[Role, str]) -> None:
            dialog = RolesDialog(self._dialogs.parent, assay, frame, guesses)
            dialog.accepted.connect(lambda: submit(partial(assay.layers, dialog.channels), adopt))
            dialog.open()

        if assay.suits_stains(frame.volume):
            submit(assay.layers_for_stains, adopt)
        elif assay.roles:
            submit(partial(assay.guess_channels, frame.whole), ask)
        else:
            submit(partial(assay.layers_for_particles, frame.whole), adopt)

    def _begin(self, assay: Assay) -> None:
        workspace = self._workspace
        workspace.go_to_layer(assay.layer)
        for layer in workspace.project.layers:  # these would only repeat other layers' outlines
            if layer.sources.minus or not layer.traits.are_instances:
                show_layer(workspace, layer.name, is_shown=False)
        self.begun.emit(assay)
