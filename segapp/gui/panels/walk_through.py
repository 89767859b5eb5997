"""The few steps of a ready recipe, until they are closed."""

from PySide6.QtWidgets import QFrame

from segapp.gui.widgets import column, icon_button, label, row
from segapp.workspace.assays import Assay


class WalkThrough(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.title, self.steps = label(bold=True), label(wrap=True)
        close = icon_button("close", "Close these steps")
        close.clicked.connect(self.hide)
        self.setLayout(column(row(self.title, None, close), self.steps, margin=8))
        self.hide()

    def show_assay(self, assay: Assay) -> None:
        self.title.setText(assay.title)
        self.steps.setText("\n".join(f"{n}. {step}" for n, step in enumerate(assay.steps, 1)))
        self.show()
