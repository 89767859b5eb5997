"""The images of a project, with thumbnails and status."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QListView, QWidget

from segapp.batch.arranging import some_of
from segapp.gui.commands.command import Actions
from segapp.gui.icons import icon
from segapp.gui.panels.image_row import Index, Row, RowPainter
from segapp.gui.widgets import button, column, row, tip
from segapp.workspace.review import Review
from segapp.workspace.workspace import Workspace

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
        source, review = entry.source, self._review
        if role == _ROLE.DisplayRole:
            return f"{review.title(source)}\n{review.status(entry)}"
        if role == _ROLE.ToolTipRole:
            lines = some_of(source.paths), review.status(entry), review.message(entry)
            return tip("\n".join(lines).strip())
        if role == _ROLE.UserRole:
            thumbnail = review.thumbnails.of(source)
            return Row(review.title(source), review.found(entry), review.badges(entry), thumbnail)
        return None


class ImageList(QWidget):
    def __init__(self, workspace: Workspace, review: Review, actions: Actions) -> None:
        super().__init__()
        self._workspace, self._review, self._model = workspace, review, _Model(workspace, review)
        self.view = QListView(uniformItemSizes=True)
        self.view.setAccessibleName("Images")
        self.view.setFrameShape(QListView.Shape.NoFrame)
        self.view.setItemDelegate(RowPainter(self.view))
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view.setModel(self._model)
        self._actions = actions
        self.approve = button("Approve", lambda: self._next_step().trigger())
        self.setLayout(column(self.view, row(self.approve, margin=6)))
        self.setMinimumWidth(170)
        self.view.selectionModel().currentChanged.connect(self._go)
        self._is_updating = False
        self._selected_for: object = None
        workspace.project_changed.connect(self._show)
        review.changed.connect(self._show)
        self.hide()

    def sizeHint(self) -> QSize:
        return QSize(190, super().sizeHint().height())

    def _next_step(self) -> QAction:
        is_approved = self._review.is_approved(self._workspace.entry)
        return self._actions.named("Reopen image" if is_approved else "Approve image")

    def _show_button(self) -> None:
        is_approved = self._review.is_approved(self._workspace.entry)
        self.approve.setText("Reopen" if is_approved else "Approve")
        self.approve.setIcon(icon("reset" if is_approved else "approve"))
        self.approve.setToolTip(self._next_step().toolTip())

    def _go(self, current: QModelIndex) -> None:
        if current.isValid() and not self._is_updating:
            self._workspace.go_to_image(self._model.order[current.row()])

    def _show(self) -> None:
        order = self._review.order()
        self.setVisible(len(order) > 1)
        if len(order) > 1:
            self._show_button()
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
