"""A lineage tree, and any column of the chosen family over time. A click goes there."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSignalBlocker
from PySide6.QtWidgets import QComboBox

from segapp.gui.plots.details import Detail
from segapp.gui.plots.plot import Plot
from segapp.gui.theme import MARK
from segapp.gui.widgets import button, column, holder, row
from segapp.render.palette import COLOURS
from segapp.workspace.outcome import Outcome
from segapp.workspace.plots import heading
from segapp.workspace.track_plots import Branch, TrackData, track_data

_MOST_NAMED = 12


class Tab(Detail):
    def build(self) -> None:
        self.data = TrackData("")
        self.tree, self.plot, self.columns = Plot(), Plot(), QComboBox()
        self.tree.view.hideAxis("left")
        self.tree.view.invertY()
        self.plot.caption.hide()
        self.tree.name_axes("Frame", "")
        self.columns.setAccessibleName("Column over time")
        self.columns.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.all = button("Overview", lambda: self.workspace.tracking.choose(0))
        self.review = button(
            "Next doubtful", self.workspace.tracking.go_to_doubtful, "The most doubtful link first."
        )
        self._now = [plot.line(MARK, dashed=True) for plot in (self.tree, self.plot)]
        self._drawn: list[tuple[Plot, Any]] = []
        self._drawn_for: object = None
        side = holder(column(row(self.columns, self.all, self.review), self.plot, margin=2))
        layout = row(self.tree, side)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.columns.activated.connect(lambda: self.refresh())
        self.tree.clicked.connect(self._go_to_branch)
        self.plot.clicked.connect(self._go_to_time)

    def job(self, outcome: Outcome) -> Callable[[], Any]:
        request, name = outcome.request, self.columns.currentData() or ""
        for line in self._now:
            line.setValue(request.frame.t)
        wanted = request.tracks.film, request.tracks.chosen, request.layer_name, name
        if request.tracks.film and wanted == self._drawn_for:  # only the frame has changed
            return lambda: (wanted, self.data)
        work = partial(track_data, outcome, name)
        return lambda: (wanted, work())

    def present(self, found: tuple[object, TrackData]) -> None:
        self._drawn_for, data = found
        if data is self.data:
            return
        self.data, chosen = data, self.workspace.tracks.chosen
        while self._drawn:
            plot, item = self._drawn.pop()
            plot.view.removeItem(item)
        for branch in data.branches:
            self._draw_branch(branch, branch.track == chosen)
        for track, times, values in data.curves:
            curve = pg.PlotCurveItem(
                times, values, pen=_pen(track, track == chosen), connect="finite"
            )
            self._drawn.append((self.plot, self.plot.add(curve)))
        rows = max((branch.row for branch in data.branches), default=0)
        self.tree.view.setYRange(-0.8 - rows / 20, rows + 0.5, padding=0)
        for plot in (self.tree, self.plot):
            plot.view.setXRange(0, max(data.frame_count - 1, 1), padding=0.03)
        self.tree.say(data.caption)
        self.plot.name_axes("Frame", heading(data.column))
        with QSignalBlocker(self.columns):
            self.columns.clear()
            for name in data.columns:
                self.columns.addItem(heading(name), name)
            self.columns.setCurrentIndex(self.columns.findData(data.column))
        for widget in (self.columns, self.all, self.review):
            widget.setEnabled(bool(data.columns))

    def _draw_branch(self, branch: Branch, is_chosen: bool) -> None:
        points = [(branch.first_t - 0.3, branch.row), (branch.last_t + 0.3, branch.row)]
        if branch.root:
            points = [(branch.root[0] + 0.3, branch.root[1]), *points]
        line = pg.PlotCurveItem(*np.transpose(points), pen=_pen(branch.track, is_chosen))
        items = [line]
        if len(self.data.branches) <= _MOST_NAMED:
            items.append(
                pg.TextItem(str(branch.track), self.palette().text().color(), anchor=(0, 0.9))
            )
            items[-1].setPos(branch.first_t, branch.row)
        self._drawn += [(self.tree, self.tree.add(item)) for item in items]

    def _go_to_branch(self, point: QPointF) -> None:
        pixel = self.tree.view.getViewBox().viewPixelSize()

        def away(branch: Branch) -> float:
            across = max(branch.first_t - point.x(), point.x() - branch.last_t, 0)
            offsets = np.array([across, branch.row - point.y()]) / pixel
            return float(np.hypot(*offsets))

        if self.data.branches:
            self.workspace.tracking.choose(
                min(self.data.branches, key=away).track, round(point.x())
            )

    def _go_to_time(self, point: QPointF) -> None:
        self.workspace.tracking.choose(self.workspace.tracks.chosen, round(point.x()))


def _pen(track: int, is_chosen: bool) -> Any:
    return pg.mkPen(COLOURS[track % len(COLOURS)].tolist(), width=4 if is_chosen else 2)
