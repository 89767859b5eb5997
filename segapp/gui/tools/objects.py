"""Tools that take whole objects or regions. Each previews on hover what a click would do."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from segapp.core import edits
from segapp.core.edits import Gesture, Point, Voxel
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
        return edits.Split(self.voxels(path), axis=self.section.axis)


class Finer(PreviewingTool):
    def gesture(self, path: list[Point]) -> Gesture:
        return edits.Split(self.voxels(path[:1]), leeway=3)


class Coarser(PreviewingTool):
    otherwise = "It touches nothing that it could be joined with."

    def gesture(self, path: list[Point]) -> Gesture:
        return edits.JoinNeighbour(self.voxels(path[:1]))


class Add(PreviewingTool):
    otherwise = (
        "To add an object, click on one that has no label, circle it, or drag a box over it."
    )

    def gesture(self, path: list[Point]) -> Gesture:
        return edits.Add(self.voxels(path), axis=self.section.axis)

    def drag(self, point: QPointF) -> None:
        super().drag(point)
        self.corrections.preview(self.gesture(self.path))

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if len(self.path) > 1:
            # A drag that bends is on its way round something.
            length = sum(map(self.distance, self.path[::4], [*self.path[4::4], self.path[-1]]))
            if length < 1.3 * self.distance(self.path[0], self.path[-1]):
                painter.setPen(thin_pen("white", dashed=True))
                painter.drawRect(QRectF(*as_qt([self.path[0], self.path[-1]])))


class Delete(PreviewingTool):
    def gesture(self, path: list[Point]) -> Gesture:
        return edits.Delete(self.voxels(path), axis=self.section.axis)


class Assign(PreviewingTool):
    def hover(self, point: QPointF) -> None:
        pass  # a patch of a class may span the image, which is too slow to follow the pointer

    def gesture(self, path: list[Point]) -> Gesture:
        class_id = self.corrections.class_id
        return edits.Paint(self.voxels(path[:1]), tool="patch", class_id=class_id)


class Join(PreviewingTool):
    """Two clicks, in any views and planes of a frame, or one drag."""

    otherwise = "To join, click two objects, or drag across several."
    _clicked: tuple[object, Voxel] | None = None

    @property
    def _first(self) -> tuple[Voxel, ...]:
        """The click that waits for a second one, if it was made in this frame."""
        frame, clicked = self.workspace.frame, self._clicked
        return (clicked[1],) if frame and clicked and clicked[0] is frame.whole else ()

    def gesture(self, path: list[Point]) -> Gesture:
        if len(path) == 1:
            return edits.Join(self._first + self.voxels(path))
        return edits.Join(self.voxels(path), is_path=True, axis=self.section.axis)

    def finish(self, path: list[Point]) -> None:
        if len(path) == 1 and not self._first and self.workspace.frame:
            self._clicked = self.workspace.frame.whole, self.voxels(path)[0]
        else:
            super().finish(path)
            self._clicked = None

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        for centre in self.keep_round(painter, [self.section.project(v) for v in self._first]):
            radius = 5 / painter.transform().m11()
            painter.setPen(thin_pen("white"))
            painter.drawEllipse(centre, radius, radius)
