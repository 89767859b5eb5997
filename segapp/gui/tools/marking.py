"""Tools that tell the analysis something: where to look, and how large an object is."""

import math

from PySide6.QtGui import QPainter

from segapp.core.edits import Outline, Point
from segapp.gui.tools.path import PathTool, as_qt
from segapp.gui.widgets import thin_pen


class Diameter(PathTool):
    def finish(self, path: list[Point]) -> None:
        if len(path) > 1:
            self.workspace.change(diameter=max(2, round(self.distance(path[0], path[-1]), 1)))

    def paint(self, painter: QPainter) -> None:
        if self.path:
            start, end = self.keep_round(painter, [self.path[0], self.path[-1]])
            radius = self.distance(self.path[0], self.path[-1]) / 2
            painter.setPen(thin_pen("white"))
            painter.drawLine(start, end)
            painter.drawEllipse((start + end) / 2, radius, radius)


class Include(PathTool):
    """A straight drag spans a rectangle, and a curved one is a lasso."""

    include = needs_xy = True

    def finish(self, path: list[Point]) -> None:
        if len(path) > 1:
            self.corrections.add_outline(Outline(tuple(_shape(path)), self.include))

    def paint(self, painter: QPainter) -> None:
        if self.path:
            painter.setPen(thin_pen("white", dashed=True))
            painter.drawPolygon(as_qt(_shape(self.path)))


class Exclude(Include):
    include = False


def _shape(path: list[Point]) -> list[Point]:
    (top, left), (bottom, right) = path[0], path[-1]
    farthest = max(math.dist(path[0], point) + math.dist(point, path[-1]) for point in path)
    if farthest > 1.3 * math.dist(path[0], path[-1]):
        return path
    return [(top, left), (top, right), (bottom, right), (bottom, left)]
