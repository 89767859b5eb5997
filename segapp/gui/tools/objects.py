"""Tools that take whole objects or regions. Each previews on hover what a click would do."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from segapp.core import edits
from segapp.core.edits import Gesture, Point
from segapp.gui.tools.path import PathTool, as_point, as_qt
from segapp.gui.widgets import thin_pen


class PreviewingTool(PathTool):
    otherwise = ""

    def gesture(self, path: list[Point]) -> Gesture:
        raise NotImplementedError

    def hover(self, point: QPointF) -> None:
        self.corrections.preview(self.gesture([as_point(point)]))

    def finish(self, path: list[Point]) -> None:
        self.corrections.make(self.gesture(path), self.otherwise)


class Split(PreviewingTool):
    otherwise = "To split, click inside an object, or draw a line right across it."

    def gesture(self, path: list[Point]) -> Gesture:
        return edits.Split(self.voxels(path))


class Finer(PreviewingTool):
    def gesture(self, path: list[Point]) -> Gesture:
        return edits.Split(self.voxels(path[:1]), leeway=3)


class Coarser(PreviewingTool):
    otherwise = "It touches nothing that it could be joined with."

    def gesture(self, path: list[Point]) -> Gesture:
        return edits.JoinNeighbour(self.voxels(path[:1]))


class Add(PreviewingTool):
    otherwise = "To add an object, click on one that has no label."

    def gesture(self, path: list[Point]) -> Gesture:
        return edits.Add(self.voxels(path[:1]))


class Delete(PreviewingTool):
    def gesture(self, path: list[Point]) -> Gesture:
        return edits.Delete(self.voxels(path))


class Assign(PreviewingTool):
    def hover(self, point: QPointF) -> None:
        pass  # a patch of a class may span the image, which is too slow to follow the pointer

    def gesture(self, path: list[Point]) -> Gesture:
        class_id = self.corrections.class_id
        return edits.Paint(self.voxels(path[:1]), tool="patch", class_id=class_id)


class Join(PreviewingTool):
    """Two clicks, or one drag."""

    otherwise = "To join, click two objects, or drag across several."
    _first: Point | None = None

    def gesture(self, path: list[Point]) -> Gesture:
        points = [self._first, *path] if self._first and len(path) == 1 else path
        return edits.Join(self.voxels(points), is_path=len(path) > 1)

    def finish(self, path: list[Point]) -> None:
        if len(path) == 1 and self._first is None:
            self._first = path[0]
        else:
            super().finish(path)
            self._first = None

    def leave(self) -> None:
        super().leave()
        self._first = None

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if self._first:
            radius = 5 / painter.transform().m11()
            painter.setPen(thin_pen("white"))
            painter.drawEllipse(as_qt([self._first])[0], radius, radius)
