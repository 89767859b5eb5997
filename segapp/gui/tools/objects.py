"""Tools that take whole objects or regions. Each previews on hover what a click would do."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from segapp.core.edits import Point
from segapp.gui.tools.path import PathTool, as_point, as_qt
from segapp.gui.widgets import thin_pen
from segapp.workspace.corrections import Gesture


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
        return lambda editor: editor.split_along(path) if len(path) > 1 else editor.split(path[0])


class Finer(PreviewingTool):
    def gesture(self, path: list[Point]) -> Gesture:
        return lambda editor: editor.finer(path[0])


class Coarser(PreviewingTool):
    otherwise = "It touches nothing that it could be joined with."

    def gesture(self, path: list[Point]) -> Gesture:
        return lambda editor: editor.coarser(path[0])


class Add(PreviewingTool):
    otherwise = "To add an object, click on one that has no label."

    def gesture(self, path: list[Point]) -> Gesture:
        return lambda editor: editor.add(path[0])


class Delete(PreviewingTool):
    def gesture(self, path: list[Point]) -> Gesture:
        return lambda editor: editor.delete(path)


class Assign(PreviewingTool):
    def hover(self, point: QPointF) -> None:
        pass  # a patch of a class may span the image, which is too slow to follow the pointer

    def gesture(self, path: list[Point]) -> Gesture:
        class_id = self.corrections.class_id
        return lambda editor: editor.assign(editor.patch_at(path[0]), class_id)


class Join(PreviewingTool):
    """Two clicks, or one drag."""

    otherwise = "To join, click two objects, or drag across several."
    _first: Point | None = None

    def gesture(self, path: list[Point]) -> Gesture:
        points = [self._first, *path] if self._first and len(path) == 1 else path
        return lambda editor: editor.join(points, between=len(path) > 1)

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
