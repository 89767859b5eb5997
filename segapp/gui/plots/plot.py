"""A still plot in the window's theme."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from segapp.gui.widgets import column, label


class Plot(QWidget):
    """Axes with a caption beneath. Signals give points in the plot's units."""

    pointed = Signal(QPointF)
    clicked = Signal(QPointF)

    def __init__(self) -> None:
        super().__init__()
        self.view: Any = pg.PlotWidget(enableMenu=False)
        self.view.setMouseEnabled(False, False)
        self.view.hideButtons()
        self.view.setMinimumHeight(70)
        self.view.getAxis("left").setWidth(52)
        self.view.viewport().installEventFilter(self)
        self.caption = label(faint=True)
        self.caption.setMinimumWidth(1)
        self.caption.setContentsMargins(6, 0, 0, 2)
        self.setLayout(column(self.view, self.caption))
        self._follow_theme()

    def add(self, item: Any) -> Any:
        self.view.addItem(item)
        return item

    def line(self, colour: str, angle: int = 90, dashed: bool = False) -> Any:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        return self.add(pg.InfiniteLine(angle=angle, pen=pg.mkPen(colour, style=style)))

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            scene_point = self.view.mapToScene(event.position().toPoint())
            point = self.view.getViewBox().mapSceneToView(scene_point)
            if event.type() == QEvent.Type.MouseMove:
                self.pointed.emit(point)
            elif event.type() == QEvent.Type.MouseButtonRelease:
                self.clicked.emit(point)
        return False

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._follow_theme()

    def _follow_theme(self) -> None:
        self.view.setBackground(self.palette().base().color())
        for side in ("left", "bottom"):
            self.view.getAxis(side).setPen(self.palette().mid().color())
            self.view.getAxis(side).setTextPen(self.palette().placeholderText().color())
