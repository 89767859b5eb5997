"""Where the views of a stack lie: XZ below XY, YZ beside it, and the turning view."""

from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from segapp.gui.canvas.canvas import Canvas
from segapp.gui.canvas.pane import GROUND

_GAP = 3
_THINNEST = 36
_MOST_OF_THE_ROOM = 0.4  # for Z; of a deeper stack, the part round the crosshair is in view
_LEAST_CORNER = 110


class Board(QWidget):
    def __init__(self, canvas: Canvas, turning: QWidget) -> None:
        super().__init__()
        self._canvas, self._turning = canvas, turning
        self.setMinimumSize(240, 160)
        for view in (canvas, *canvas.sides, turning):
            view.setParent(self)
        self.arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:  # dark in either theme, so that no gap glares
            painter.fillRect(self.rect(), QColor(GROUND).lighter(220))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()

    def arrange(self) -> None:
        """It does not follow the zoom, so that nothing moves under the pointer."""
        canvas, (below, beside) = self._canvas, self._canvas.sides
        for view in (below, beside, self._turning):
            view.setVisible(canvas.camera.has_crosshair)
        if not canvas.camera.has_crosshair:
            canvas.setGeometry(self.rect())
            return
        width, height = self.width(), self.height()
        across, down = self._room_for_depth(width)
        in_corner = min(across, down) >= _LEAST_CORNER
        if not in_corner:
            width -= width // 4
            across, down = self._room_for_depth(width)
        right, bottom = width - across, height - down
        left = (right - _GAP + 4) // 2 if canvas.side_by_side else 0  # under the overlays
        canvas.setGeometry(0, 0, right - _GAP, bottom - _GAP)
        below.setGeometry(left, bottom, right - _GAP - left, down)
        beside.setGeometry(right, 0, across, bottom - _GAP)
        if in_corner:
            self._turning.setGeometry(right, bottom, across, down)
        else:
            self._turning.setGeometry(width + _GAP, 0, self.width() - width - _GAP, height)

    def _room_for_depth(self, width: int) -> tuple[int, int]:
        """The width of YZ and the height of XZ."""
        depth, rows, columns = self._canvas.camera.extent
        columns *= 2 if self._canvas.side_by_side else 1
        sides = (width - _GAP, columns), (self.height() - _GAP, rows)
        zoom = min(
            max(room / (length + depth), room * (1 - _MOST_OF_THE_ROOM) / length)
            for room, length in sides
        )
        across, down = (
            round(max(_THINNEST, min(depth * zoom + 1, room * _MOST_OF_THE_ROOM)))
            for room, _ in sides
        )
        return across, down
