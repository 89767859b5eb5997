"""The images of a project, with thumbnails and status."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QListView, QWidget

from segapp.batch.arranging import some_of
from segapp.gui.commands.command import Actions, button_for
from segapp.gui.widgets import as_image, column, row, tip
from segapp.workspace.review import THUMBNAIL, Review
from segapp.workspace.workspace import Workspace

Index = QModelIndex | QPersistentModelIndex
_ROOT, _ROLE = QModelIndex(), Qt.ItemDataRole


class _Model(QAbstractListModel):
    def __init__(self, workspace: Workspace, review: Review) -> None:
        super().__init__()
        self._workspace, self._review = workspace, review
        self.order: list[int] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.order)

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        entries = self._workspace.project.entries
        if self.order[index.row()] >= len(entries):
            return None
        entry = entries[self.order[index.row()]]
        source = entry.source
        if role == _ROLE.DisplayRole:
            return f"{self._review.title(source)}\n{self._review.status(entry)}"
        if role == _ROLE.ToolTipRole:
            return tip(f"{some_of(source.paths)}\n{self._review.message(entry)}".strip())
        if role == _ROLE.DecorationRole:
            pixmap, pixels = QPixmap(THUMBNAIL, THUMBNAIL), self._review.thumbnail(source)
            pixmap.fill(Qt.GlobalColor.darkGray)
            if pixels is None:
                return pixmap
            fill = Qt.AspectRatioMode.KeepAspectRatioByExpanding
            smooth = Qt.TransformationMode.SmoothTransformation
            return QPixmap.fromImage(
                as_image(pixels).scaled(pixmap.size(), fill, smooth).copy(pixmap.rect())
            )
        return None


class ImageList(QWidget):
    def __init__(self, workspace: Workspace, review: Review, actions: Actions) -> None:
        super().__init__()
        self._workspace, self._review, self._model = workspace, review, _Model(workspace, review)
        self.view = QListView(uniformItemSizes=True)
        self.view.setAccessibleName("Images")
        self.view.setIconSize(QSize(THUMBNAIL, THUMBNAIL))
        self.view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view.setModel(self._model)
        self.run = button_for(actions.named("Run all images"), "Run all…")
        self.approve = button_for(actions.named("Approve image"), "Approve")
        self.reopen = button_for(actions.named("Reopen image"), "Reopen")
        self.arrange = button_for(actions.named("Arrange images"), "Arrange…")
        buttons = row(self.run, None, self.approve, self.reopen, margin=4)
        self.setLayout(column(row(self.arrange, None, margin=4), self.view, buttons))
        self.view.selectionModel().currentChanged.connect(self._go)
        self._is_updating = False
        self._selected_for: object = None
        workspace.project_changed.connect(self._show)
        review.changed.connect(self._show)
        self.hide()

    def _go(self, current: QModelIndex) -> None:
        if current.isValid() and not self._is_updating:
            self._workspace.go_to_image(self._model.order[current.row()])

    def _show(self) -> None:
        order = self._review.order()
        self.setVisible(len(order) > 1)
        self._is_updating = True
        if is_reordered := order != self._model.order:
            self._model.beginResetModel()
            self._model.order = order
            self._model.endResetModel()
        if (
            self._workspace.frame is not self._selected_for
            or not self.view.currentIndex().isValid()
        ):
            self._selected_for = self._workspace.frame
            self._select_shown()
        if is_reordered and order != sorted(order):
            self.view.scrollToTop()  # to the most doubtful
        self._is_updating = False
        self.view.viewport().update()

    def _select_shown(self) -> None:
        if self._model.order:
            self.view.setCurrentIndex(
                self._model.index(self._model.order.index(self._workspace.index))
            )
