"""A channel's histogram, with the two limits of its contrast to drag."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from segapp.gui.widgets import tip
from segapp.render.display import ChannelDisplay
from segapp.workspace.frame import Histogram

_MARGIN = 4


class ContrastBar(QWidget):
    edited = Signal(float, float)

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(64)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Contrast")
        self.setToolTip(
            tip(
                "Drag the lines to set black and white, or use the left and right keys (with Shift "
                "for black). This changes only the display."
            )
        )
        self._histogram = Histogram(np.zeros(1), 0, 1)
        self._limits, self._held = [0.0, 1.0], 0
        self._colour = QColor()

    def show_channel(self, histogram: Histogram, display: ChannelDisplay) -> None:
        self._histogram, self._limits = histogram, [display.low, display.high]
        self._colour = QColor(*(40 + 0.6 * np.array(display.colour)).astype(int).tolist())
        self.update()

    def _x_of(self, value: float) -> float:
        share = (value - self._histogram.low) / (self._histogram.high - self._histogram.low)
        return _MARGIN + min(max(share, 0), 1) * (self.width() - 2 * _MARGIN)

    def _move(self, limit: int, x: float) -> None:
        span = self._histogram.high - self._histogram.low
        share = min(max((x - _MARGIN) / (self.width() - 2 * _MARGIN), 0), 1)
        value, least = self._histogram.low + span * share, span / 500
        low, high = self._limits
        self.edited.emit(
            *((low, max(value, low + least)) if limit else (min(value, high - least), high))
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        heights = np.log1p(self._histogram.counts)
        ys = self.height() - (self.height() - 18) * heights / (heights.max() or 1)
        xs = np.linspace(_MARGIN, self.width() - _MARGIN, len(ys))
        points = [(xs[0], self.height()), *zip(xs, ys, strict=True), (xs[-1], self.height())]
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._colour)
            painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in points]))
            painter.setPen(QPen(self.palette().highlight(), 3 if self.hasFocus() else 2))
            for value in self._limits:
                painter.drawLine(QPointF(self._x_of(value), 16), QPointF(self._x_of(value), 64))
            painter.setPen(self.palette().text().color())
            text = QRectF(self.rect()).adjusted(_MARGIN, 0, -_MARGIN, 0)
            painter.drawText(text, Qt.AlignmentFlag.AlignLeft, f"{self._limits[0]:.5g}")
            painter.drawText(text, Qt.AlignmentFlag.AlignRight, f"{self._limits[1]:.5g}")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held = int(2 * event.position().x() > sum(map(self._x_of, self._limits)))
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._move(self._held, event.position().x())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -6, Qt.Key.Key_Right: 6}.get(Qt.Key(event.key()))
        if step is None:
            super().keyPressEvent(event)
        else:
            limit = int(not event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._move(limit, self._x_of(self._limits[limit]) + step)
