"""A group of controls that folds away under its heading."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from segapp.gui.icons import icon
from segapp.gui.widgets import column, holder


class Fold(QWidget):
    def __init__(self, title: str, *contents: QWidget) -> None:
        super().__init__()
        self.heading = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setObjectName("fold")
        self.heading.setText(title)
        self.heading.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._body = holder(column(*contents))
        self.setLayout(column(self.heading, self._body))
        self.heading.clicked.connect(lambda: self.set_open(self._body.isHidden()))
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        self._body.setVisible(is_open)
        self.heading.setIcon(icon("collapse" if is_open else "expand"))
