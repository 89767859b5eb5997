"""The picked objects as solids, which a drag turns."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from segapp.gui.canvas.pane import GROUND
from segapp.gui.widgets import as_image, thin_pen, tip
from segapp.render.solids import Solids, draw_solids, turned

_RADIANS_A_PIXEL = 0.012


class TurningView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Turning view")
        self.setToolTip(tip("Drag to turn. With Move, Shift+click picks further objects."))
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.solids: Solids | None = None
        self._rotation = turned(np.eye(3), 0.5, -0.9)
        self._grabbed = QPointF()

    def show_solids(self, solids: Solids | None) -> None:
        self.solids = solids
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.solids is None:
                painter.fillRect(self.rect(), QColor(GROUND))
                painter.setPen(QColor("#9aa0aa"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                inner = self.rect().adjusted(6, 6, -6, -6)
                painter.drawText(inner, flags, "Click an object to see it in 3D")
                return
            side = min(self.width(), self.height())
            pixels = draw_solids(
                self.solids, self._rotation, self.height() / side, self.width() / side
            )
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(self.rect()), as_image(pixels, opaque=True))
            self._paint_axes(painter)

    def _paint_axes(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(thin_pen("#c9ccd2"))
        origin = QPointF(24, self.height() - 24)
        for name, (_, down, across) in zip("zyx", self._rotation.T.tolist(), strict=True):
            way = QPointF(across, down)
            painter.drawLine(origin, origin + way * 12)
            painter.drawText(origin + way * 19 + QPointF(-3, 4), name)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        angles = (event.position() - self._grabbed) * _RADIANS_A_PIXEL
        self._grabbed = event.position()
        self._rotation = turned(self._rotation, angles.x(), angles.y())
        self.update()
