"""A histogram or a scatter plot of the objects, with a line to drag for each gate."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QCheckBox

from segapp.gui.plots.details import Detail
from segapp.gui.plots.gate_form import GateForm
from segapp.gui.plots.plot import Plot
from segapp.gui.theme import MARK
from segapp.gui.widgets import column, holder, row
from segapp.render.palette import GATE_COLOURS
from segapp.workspace.gate_plots import GateData, gate_data
from segapp.workspace.outcome import Outcome
from segapp.workspace.plots import heading

_SIDES = "above", "below"


class Tab(Detail):
    shows_selection = True

    def build(self) -> None:
        self.data: GateData | None = None
        self._layers, self._gates, self._is_dragging = ("", ""), set[str](), False
        self.plot = Plot()
        self.plot.caption.setWordWrap(True)
        self.forms = (
            GateForm(self.workspace, "Across"),
            GateForm(self.workspace, "Up", nothing="No second column"),
        )
        colours = [tuple(colour) for colour in GATE_COLOURS.tolist()]
        self._bars = [
            self.plot.add(
                pg.PlotCurveItem(
                    [0, 1], [0], stepMode="center", fillLevel=0, brush=colour, pen=None
                )
            )
            for colour in colours[:2]
        ]
        self._dots = [self.plot.add(pg.ScatterPlotItem(size=5, pen=None, brush=c)) for c in colours]
        self.ring = self.plot.ring()
        self.colouring = QCheckBox("Colour the objects by this column")
        self.lines = {(axis, side): self._line(axis, side) for axis in (0, 1) for side in _SIDES}
        side = holder(column(self.forms[0], self.colouring, self.forms[1], None, margin=4))
        side.setFixedWidth(270)
        self.setLayout(row(self.plot, side))
        for form in self.forms:
            form.chosen.connect(self._follow_choice)
        self.plot.clicked.connect(self._find_in_image)
        self.colouring.clicked.connect(self._colour_objects)
        self.selection.changed.connect(self._show_selection)

    def job(self, outcome: Outcome) -> Callable[[], Any]:
        layer = self.workspace.layer
        layers = layer.name, outcome.request.layer_name  # the outcome may be the last layer's
        is_anew = layers != self._layers or not self.forms[0].gate
        shown = [form.own for form in self.forms]
        new = [g for g in layer.gates if is_anew or not (g.name in self._gates or g in shown)]
        self._layers, self._gates = layers, {gate.name for gate in layer.gates}
        if is_anew or new:  # a recipe or an undo has brought a gate
            self.forms[0].take(*((new[0].column, new[0].name) if new else ("",)))
            self.forms[1].take("")
        return partial(gate_data, outcome, [gate for form in self.forms if (gate := form.gate)])

    def present(self, data: GateData) -> None:
        self.data = data
        if data.axes and self.forms[0].own is None:
            self.forms[0].take(data.axes[0].column)
        for number, form in enumerate(self.forms):
            gate = data.axes[number].gate if number < len(data.axes) else None
            form.show_gate(data.columns, gate)
            for side in _SIDES:
                self._place(self.lines[number, side], getattr(gate, side, None), form)
        for item, (edges, counts) in zip(self._bars, data.bars, strict=True):
            item.setData(edges, counts)
        for item, points in zip(self._dots, data.dots, strict=True):
            item.setData(pos=points)
        if not self._is_dragging:  # the axes must not slide under the pointer
            across, up = data.ranges
            self.plot.view.setRange(xRange=across, yRange=up, padding=0)
        self.ring.clear()
        hint = "" if self.forms[0].own or not data.axes[0].gate else "Drag the line to set a gate. "
        self.plot.say(hint + data.caption)
        names = [heading(axis.column) for axis in data.axes]
        self.plot.name_axes(names[0], names[1] if data.is_scatter else "Count")
        self.colouring.setChecked(self.workspace.view.colour_by is not None)
        self._colour_objects()

    def _colour_objects(self) -> None:
        name = self.data.axes[0].column if self.data and self.colouring.isChecked() else None
        if name != self.workspace.view.colour_by:
            self.workspace.set_view(colour_by=name)

    def _line(self, axis: int, side: str) -> Any:
        line = pg.InfiniteLine(angle=0 if axis else 90, movable=True)
        line.setHoverPen(pg.mkPen(MARK, width=5))
        line.setCursor(Qt.CursorShape.SplitVCursor if axis else Qt.CursorShape.SplitHCursor)
        line.setZValue(10)
        line.sigDragged.connect(partial(self._drag, axis, side))
        line.sigPositionChangeFinished.connect(self._let_go)
        self.plot.view.addItem(line, ignoreBounds=True)
        return line

    def _place(self, line: Any, level: float | None, form: GateForm) -> None:
        line.setVisible(level is not None)
        style = Qt.PenStyle.SolidLine if form.own else Qt.PenStyle.DashLine
        line.setPen(pg.mkPen(self.palette().text().color(), width=3, style=style))
        if level is not None and not line.moving:
            line.setValue(level)

    def _drag(self, axis: int, side: str, line: Any) -> None:
        if not self._is_dragging:  # the whole drag is one step to undo
            self._is_dragging = True
            self.workspace.hold(True)
        low, high = self.plot.view.viewRange()[axis]
        digits = 3 - int(np.floor(np.log10(high - low)))
        self.forms[axis].move_line(side, round(line.value(), digits))

    def _let_go(self) -> None:
        self._is_dragging = False
        self.workspace.hold(False)

    def _follow_choice(self) -> None:
        names = tuple(own.name for form in self.forms if (own := form.own))
        if names != self.workspace.view.gates:
            self.workspace.set_view(gates=names)
        elif not self._is_dragging:
            self.refresh()

    def _find_in_image(self, point: QPointF) -> None:
        if self.data and self.data.is_scatter and not self._is_dragging:
            index = self.plot.nearest(self.data.points, point, within=8)
            if index is not None:
                self.selection.choose(index + 1)

    def _show_selection(self) -> None:
        if self.data:
            label = self.selection.label
            self.ring.setData(pos=np.nan_to_num(self.data.points[max(label - 1, 0) : label]))
