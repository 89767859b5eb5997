"""The few steps of a ready recipe, until they are closed."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from segapp.gui.widgets import column, icon_button, label, row
from segapp.workspace.assays import Assay
from segapp.workspace.workspace import Workspace


class WalkThrough(QFrame):
    toggled = Signal(bool)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._layer = workspace, ""
        self.setObjectName("card")
        self.title, self.steps = label(bold=True), label(wrap=True)
        close = icon_button("close", "Close these steps")
        close.clicked.connect(self.hide)
        self.setLayout(column(row(self.title, None, close), self.steps, margin=8))
        workspace.started.connect(self._end_with_its_recipe)
        self.hide()

    def _end_with_its_recipe(self) -> None:
        if self._layer not in (layer.name for layer in self._workspace.project.layers):
            self.hide()

    def setVisible(self, is_visible: bool) -> None:
        super().setVisible(is_visible)
        self.toggled.emit(is_visible)

    def show_assay(self, assay: Assay) -> None:
        self._layer = assay.layer
        self.title.setText(assay.title)
        self.steps.setText("\n".join(f"{n}. {step}" for n, step in enumerate(assay.steps, 1)))
        self.show()
