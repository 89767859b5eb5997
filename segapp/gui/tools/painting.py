"""Tools that pick out pixels, and then paint, erase or assign them."""

import math
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from segapp.core.edits import Edit, Point
from segapp.gui.tools.path import PathTool, as_qt
from segapp.gui.widgets import thin_pen
from segapp.workspace.corrections import Gesture

if TYPE_CHECKING:
    from segapp.engine.editing.editor import Editor
    from segapp.engine.editing.selections import Selection


class Painting(PathTool):
    """A stroke that begins in an object extends it, and any other makes a new one. Alt erases."""

    erases = False

    def select(self, editor: "Editor", path: list[Point], radius: float) -> "Selection | None":
        raise NotImplementedError

    def anchor(self, path: list[Point]) -> Point | None:
        return path[0]

    def gesture(self, path: list[Point]) -> Gesture:
        erases, radius = self.erases or self.with_alt, self.corrections.radius
        class_id = self.corrections.class_id if self.workspace.settings.mode == "classes" else 0

        def make(editor: "Editor") -> Edit | None:
            selection = self.select(editor, path, radius)
            if selection is None:
                return None
            if erases:
                return editor.erase(selection)
            if class_id:
                return editor.assign(selection, class_id)
            return editor.paint(selection, self.anchor(path))

        return make

    def preview(self) -> None:
        path, radius = self.path, self.corrections.radius

        def show(editor: "Editor") -> Edit | None:
            selection = self.select(editor, path, radius)
            return editor.assign(selection, 0 if self.with_alt else 1) if selection else None

        self.corrections.preview(show)

    def finish(self, path: list[Point]) -> None:
        self.corrections.make(self.gesture(path))


class Brush(Painting):
    _pointer: QPointF | None = None

    def select(self, editor: "Editor", path: list[Point], radius: float) -> "Selection | None":
        from segapp.engine.editing.selections import brush

        return brush(editor.pipeline, editor.z, path, radius)

    def hover(self, point: QPointF) -> None:
        self._pointer = point

    def drag(self, point: QPointF) -> None:
        super().drag(point)
        self._pointer = point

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
        painter.drawPolyline(as_qt(self.path))
        if self._pointer is not None:
            painter.setPen(thin_pen("white"))
            painter.drawEllipse(self._pointer, radius, radius)


class Eraser(Brush):
    erases = True


class SnappingBrush(Brush):
    def select(self, editor: "Editor", path: list[Point], radius: float) -> "Selection | None":
        from segapp.engine.editing.selections import snapping_brush

        return snapping_brush(editor.pipeline, editor.z, path, radius)

    def drag(self, point: QPointF) -> None:
        super().drag(point)
        self.preview()


class Wand(Painting):
    def select(self, editor: "Editor", path: list[Point], radius: float) -> "Selection | None":
        from segapp.engine.editing.selections import wand

        reach = max(math.dist(path[0], path[-1]), 3)
        return (
            wand(editor.pipeline, editor.z, path[0], reach) if editor.is_inside(path[0]) else None
        )

    def anchor(self, path: list[Point]) -> Point | None:
        """What the wand picks out is a region of its own, or else more of the object under it."""
        return path[0] if self.workspace.settings.mode == "objects" else None

    def drag(self, point: QPointF) -> None:
        super().drag(point)
        self.preview()

    def paint(self, painter: QPainter) -> None:
        painter.setPen(thin_pen("white", dashed=True))
        painter.drawPolyline(as_qt(self.path[:1] + self.path[-1:]))
