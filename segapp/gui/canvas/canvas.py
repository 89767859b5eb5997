"""The XY view. The rest of the window speaks to it, and it answers for the views at its sides."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QCursor, QKeyEvent, QPainter, QPaintEvent

from segapp.core.boxes import Shape
from segapp.core.edits import Outline
from segapp.gui.canvas.camera import Camera
from segapp.gui.canvas.pane import Pane, as_rect
from segapp.gui.canvas.tool import Tool
from segapp.gui.widgets import thin_pen
from segapp.render.overlays import Overlay
from segapp.render.scale_bar import scale_bar
from segapp.workspace.frame import Region


class Canvas(Pane):
    """Points are in image coordinates. Its signals tell of the pointer in any of the views."""

    clicked = Signal(object, object)
    """The pixel as (y, x) or None, and the keys that were held. Its plane is now on show."""
    control_clicked = Signal()
    """On what was last pointed at."""
    sought = Signal(object)
    """Emit a voxel (z, y, x) to go to its plane, pick what is there, and bring it into view."""
    placed = Signal(object, bool)
    """The crosshair is wanted at a voxel; and whether what was picked before stays so."""
    overlays_set = Signal()
    moved = Signal()

    def __init__(self) -> None:
        super().__init__(Camera(lambda: self._frames()[0].size()), axis=0)
        self.setAccessibleName("Image")
        self.setObjectName("canvas")
        self.side_by_side = False
        self.pixel_size_um: float | None = None
        self.outlines: tuple[Outline, ...] = ()
        self.glimpsed: Region | None = None
        """The part in which alone the overlays follow a slider."""
        self._last_area = QRectF()
        self.sides = Pane(self.camera, axis=1), Pane(self.camera, axis=2)
        for side, name in zip(self.sides, ("XZ", "YZ"), strict=True):
            side.setAccessibleName(name)
            side.setFocusProxy(self)
            side.pointed.connect(self.pointed)
            side.picked.connect(self._take_click)
        self.picked.connect(self._take_click)
        self.sought.connect(self._seek)

    def set_overlays(self, slot: str, overlays: Sequence[Overlay]) -> None:
        before = self.overlays[slot]
        super().set_overlays(slot, overlays)
        if self.overlays[slot] is not before:
            self.overlays_set.emit()

    def toggle_overlay(self) -> None:
        for pane in (*self.sides, self):
            pane.is_overlay_hidden = not pane.is_overlay_hidden
            pane.update()

    def set_tool(self, tool: Tool | None, cursor: QCursor) -> None:
        if self.tool:
            self.tool.leave()
        super().set_tool(tool, cursor)
        for side in self.sides:
            side.set_tool(tool, cursor)

    def fit(self) -> None:
        self.camera.fit()

    def reveal(self, point: QPointF) -> None:
        """Pan to a point, if it is out of view."""
        if not self.visible_area().contains(point):
            self._centre_on(point)

    def visible_region(self) -> Region:
        area, (_, height, width) = self.visible_area().toAlignedRect(), self.camera.shape
        rows = range(area.top(), min(area.bottom() + 1, height))
        return rows, range(area.left(), min(area.right() + 1, width))

    def _seek(self, voxel: Shape) -> None:
        self.placed.emit(voxel, False)
        self.reveal(QPointF(voxel[2] + 0.5, voxel[1] + 0.5))

    def _take_click(self, voxel: Shape | None, keys: Qt.KeyboardModifier) -> None:
        if keys & Qt.KeyboardModifier.ControlModifier:
            self.pointed.emit(voxel)
            self.control_clicked.emit()
            return
        if voxel:
            adds = self.tool is None and bool(keys & Qt.KeyboardModifier.ShiftModifier)
            self.placed.emit(voxel, adds)
        self.clicked.emit(voxel and voxel[1:], keys)

    def _frames(self) -> list[QRectF]:
        width = (self.width() - 4) // 2 if self.side_by_side else self.width()
        lefts = [0, width + 4] if self.side_by_side else [0]
        return [QRectF(left, 0, width, self.height()) for left in lefts]

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._pictures and (area := self.visible_area()) != self._last_area:
            self._last_area = area
            self.moved.emit()

    def _annotate(self, painter: QPainter, shown: QRectF) -> None:
        painter.setTransform(self._transform(self._frames()[-1]))
        self._paint_outlines(painter)
        painter.resetTransform()
        if self.glimpsed and not self.is_overlay_hidden:
            square = self._transform(self._frames()[-1]).mapRect(as_rect(self.glimpsed))
            self._mark_glimpse(painter, square, shown)
        self._paint_scale_bar(painter, shown)

    def _paint_outlines(self, painter: QPainter) -> None:
        for outline in self.outlines:
            painter.setPen(thin_pen("#3ddc84" if outline.include else "#ff5252", dashed=True))
            painter.drawPolygon([QPointF(x, y) for y, x in outline.points])
        if len(self._pictures) > 1:
            painter.setPen(thin_pen("#ffd400"))
            painter.drawRect(as_rect(self.region))

    def _mark_glimpse(self, painter: QPainter, square: QRectF, shown: QRectF) -> None:
        if square.contains(shown):
            return
        painter.setPen(thin_pen("white"))
        painter.drawRect(square)
        is_small = square.width() < min(shown.width(), shown.height()) / 2
        text = "Preview. Zoom in to see it larger" if is_small else "Preview"
        metrics = painter.fontMetrics()
        plate = QRectF(0, 0, metrics.horizontalAdvance(text) + 16, metrics.height() + 6)
        plate.moveCenter(square.center())
        plate.moveTop(max(square.top() - plate.height(), shown.top() + 8) - 4)
        _paint_plate(painter, plate, opacity=210)
        painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)

    def _paint_scale_bar(self, painter: QPainter, shown: QRectF) -> None:
        length, text = scale_bar(
            min(130, max(40, shown.width() / 3)) / self.zoom, self.pixel_size_um
        )
        metrics, width = painter.fontMetrics(), round(length * self.zoom)
        plate = QRectF(
            0, 0, max(width, metrics.horizontalAdvance(text)) + 16, metrics.height() + 13
        )
        plate.moveBottomRight(QPointF(round(shown.right()) - 8, round(shown.bottom()) - 8))
        _paint_plate(painter, plate, opacity=150)
        bar = QRectF(round(plate.center().x() - width / 2), plate.bottom() - 9, width, 3)
        painter.fillRect(bar, Qt.GlobalColor.white)
        painter.drawText(plate.adjusted(0, 2, 0, -10), Qt.AlignmentFlag.AlignCenter, text)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
            if not event.isAutoRepeat():
                self._hold_space(event.type() != QEvent.Type.KeyRelease)
        elif event.type() == QEvent.Type.FocusOut:
            self._hold_space(False)
        return super().event(event)

    def _hold_space(self, is_held: bool) -> None:
        for pane in (*self.sides, self):
            pane.is_space_held = is_held


def _paint_plate(painter: QPainter, plate: QRectF, opacity: int) -> None:
    """A dark ground for white text, whose pen it leaves ready."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(0, 0, 0, opacity))
    painter.drawRoundedRect(plate, 6, 6)
    painter.setPen(Qt.GlobalColor.white)
