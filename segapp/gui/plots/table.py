"""The measurements: a sortable table linked with the image."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from segapp.core.arrays import Array
from segapp.gui.plots.details import Detail
from segapp.gui.widgets import column, tip
from segapp.workspace.outcome import Outcome
from segapp.workspace.plots import TableData, heading, table_data

Index = QModelIndex | QPersistentModelIndex
_ROOT, _ROLE = QModelIndex(), Qt.ItemDataRole


class _Model(QAbstractTableModel):
    """Reads cells straight from the columns, so that its cost follows the rows in view."""

    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []
        self.columns: dict[str, Array] = {}
        self.order = np.zeros(0, int)
        self.sorted_by, self._descending = "label", False

    def show_columns(self, names: list[str], columns: dict[str, Array]) -> None:
        """A column that has not been worked out is blank."""
        keys = columns.get(self.sorted_by, columns["label"])
        order = np.argsort(keys, kind="stable")[:: -1 if self._descending else 1]
        if names == self.names and np.array_equal(order, self.order):  # the chosen row stays
            self.columns = columns
            self.dataChanged.emit(self.index(0, 0), self.index(len(order) - 1, len(names) - 1))
            return
        self.beginResetModel()
        self.names, self.columns, self.order = names, columns, order
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column < len(self.names):
            self.sorted_by = self.names[column]
            self._descending = order == Qt.SortOrder.DescendingOrder
            self.show_columns(self.names, self.columns)
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(self.names) - 1)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.names)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        name = self.names[section]
        if role == _ROLE.ToolTipRole:
            return tip(f"{name}. Click to sort.")
        if role == _ROLE.TextAlignmentRole:
            return _alignment(name)
        arrow = ("▾ " if self._descending else "▴ ") if name == self.sorted_by else ""
        return arrow + heading(name) if role == _ROLE.DisplayRole else None

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role == _ROLE.TextAlignmentRole:
            return _alignment(self.names[index.column()])
        values = self.columns.get(self.names[index.column()])
        if role != _ROLE.DisplayRole or values is None:
            return None
        value = values[self.order[index.row()]]
        if isinstance(value, np.bool_):
            return "✓" if value else ""
        if isinstance(value, np.floating):
            return (
                "" if np.isnan(value) else f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
            )
        return str(value)


def _alignment(name: str) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignLeft if name == "class" else Qt.AlignmentFlag.AlignRight
    return side | Qt.AlignmentFlag.AlignVCenter


class Tab(Detail):
    shows_selection = True

    def build(self) -> None:
        self.data: TableData | None = None
        self._is_following = False
        self.model = _Model()
        self.view = QTableView(sortingEnabled=True, showGrid=False)
        self.view.setAlternatingRowColors(True)
        self.view.setAccessibleName("Measurements")
        self.view.setModel(self.model)
        self.view.setFrameShape(QTableView.Shape.NoFrame)
        self.view.setWordWrap(False)
        self.view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.view.setTabKeyNavigation(False)
        rows, header = self.view.verticalHeader(), self.view.horizontalHeader()
        rows.hide()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setMinimumSectionSize(1)
        rows.setDefaultSectionSize(self.fontMetrics().height() + 2)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(False)  # it would cover the end of a heading
        header.setHighlightSections(False)
        header.setFixedHeight(self.fontMetrics().height() + 8)
        self.setLayout(column(self.view))
        self.view.selectionModel().currentRowChanged.connect(self._choose)
        self.selection.changed.connect(self._show_selection)
        header.sortIndicatorChanged.connect(self._show_selection)
        self.view.horizontalScrollBar().valueChanged.connect(self._fetch_columns)
        self.view.horizontalScrollBar().rangeChanged.connect(self._fetch_columns)

    def job(self, outcome: Outcome) -> Callable[[], Any]:
        return partial(table_data, outcome, self._columns_in_view(), [self.model.sorted_by])

    def present(self, data: TableData) -> None:
        self.data, is_new = data, data.names != self.model.names
        scroll = self.view.verticalScrollBar().value()
        self.model.show_columns(data.names, data.columns)
        self.view.verticalScrollBar().setValue(scroll)
        for i, name in enumerate(data.names if is_new else ()):
            width = self.fontMetrics().horizontalAdvance(heading(name)) + 26
            self.view.setColumnWidth(i, max(120 if name == "class" else 60, width))
        self._fetch_columns()

    def _columns_in_view(self) -> slice:
        first = max(self.view.columnAt(0), 0)
        last = self.view.columnAt(self.view.viewport().width())
        return slice(first, last + 2 if last >= 0 else first + self.view.width() // 60 + 2)

    def _fetch_columns(self) -> None:
        if self.data and not set(self.model.names[self._columns_in_view()]) <= {*self.data.columns}:
            self.refresh()

    def _choose(self, current: QModelIndex) -> None:
        if self.data and current.isValid() and not self._is_following:
            self.selection.choose(int(self.data.labels[self.model.order[current.row()]]))

    def _show_selection(self) -> None:
        if self.data is None:
            return
        rows = np.flatnonzero(self.data.labels[self.model.order] == self.selection.label)
        row = int(rows[0]) if len(rows) else -1
        if row != self.view.currentIndex().row():
            self._is_following, across = True, self.view.horizontalScrollBar().value()
            self.view.setCurrentIndex(self.model.index(row, max(self.view.columnAt(0), 0)))
            self.view.horizontalScrollBar().setValue(across)
            self._is_following = False
