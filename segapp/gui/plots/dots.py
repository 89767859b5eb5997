"""Thousands of coloured dots, at a small part of the cost of pyqtgraph's scatter plot."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from segapp.core.arrays import Floats
from segapp.workspace.spectral_plots import Cloud

_WHOLE_RADIUS = 26  # pixels, for a segment that fills the image


class Dots(pg.GraphicsObject):  # type: ignore[misc]
    """They fill whatever range their plot is given."""

    def __init__(self) -> None:
        super().__init__()
        self._cloud: Cloud | None = None

    def show_cloud(self, cloud: Cloud | None) -> None:
        self._cloud = cloud
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        if self._cloud is None:
            return
        to_screen = painter.transform()
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for rgb, middle, share in self._cloud.discs:
            radius = _WHOLE_RADIUS * share**0.5
            painter.setBrush(QColor(rgb[0], rgb[1], rgb[2], 70))
            painter.drawEllipse(to_screen.map(QPointF(*middle)), radius, radius)
        is_crowded = sum(len(points) for _, points in self._cloud.drawn) > 300
        is_light = self.getViewWidget().palette().base().color().lightness() > 128
        for rgb, points in self._cloud.drawn:
            colour = QColor(*rgb).darker(125 if is_light else 100)
            colour.setAlpha(200)
            size = 3.5 if is_crowded and len(points) > 30 else 6
            painter.setPen(QPen(colour, size, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            painter.drawPoints(to_screen.map(_polygon(points)))


def _polygon(points: Floats) -> QPolygonF:
    polygon: QPolygonF = pg.functions.create_qpolygonf(len(points))
    pg.functions.ndarray_from_qpolygonf(polygon)[:] = points
    return polygon
