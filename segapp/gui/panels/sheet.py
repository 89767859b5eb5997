"""The contact sheet: click the picture that looks right."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout, QSizePolicy, QToolButton, QWidget

from segapp.core.arrays import Array
from segapp.core.fields import Channels
from segapp.core.settings import FIELDS
from segapp.gui.canvas.canvas import Canvas
from segapp.gui.widgets import as_image, clear, column, holder, label, literal, row
from segapp.workspace.contact_sheet import Cell, ContactSheet
from segapp.workspace.workspace import Workspace

_FIRST_CHOICES = {
    "objects": ("splitting", "detection"),
    "regions": ("n_clusters", "ncut_threshold", "weight_sigma"),
    "classes": ("n_clusters", "texture", "weight_sigma"),
}


class Sheet(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(parent)
        self._workspace, self._canvas, self._sheet = workspace, canvas, ContactSheet(workspace)
        self.setWindowTitle("Contact sheet")
        self.setModal(True)
        self.across, self.down, self._grid = QComboBox(), QComboBox(), QGridLayout()
        self.cells: dict[Cell, QToolButton] = {}
        self._grid.setSpacing(2)
        self._area = holder(self._grid)
        self._area.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        hint = label("Click the picture that looks right.", faint=True)
        layout = column(
            row(label("Vary"), self.across, label("and"), self.down, None, hint),
            self._area,
            margin=8,
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)
        for box in (self.across, self.down):
            box.activated.connect(self._fill)
        self.finished.connect(self._sheet.runner.cancel)

    def begin(self) -> None:
        outcome, parent = self._workspace.outcome, self.parentWidget()
        if outcome is None or parent is None:
            return
        first = [
            name for name in _FIRST_CHOICES[outcome.request.settings.mode] if name in outcome.used
        ]
        others = [
            n
            for n in outcome.used
            if n not in ("mode", "seed", "max_size") and not isinstance(FIELDS[n], Channels)
        ]
        for box in (self.across, self.down):
            box.clear()
            for name in dict.fromkeys(first + others):
                box.addItem(FIELDS[name].label, name)
        self.down.addItem("nothing else", None)
        self.down.setCurrentIndex(1)
        self.resize(parent.size() * 0.95)
        self.show()
        self._fill()

    def _fill(self) -> None:
        frame = self._workspace.frame
        across = self.across.currentData()
        down = self.down.currentData()
        assert frame
        rows, columns = (
            range(max(a.start, b.start), min(a.stop, b.stop)) or b
            for a, b in zip(self._canvas.visible_region(), frame.region, strict=True)
        )

        def room(rows: int, columns: int) -> tuple[int, int]:
            return (self.height() - 60) // rows - 48, (self.width() - 30) // columns - 14

        clear(self._grid)
        self.cells = {}
        for cell, changes in self._sheet.fill(
            across, None if down == across else down, (rows, columns), room, self._show
        ).items():
            tile = self.cells[cell] = QToolButton(
                autoRaise=True, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextUnderIcon
            )
            tile.setText(
                " · ".join(
                    f"{value:g}" if isinstance(value, float) else str(value)
                    for value in changes.values()
                )
            )
            tile.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
            tile.clicked.connect(partial(self._adopt, changes))
            self._grid.addWidget(tile, *cell)

    def _show(self, cell: Cell, pixels: Array, caption: str) -> None:
        tile = self.cells[cell]
        tile.setIcon(QIcon(QPixmap.fromImage(as_image(pixels).copy())))
        tile.setIconSize(QSize(pixels.shape[1], pixels.shape[0]))
        tile.setText(literal(f"{tile.text()}: {caption}"))

    def _adopt(self, changes: dict[str, Any]) -> None:
        self.accept()
        self._workspace.change(**changes)
