"""What the canvas expects of a tool."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter


class Tool:
    """Receives the left button and the pointer, in image coordinates."""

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
        """The pointer has left the canvas, or another tool was chosen."""
