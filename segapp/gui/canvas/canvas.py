"""The image with its overlay: drawing, zooming and panning."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from segapp.core.edits import Outline
from segapp.gui.canvas.tool import Tool
from segapp.gui.widgets import as_image, thin_pen
from segapp.render.display import Pixels
from segapp.render.overlays import Overlay
from segapp.render.scale_bar import scale_bar
from segapp.workspace.analyst import Pictures
from segapp.workspace.frame import Region

_MOST_SAMPLES = 2_500_000  # of an overlay; a larger screen shows it enlarged, to stay fluid
_CLOSEST = 64.0


class Canvas(QWidget):
    """Points are in image coordinates, in which pixel (0, 0) spans 0 to 1."""

    pointed = Signal(object)
    """The pixel under the pointer as (y, x), or None."""
    clicked = Signal(object, object)
    """The pixel or None, and the keys that were held."""
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, 160)
        self.setAccessibleName("Image")
        self.setObjectName("canvas")
        self.tool: Tool | None = None
        self.side_by_side = False
        self.pixel_size_um: float | None = None
        self._shape = 1, 1
        self.region: Region = range(1), range(1)
        """What the overlays cover."""
        self.outlines: tuple[Outline, ...] = ()
        self._pictures: Pictures = ()
        self._last_area = QRectF()
        self._overlays: dict[str, Sequence[Overlay]] = {
            "result": [],
            "highlight": [],
            "preview": [],
        }
        self._drawn: dict[str, tuple[object, list[Pixels]]] = {}
        self.is_overlay_hidden = False
        self._zoom: float | None = None  # None keeps the whole image in view
        self._centre = QPointF()
        self._grabbed: QPointF | None = None
        self._pressed_at = QPointF()
        self._space_held = self._using_tool = False

    def set_pictures(self, pictures: Pictures) -> None:
        """The first picture spans the image."""
        rows, columns = pictures[0][0]
        if (len(rows), len(columns)) != self._shape:
            self._shape, self._zoom = (len(rows), len(columns)), None
        self._pictures = pictures
        self.update()

    def set_overlays(self, slot: str, overlays: Sequence[Overlay]) -> None:
        if overlays or self._overlays[slot]:
            self._overlays[slot] = overlays
            self._drawn.pop(slot, None)
            self.update()

    def toggle_overlay(self) -> None:
        self.is_overlay_hidden = not self.is_overlay_hidden
        self.update()

    def set_tool(self, tool: Tool | None) -> None:
        if self.tool:
            self.tool.leave()
        self.tool, self._using_tool = tool, False
        self.setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)
        self.update()

    def fit(self) -> None:
        self._zoom = None
        self.update()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """Zoom, keeping the image still under a point of the widget."""
        anchor = self.to_image(about or self._panes()[0].center())
        centre, before = self.to_image(self._panes()[0].center()), self.zoom
        self._zoom = min(max(before * factor, self._fitting_zoom() / 2), max(_CLOSEST, before))
        self._centre = anchor + (centre - anchor) * (before / self._zoom)
        self.update()

    def reveal(self, point: QPointF) -> None:
        """Pan to a point, if it is out of view."""
        if not self.visible_area().contains(point):
            self._centre = point
            self.update()

    @property
    def zoom(self) -> float:
        return self._zoom or self._fitting_zoom()

    def visible_area(self) -> QRectF:
        pane = self._panes()[0]
        whole = QRectF(0, 0, self._shape[1], self._shape[0])
        return self._transform(pane).inverted()[0].mapRect(pane).intersected(whole)

    def visible_region(self) -> Region:
        area = self.visible_area().toAlignedRect()
        rows = range(area.top(), min(area.bottom() + 1, self._shape[0]))
        return rows, range(area.left(), min(area.right() + 1, self._shape[1]))

    def to_image(self, position: QPointF) -> QPointF:
        pane = self._panes()[-1 if position.x() > self._panes()[0].right() else 0]
        return self._transform(pane).inverted()[0].map(position)

    def to_widget(self, point: QPointF) -> QPointF:
        return self._transform(self._panes()[-1]).map(point)

    def _panes(self) -> list[QRectF]:
        width = (self.width() - 4) // 2 if self.side_by_side else self.width()
        lefts = [0, width + 4] if self.side_by_side else [0]
        return [QRectF(left, 0, width, self.height()) for left in lefts]

    def _fitting_zoom(self) -> float:
        pane = self._panes()[0]
        return min(pane.height() / self._shape[0], pane.width() / self._shape[1])

    def _transform(self, pane: QRectF) -> QTransform:
        centre = self._centre if self._zoom else QPointF(self._shape[1], self._shape[0]) / 2
        shift = pane.center() - centre * self.zoom
        return QTransform(self.zoom, 0, 0, self.zoom, shift.x(), shift.y())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            area = self.visible_area()
            if not self._pictures or area.isEmpty():
                return
            for pane in self._panes():
                painter.resetTransform()
                painter.setClipRect(pane)
                painter.setTransform(self._transform(pane))
                self._paint_pictures(painter, area)
            covered = area.intersected(_as_rect(self.region))
            for slot in () if self.is_overlay_hidden or covered.isEmpty() else self._overlays:
                for pixels in self._draw(slot, covered):
                    painter.drawImage(covered, as_image(pixels))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_outlines(painter)
            if self.tool:
                self.tool.paint(painter)
            painter.resetTransform()
            self._paint_scale_bar(painter, self._transform(pane).mapRect(area))
        if area != self._last_area:
            self._last_area = area
            self.moved.emit()

    def _paint_pictures(self, painter: QPainter, area: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.zoom < 2)
        for region, pixels in self._pictures:
            whole = _as_rect(region)
            target = area.intersected(whole)
            to_pixels = QTransform.fromScale(
                pixels.shape[1] / whole.width(), pixels.shape[0] / whole.height()
            )
            source = to_pixels.mapRect(target.translated(-whole.topLeft()))
            if not target.isEmpty():
                painter.drawImage(target, as_image(pixels, opaque=True), source)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)

    def _paint_outlines(self, painter: QPainter) -> None:
        for outline in self.outlines:
            painter.setPen(thin_pen("#3ddc84" if outline.include else "#ff5252", dashed=True))
            painter.drawPolygon([QPointF(x, y) for y, x in outline.points])
        if len(self._pictures) > 1:
            painter.setPen(thin_pen("#ffd400"))
            painter.drawRect(_as_rect(self.region))

    def _draw(self, slot: str, area: QRectF) -> list[Pixels]:
        density = self.zoom * self.devicePixelRatioF()
        density = min(density, math.sqrt(_MOST_SAMPLES / (area.width() * area.height())))
        area = area.translated(-_as_rect(self.region).topLeft())
        key = area.getRect(), density
        if slot not in self._drawn or self._drawn[slot][0] != key:
            grids = []
            for start, length in (area.top(), area.height()), (area.left(), area.width()):
                count = max(1, round(length * density))
                grids.append(start + (np.arange(count) + 0.5) * (length / count))
            self._drawn[slot] = key, [overlay.draw(*grids) for overlay in self._overlays[slot]]
        return self._drawn[slot][1]

    def _paint_scale_bar(self, painter: QPainter, shown: QRectF) -> None:
        length, text = scale_bar(130 / self.zoom, self.pixel_size_um)
        bar = QRectF(shown.left() + 14, shown.bottom() - 16, length * self.zoom, 3)
        spare = max(0.0, painter.fontMetrics().horizontalAdvance(text) - bar.width())
        plate = bar.adjusted(-6, -painter.fontMetrics().height() - 3, 6 + spare, 6)
        painter.fillRect(plate, QColor(0, 0, 0, 140))
        painter.fillRect(bar, Qt.GlobalColor.white)
        painter.setPen(Qt.GlobalColor.white)
        painter.drawText(bar.topLeft() - QPointF(0, 5), text)

    def _pixel_at(self, position: QPointF) -> tuple[int, int] | None:
        point = self.to_image(position)
        y, x = math.floor(point.y()), math.floor(point.x())
        return (y, x) if 0 <= y < self._shape[0] and 0 <= x < self._shape[1] else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position()
        is_plain = (
            not self._space_held and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        )
        if self.tool and event.button() == Qt.MouseButton.LeftButton and is_plain:
            self._using_tool = True
            self.tool.press(self.to_image(event.position()), event.modifiers())
            self.update()
        else:
            self._grabbed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is not None:
            centre = self.to_image(self._panes()[0].center())
            self._zoom = self.zoom
            self._centre = centre - (event.position() - self._grabbed) / self._zoom
            self._grabbed = event.position()
            self.update()
        elif self.tool:
            respond = self.tool.drag if self._using_tool else self.tool.hover
            respond(self.to_image(event.position()))
            self.update()
        self.pointed.emit(self._pixel_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        stayed = (event.position() - self._pressed_at).manhattanLength() < 4
        if self.tool and self._using_tool:
            self.tool.release(self.to_image(event.position()), was_click=stayed)
            self.update()
        elif stayed and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self._pixel_at(event.position()), event.modifiers())
        self._grabbed, self._using_tool = None, False

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.0015 ** event.angleDelta().y(), event.position())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoom_by(1 + event.value(), event.position())
        elif isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
            if not event.isAutoRepeat():
                self._space_held = event.type() != QEvent.Type.KeyRelease
        elif event.type() == QEvent.Type.FocusOut:
            self._space_held = False
        elif event.type() == QEvent.Type.Leave:
            self.pointed.emit(None)
            if self.tool:
                self.tool.leave()
                self.update()
        return super().event(event)


def _as_rect(region: Region) -> QRectF:
    rows, columns = region
    return QRectF(columns.start, rows.start, len(columns), len(rows))
