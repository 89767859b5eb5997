"""The strip that shows a first image as each thing that could be found in it. One click chooses."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from segapp.core.arrays import Array
from segapp.core.layer import LayerSpec
from segapp.gui.icons import icon
from segapp.gui.widgets import as_image, column, label, row, tip
from segapp.workspace.subjects import FIRST_LOOKS, SUBJECTS, FirstLook, find
from segapp.workspace.workspace import Workspace


class Chooser(QWidget):
    ended = Signal()
    """The user has chosen, or came with a recipe."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._looks = workspace, FirstLook(workspace)
        self.is_wanted = True
        self._shown_for: object = None
        self.tiles = {subject: self._tile(subject) for subject in FIRST_LOOKS}
        question = row(
            label("What should segapp find?", bold=True),
            label("Click the picture that fits best. It can be tuned afterwards.", faint=True),
            None,
        )
        question.setSpacing(12)
        layout = column(question, row(*self.tiles.values()), margin=10)
        layout.setStretch(1, 1)
        layout.setSpacing(8)
        self.setLayout(layout)
        workspace.project_changed.connect(self._end_if_chosen)
        workspace.outcome_changed.connect(self._fill)

    def end(self) -> None:
        if self.is_wanted:
            self.is_wanted = False
            self._looks.runner.cancel()
            self.ended.emit()

    def _tile(self, subject: str) -> QToolButton:
        tile = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        tile.setObjectName("tile")
        tile.setText(subject.capitalize())
        tile.setToolTip(tip(SUBJECTS[subject].capitalize()))
        tile.setIcon(icon(subject))
        tile.setIconSize(QSize(40, 40))
        tile.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        tile.clicked.connect(partial(self._choose, subject))
        return tile

    def _choose(self, subject: str) -> None:
        self.end()
        find(self._workspace, subject)

    def _end_if_chosen(self) -> None:
        project = self._workspace.project
        if self.is_wanted and (
            project.layers != (LayerSpec(),) or any(e.has_work for e in project.entries)
        ):
            self.end()

    def _fill(self) -> None:
        """Once the image itself has its result."""
        outcome = self._workspace.outcome
        if self.is_wanted and outcome and outcome.request.frame.image is not self._shown_for:
            self._shown_for, tile = outcome.request.frame.image, self.tiles[FIRST_LOOKS[0]]
            room = tile.height() - tile.fontMetrics().height() - 22, tile.width() - 14
            height, width = (round(max(side, 40) * self.devicePixelRatioF()) for side in room)
            self._looks.fill((height, width), self._show)

    def _show(self, subject: str, pixels: Array) -> None:
        pixmap = QPixmap.fromImage(as_image(pixels).copy())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        self.tiles[subject].setIcon(QIcon(pixmap))
        self.tiles[subject].setIconSize(pixmap.deviceIndependentSize().toSize())
