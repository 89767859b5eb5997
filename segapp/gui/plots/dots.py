"""Thousands of coloured dots, at a small part of the cost of pyqtgraph's scatter plot."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from segapp.core.arrays import Floats


class Dots(pg.GraphicsObject):  # type: ignore[misc]
    """They fill whatever range their plot is given."""

    def __init__(self) -> None:
        super().__init__()
        self._groups: Sequence[tuple[list[int], Floats]] = ()

    def show_groups(self, groups: Sequence[tuple[list[int], Floats]]) -> None:
        """Each is a colour and its points."""
        self._groups = groups
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        to_screen = painter.transform()
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        is_crowded = sum(len(points) for _, points in self._groups) > 300
        is_light = self.getViewWidget().palette().base().color().lightness() > 128
        for rgb, points in self._groups:
            colour = QColor(*rgb).darker(125 if is_light else 100)
            colour.setAlpha(200)
            size = 3.5 if is_crowded and len(points) > 30 else 6
            painter.setPen(QPen(colour, size, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            painter.drawPoints(to_screen.map(_polygon(points)))


def _polygon(points: Floats) -> QPolygonF:
    polygon: QPolygonF = pg.functions.create_qpolygonf(len(points))
    pg.functions.ndarray_from_qpolygonf(polygon)[:] = points
    return polygon
