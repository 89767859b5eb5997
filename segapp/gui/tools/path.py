"""What all tools share: they gather the pointer's path, and draw it."""

import math

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from segapp.core.edits import Point, Voxel
from segapp.gui.canvas.tool import Tool
from segapp.gui.widgets import thin_pen
from segapp.workspace.corrections import Corrections
from segapp.workspace.workspace import Workspace


class PathTool(Tool):
    def __init__(self, workspace: Workspace, corrections: Corrections) -> None:
        self.workspace, self.corrections = workspace, corrections
        self.path: list[Point] = []
        self.with_alt = False

    def press(self, point: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        self.path = [as_point(point)]
        self.with_alt = bool(modifiers & Qt.KeyboardModifier.AltModifier)

    def drag(self, point: QPointF) -> None:
        self.path = [*self.path, as_point(point)]  # a new list: a preview may be reading the old

    def release(self, point: QPointF, was_click: bool) -> None:
        path, self.path = self.path, []
        if path:
            self.finish(path[:1] if was_click and len(path) < 6 else [*path, as_point(point)])

    def finish(self, path: list[Point]) -> None:
        """A click is a path of one point."""
        raise NotImplementedError

    def voxels(self, path: list[Point]) -> tuple[Voxel, ...]:
        """In the plane that the pointer is in."""
        return tuple(map(self.section.voxel, path))

    def distance(self, first: Point, second: Point) -> float:
        """In true proportions."""
        return math.dist(self._stretched(first), self._stretched(second))

    def keep_round(self, painter: QPainter, path: list[Point]) -> list[QPointF]:
        """Make a painter's circles truly round, and give a path as it then has to be drawn."""
        painter.scale(1 / self.steps[1], 1 / self.steps[0])
        return as_qt([self._stretched(point) for point in path])

    def _stretched(self, point: Point) -> Point:
        return point[0] * self.steps[0], point[1] * self.steps[1]

    def leave(self) -> None:
        self.corrections.preview(None)

    def paint(self, painter: QPainter) -> None:
        painter.setPen(thin_pen("white"))
        painter.drawPolyline(as_qt(self.path))


def as_point(point: QPointF) -> Point:
    return point.y(), point.x()


def as_qt(path: list[Point]) -> list[QPointF]:
    return [QPointF(x, y) for y, x in path]
