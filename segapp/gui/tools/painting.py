"""Tools that pick out pixels, and then paint, erase or assign them."""

from dataclasses import replace

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from segapp.core.edits import Paint, Point
from segapp.gui.tools.path import PathTool, as_point, as_qt
from segapp.gui.widgets import thin_pen


class Painting(PathTool):
    """A stroke that begins in an object extends it, and any other makes a new one. Alt erases."""

    erases = False

    def gesture(self, path: list[Point]) -> Paint:
        return Paint(
            self.voxels(path),
            radius=self.corrections.radius,
            class_id=self.corrections.class_id,
            erases=self.erases or self.with_alt,
            axis=self.section.axis,
        )

    def drag(self, point: QPointF) -> None:
        super().drag(point)
        self.corrections.preview(self.gesture(self.path))

    def finish(self, path: list[Point]) -> None:
        self.corrections.make(self.gesture(path))


class Brush(Painting):
    _pointer: Point | None = None

    def hover(self, point: QPointF) -> None:
        self._pointer = as_point(point)

    def drag(self, point: QPointF) -> None:
        super().drag(point)
        self._pointer = as_point(point)

    def leave(self) -> None:
        super().leave()
        self._pointer = None

    def paint(self, painter: QPainter) -> None:
        radius = int(self.corrections.radius) + 0.5
        colour = (
            QColor(255, 60, 60, 130) if self.erases or self.with_alt else QColor(255, 255, 255, 130)
        )
        painter.setPen(
            QPen(colour, 2 * radius, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
        )
        points = self.keep_round(
            painter, [*self.path, self._pointer] if self._pointer else self.path
        )
        painter.drawPolyline(points[: len(self.path)])
        if self._pointer:
            painter.setPen(thin_pen("white"))
            painter.drawEllipse(points[-1], radius, radius)


class Eraser(Brush):
    erases = True


class SnappingBrush(Brush):
    def gesture(self, path: list[Point]) -> Paint:
        return replace(super().gesture(path), tool="snapping brush")


class Wand(Painting):
    def gesture(self, path: list[Point]) -> Paint:
        reach = max(self.distance(path[0], path[-1]), 3)
        return replace(super().gesture(path[:1]), tool="wand", radius=reach)

    def paint(self, painter: QPainter) -> None:
        painter.setPen(thin_pen("white", dashed=True))
        painter.drawPolyline(as_qt(self.path[:1] + self.path[-1:]))
