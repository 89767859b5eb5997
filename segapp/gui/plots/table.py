"""The measurements: a sortable table linked with the image, and a histogram of one column."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    Qt,
)
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QComboBox, QHeaderView, QTableView

from segapp.core.arrays import Array
from segapp.gui.plots.details import Detail
from segapp.gui.plots.plot import Plot
from segapp.gui.theme import ACCENT
from segapp.gui.widgets import column, holder, row
from segapp.render.views import highlight_overlay
from segapp.workspace.outcome import Outcome
from segapp.workspace.picking import have_same_labels, voxel_in
from segapp.workspace.plots import TableData, numeric_columns, table_data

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

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.names)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole
    ) -> Any:
        is_title = role == _ROLE.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.names[section] if is_title else None

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role == _ROLE.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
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


class Tab(Detail):
    needs_spectrum = False

    def build(self) -> None:
        self.data: TableData | None = None
        self._is_following_click = False
        self.model, self.view = _Model(), QTableView(sortingEnabled=True)
        self.view.setAccessibleName("Measurements")
        self.view.setModel(self.model)
        self.view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.view.setTabKeyNavigation(False)
        self.view.verticalHeader().hide()
        self.view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.view.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        self.chosen, self.colouring, self.plot = QComboBox(), QCheckBox("Colour by it"), Plot()
        self.chosen.setAccessibleName("Column of the histogram")
        self.chosen.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.plot.caption.hide()
        self.plot.view.getAxis("left").setWidth(34)
        self.bars = self.plot.add(
            pg.PlotCurveItem([0, 1], [0], stepMode="center", fillLevel=0, brush=ACCENT, pen=None)
        )
        side = holder(column(row(self.chosen, self.colouring), self.plot))
        side.setFixedWidth(260)
        self.setLayout(row(self.view, side))
        self.view.selectionModel().currentRowChanged.connect(self._show_on_image)
        self.view.horizontalHeader().sectionClicked.connect(
            lambda i: self.chosen.setCurrentText(self.model.names[i])
        )
        self.chosen.currentIndexChanged.connect(self._change_column)
        self.colouring.toggled.connect(self._change_column)
        self.canvas.clicked.connect(self._select)
        self.view.horizontalScrollBar().valueChanged.connect(self._fetch_columns)
        self.view.horizontalScrollBar().rangeChanged.connect(self._fetch_columns)

    def job(self, outcome: Outcome) -> Callable[[], Any]:
        others = self.model.sorted_by, self.chosen.currentText()
        return partial(table_data, outcome, self._columns_in_view(), others)

    def present(self, data: TableData) -> None:
        is_other_result = self.data is None or not have_same_labels(data.result, self.data.result)
        self.data, is_new = data, data.names != self.model.names
        scroll = self.view.verticalScrollBar().value()
        self.model.show_columns(data.names, data.columns)
        self.view.verticalScrollBar().setValue(scroll)
        if is_other_result:
            self.view.selectionModel().clear()
        if is_new:
            for i, name in enumerate(data.names):
                least = 120 if name == "class" else 60
                width = self.fontMetrics().horizontalAdvance(name) + 28
                self.view.setColumnWidth(i, max(least, width))
            with QSignalBlocker(self.chosen):
                self.chosen.clear()
                self.chosen.addItems(numeric_columns(data.names))
                self.chosen.setCurrentText(self.workspace.view.colour_by or "")
        self._plot()

    def _columns_in_view(self) -> slice:
        first = max(self.view.columnAt(0), 0)
        last = self.view.columnAt(self.view.viewport().width())
        return slice(first, last + 2 if last >= 0 else first + self.view.width() // 60 + 2)

    def _fetch_columns(self) -> None:
        wanted = {*self.model.names[self._columns_in_view()], self.chosen.currentText()}
        if self.data and not wanted <= {"", *self.data.columns}:
            self.refresh()

    def _plot(self) -> None:
        assert self.data
        self._fetch_columns()
        values = self.data.columns.get(self.chosen.currentText(), np.zeros(0)).astype(float)
        counts, edges = np.histogram(
            values[np.isfinite(values)].astype(np.float32).astype(float), 30
        )
        self.bars.setData(edges, counts)

    def _change_column(self) -> None:
        self._plot()
        name = self.chosen.currentText() if self.colouring.isChecked() else None
        if name != self.workspace.view.colour_by:
            self.workspace.set_view(colour_by=name)

    def _is_current(self) -> bool:
        frame = self.workspace.frame
        return bool(frame and self.data and self.data.labels.shape == frame.volume.shape)

    def _select(self, pixel: tuple[int, int] | None) -> None:
        local = self.workspace.frame.local(pixel) if self.workspace.frame else None
        if local and self.data and self.isVisible() and self._is_current():
            labels = self.data.columns["label"][self.model.order]
            rows = np.flatnonzero(labels == self.data.labels[self.workspace.z][local])
            self._is_following_click = True
            self.view.setCurrentIndex(self.model.index(int(rows[0]), 0) if len(rows) else _ROOT)
            self._is_following_click = False

    def _show_on_image(self, current: QModelIndex) -> None:
        if not (current.isValid() and self.data and self.workspace.frame and self._is_current()):
            self.canvas.set_overlays("highlight", [])
            return
        label = int(self.data.columns["label"][self.model.order[current.row()]])
        stack, (top, left) = self.data.labels, self.workspace.frame.corner
        if self.workspace.settings.traits.are_instances and not self._is_following_click:
            z, y, x = voxel_in(stack, label, self.data.centres[label])
            self.canvas.sought.emit((z, y + top, x + left))
        overlay = highlight_overlay(stack[self.workspace.z], [label]).through(stack)
        self.canvas.set_overlays("highlight", [overlay])
