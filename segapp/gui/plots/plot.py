"""A still plot in the window's theme."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QFont, QMouseEvent
from PySide6.QtWidgets import QWidget

from segapp.core.arrays import Floats
from segapp.gui.widgets import column, label, row, tip

_SIDES = "bottom", "left"


class Plot(QWidget):
    """Axes with a caption beneath. Signals give points in the plot's units."""

    pointed = Signal(QPointF)
    left = Signal()
    clicked = Signal(QPointF)
    right_clicked = Signal(QPointF)

    def __init__(self, title: str = "", *controls: QWidget) -> None:
        super().__init__()
        self.view: Any = pg.PlotWidget(enableMenu=False)
        self.view.setMouseEnabled(False, False)
        self.view.hideButtons()
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setMinimumHeight(60)
        self.view.getPlotItem().setContentsMargins(0, 6, 8, 0)
        self.view.getAxis("left").setWidth(56)
        self.view.viewport().installEventFilter(self)
        self._small = QFont(self.font())
        self._small.setPixelSize(max(10, self.fontInfo().pixelSize() - 2))
        self.caption = label(faint=True)
        self.caption.setMinimumWidth(1)
        self.caption.setContentsMargins(6, 0, 0, 2)
        self.caption.setFont(self._small)
        self.names, self._bottom_lines = ("", ""), 2
        layout = column(self.view, self.caption)
        layout.setSpacing(2)
        layout.setStretch(0, 1)
        if title:
            self.view.setAccessibleName(title)
            heading = label(title, bold=True)
            heading.setContentsMargins(6, 0, 0, 0)
            for widget in (heading, *controls):
                widget.setFixedHeight(self.fontMetrics().height() + 6)
            layout.insertLayout(0, row(heading, None, *controls))
        self.setLayout(layout)
        for side in _SIDES:
            axis = self.view.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=self._small, tickLength=3, maxTickLevel=1, tickTextHeight=12)
            axis.label.setFont(self._small)
        self._follow_theme()

    def add(self, item: Any) -> Any:
        self.view.addItem(item)
        return item

    def pen(self, colour: str, **options: object) -> Any:
        """As wide at any pixel density; pyqtgraph counts the screen's own pixels."""
        return pg.mkPen(colour, width=self.devicePixelRatioF(), **options)

    def line(self, colour: str, angle: int = 90, dashed: bool = False) -> Any:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        return self.add(pg.InfiniteLine(angle=angle, pen=self.pen(colour, style=style)))

    def ring(self) -> Any:
        """To mark a dot with."""
        ring = pg.ScatterPlotItem(size=13, pen=pg.mkPen("#ff4d6d", width=2), brush=None)
        ring.setZValue(5)
        self.view.addItem(ring, ignoreBounds=True)
        return ring

    def name_axes(self, across: str, up: str) -> None:
        if (across, up) != self.names:
            self.names = across, up
            for side, name in zip(_SIDES, self.names, strict=True):
                self.view.getAxis(side).setLabel(html.escape(name))
                self.view.getAxis(side).resizeEvent()  # which centres the label
            self._fit_bottom()

    def hide_ticks(self, side: str) -> None:
        """For an axis without a unit."""
        self.view.getAxis(side).setTicks([[]])
        if side == "left":
            self.view.getAxis(side).setWidth(20)
        else:
            self._bottom_lines = 1
            self._fit_bottom()

    def _fit_bottom(self) -> None:
        """pyqtgraph leaves more room than a low pane can spare."""
        self.view.getAxis("bottom").setHeight(self._bottom_lines * (self._small.pixelSize() + 5))

    def say(self, caption: str, more: str = "") -> None:
        """A narrow plot cuts its caption short, so the tooltip has it too."""
        self.caption.setText(caption)
        self.caption.setToolTip(tip(f"{caption}\n{more}".strip()))

    def nearest(self, points: Floats, to: QPointF, within: float) -> int | None:
        """The index of the nearest point, if it is within so many pixels."""
        offsets = (points - (to.x(), to.y())) / self.view.getViewBox().viewPixelSize()
        distances = np.nan_to_num(np.hypot(*offsets.T), nan=np.inf)
        return int(distances.argmin()) if distances.min(initial=np.inf) < within else None

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            scene_point = self.view.mapToScene(event.position().toPoint())
            point = self.view.getViewBox().mapSceneToView(scene_point)
            if event.type() == QEvent.Type.MouseMove:
                self.pointed.emit(point)
            elif event.type() == QEvent.Type.MouseButtonRelease:
                is_right = event.button() == Qt.MouseButton.RightButton
                (self.right_clicked if is_right else self.clicked).emit(point)
        elif event.type() == QEvent.Type.Leave:
            self.left.emit()
        return False

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._follow_theme()

    def _follow_theme(self) -> None:
        self.view.setBackground(self.palette().base().color())
        for side in _SIDES:
            self.view.getAxis(side).setPen(self.palette().mid().color())
            self.view.getAxis(side).setTextPen(self.palette().placeholderText().color())
