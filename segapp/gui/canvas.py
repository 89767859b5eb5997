"""The image with its overlay: drawing, zooming and panning."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from segapp.gui.tool import Tool
from segapp.render.display import Pixels
from segapp.render.layers import Layer
from segapp.render.scale_bar import scale_bar

_MOST_SAMPLES = 2_500_000  # of an overlay; a larger screen shows it enlarged, to stay fluid
_CLOSEST = 64.0


class Canvas(QWidget):
    """Points are in image coordinates, in which pixel (0, 0) spans 0 to 1."""

    pointed = Signal(object)
    """The pixel under the pointer as (y, x), or None."""
    clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, 160)
        self.setAccessibleName("Image")
        self.tool: Tool | None = None
        self.side_by_side = False
        self.pixel_size_um: float | None = None
        self._shape = 1, 1
        self._picture: Pixels | None = None
        self._layers: dict[str, Sequence[Layer]] = {"result": [], "marks": [], "highlight": []}
        self._drawn: dict[str, tuple[object, list[Pixels]]] = {}
        self._hidden = False
        self._zoom: float | None = None  # None keeps the whole image in view
        self._centre = QPointF()
        self._grabbed: QPointF | None = None
        self._pressed_at = QPointF()
        self._space_held = self._using_tool = False

    def set_picture(self, picture: Pixels) -> None:
        height, width = picture.shape
        if (height, width) != self._shape:
            self._shape, self._zoom = (height, width), None
        self._picture = picture
        self.update()

    def set_layers(self, slot: str, layers: Sequence[Layer]) -> None:
        if layers or self._layers[slot]:
            self._layers[slot] = layers
            self._drawn.pop(slot, None)
            self.update()

    def hide_overlay(self, hidden: bool) -> None:
        self._hidden = hidden
        self.update()

    def set_tool(self, tool: Tool | None) -> None:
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
            if self._picture is None or area.isEmpty():
                return
            for pane in self._panes():
                painter.resetTransform()
                painter.setClipRect(pane)
                painter.setTransform(self._transform(pane))
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.zoom < 2)
                painter.drawImage(area, _as_image(self._picture, opaque=True), area)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
            for slot in () if self._hidden else self._layers:
                for pixels in self._draw(slot, area):
                    painter.drawImage(area, _as_image(pixels))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.tool:
                self.tool.paint(painter)
            painter.resetTransform()
            self._paint_scale_bar(painter, self._transform(pane).mapRect(area))

    def _draw(self, slot: str, area: QRectF) -> list[Pixels]:
        density = self.zoom * self.devicePixelRatioF()
        density = min(density, math.sqrt(_MOST_SAMPLES / (area.width() * area.height())))
        key = area.getRect(), density
        if slot not in self._drawn or self._drawn[slot][0] != key:
            grids = []
            for start, length in (area.top(), area.height()), (area.left(), area.width()):
                count = max(1, round(length * density))
                grids.append(start + (np.arange(count) + 0.5) * (length / count))
            self._drawn[slot] = key, [layer.draw(*grids) for layer in self._layers[slot]]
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
        if self.tool and event.button() == Qt.MouseButton.LeftButton and not self._space_held:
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
            self.clicked.emit(self._pixel_at(event.position()))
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
        return super().event(event)


def _as_image(pixels: Pixels, opaque: bool = False) -> QImage:
    """A view of the array, which must outlive it."""
    kind = QImage.Format.Format_RGBX8888 if opaque else QImage.Format.Format_RGBA8888
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind)
