"""What the canvas expects of a tool."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from segapp.core.section import Section


class Tool:
    """Receives the left button and the pointer, as rows and columns of the plane that it is in."""

    section = Section(0, 0)
    """That plane. The view under the pointer sets it, and `steps`."""
    steps = 1.0, 1.0
    """The true height and width of its pixels."""
    needs_xy = False

    def press(self, point: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        pass

    def drag(self, point: QPointF) -> None:
        pass

    def release(self, point: QPointF, was_click: bool) -> None:
        pass

    def hover(self, point: QPointF) -> None:
        pass

    def paint(self, painter: QPainter) -> None:
        pass

    def leave(self) -> None:
        """The pointer has left a view, or another tool was chosen."""
