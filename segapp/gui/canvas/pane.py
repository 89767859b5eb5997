"""One plane of the image with its overlays: drawing, zooming, panning and the pointer."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QCursor,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from segapp.core.arrays import Floats
from segapp.core.boxes import Shape
from segapp.core.section import Section
from segapp.gui.canvas.camera import Camera
from segapp.gui.canvas.tool import Tool
from segapp.gui.widgets import as_image
from segapp.render.display import Pixels
from segapp.render.overlays import Overlay, bolder
from segapp.workspace.analyst import Pictures
from segapp.workspace.frame import Region

GROUND = "#111215"
"""Round the image, in either theme: a bright one would drown faint fluorescence."""

_MOST_SAMPLES = 2_500_000  # of an overlay; a larger screen shows it enlarged, to stay fluid
_CROSSHAIR_GAP = 9
_KEY = Qt.KeyboardModifier


class Pane(QWidget):
    """Points are in the rows and columns of its section, in which pixel (0, 0) spans 0 to 1."""

    pointed = Signal(object)
    """The voxel under the pointer as (z, y, x), or None."""
    picked = Signal(object, object)
    """A click that no tool took: the voxel or None, and the keys that were held."""

    def __init__(self, camera: Camera, axis: int) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.camera, self.axis = camera, axis
        self.tool: Tool | None = None
        self.region: Region = range(1), range(1)
        """What the overlays cover."""
        self.overlays: dict[str, Sequence[Overlay]] = {"result": [], "highlight": [], "preview": []}
        self.is_overlay_hidden = self.is_space_held = False
        self._pictures: Pictures = ()
        self._drawn: dict[str, tuple[object, list[Pixels]]] = {}
        self._grabbed: QPointF | None = None
        self._pressed_at = QPointF()
        self._using_tool = False
        camera.changed.connect(self.update)

    @property
    def section(self) -> Section:
        return Section(self.axis, self.camera.crosshair[self.axis])

    @property
    def zoom(self) -> float:
        return self.camera.zoom

    def set_pictures(self, pictures: Pictures) -> None:
        if pictures is not self._pictures:
            self._pictures = pictures
            self.update()

    def set_overlays(self, slot: str, overlays: Sequence[Overlay]) -> None:
        if overlays is not self.overlays[slot] and (overlays or self.overlays[slot]):
            self.overlays[slot] = overlays
            self._drawn.pop(slot, None)
            self.update()

    def set_tool(self, tool: Tool | None, cursor: QCursor) -> None:
        self.tool = None if tool and tool.needs_xy and self.axis else tool
        self._using_tool = False
        self.setCursor(cursor if self.tool else Qt.CursorShape.ArrowCursor)
        self.update()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """Zoom, keeping the image still under a point of the widget."""
        middle = self._frames()[0].center()
        anchor, centre = self.to_image(about or middle), self.to_image(middle)
        before = self.zoom
        self.camera.zoom_by(factor)
        self._centre_on(anchor + (centre - anchor) * (before / self.zoom))

    def visible_area(self) -> QRectF:
        frame, (height, width) = self._frames()[0], self.section.project(self.camera.shape)
        seen = self._transform(frame).inverted()[0].mapRect(frame)
        return seen.intersected(QRectF(0, 0, width, height))

    def to_image(self, position: QPointF) -> QPointF:
        frame = self._frames()[-1 if position.x() > self._frames()[0].right() else 0]
        return self._transform(frame).inverted()[0].map(position)

    def to_widget(self, point: QPointF) -> QPointF:
        return self._transform(self._frames()[-1]).map(point)

    def _frames(self) -> list[QRectF]:
        """Where the picture is drawn. The overlays go in the last."""
        return [QRectF(self.rect())]

    def _transform(self, frame: QRectF) -> QTransform:
        down, across = (self.zoom * step for step in self.section.project(self.camera.spacing))
        row, column = self.section.axes
        y = self.camera.middle(row, frame.height())
        x = self.camera.middle(column, frame.width())
        shift = frame.center() - QPointF(x * across, y * down)
        return QTransform(across, 0, 0, down, shift.x(), shift.y())

    def _centre_on(self, point: QPointF) -> None:
        self.camera.pan_to(dict(zip(self.section.axes, (point.y(), point.x()), strict=True)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(GROUND))
            area = self.visible_area()
            if not self._pictures or area.isEmpty():
                return
            for frame in self._frames():
                painter.resetTransform()
                painter.setClipRect(frame)
                painter.setTransform(self._transform(frame))
                self._paint_pictures(painter, area)
            covered = area.intersected(as_rect(self.region))
            for slot in () if self.is_overlay_hidden or covered.isEmpty() else self.overlays:
                for pixels in self._draw(slot, covered):
                    painter.drawImage(covered, as_image(pixels))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.tool and self.tool.section.axis == self.axis:
                self.tool.paint(painter)
            painter.resetTransform()
            shown = self._transform(frame).mapRect(area)
            if self.camera.has_crosshair and not self.is_overlay_hidden:
                self._paint_crosshair(painter, shown)
            self._annotate(painter, shown)

    def _paint_pictures(self, painter: QPainter, area: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.zoom < 2)
        for region, pixels in self._pictures:
            whole = as_rect(region)
            target = area.intersected(whole)
            to_pixels = QTransform.fromScale(
                pixels.shape[1] / whole.width(), pixels.shape[0] / whole.height()
            )
            source = to_pixels.mapRect(target.translated(-whole.topLeft()))
            if not target.isEmpty():
                painter.drawImage(target, as_image(pixels, opaque=True), source)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)

    def _draw(self, slot: str, area: QRectF) -> list[Pixels]:
        down, across = self.section.project(self.camera.spacing)
        height, width = area.height() * down, area.width() * across
        density = self.zoom * self.devicePixelRatioF()
        density = min(density, math.sqrt(_MOST_SAMPLES / (width * height)))
        area = area.translated(-as_rect(self.region).topLeft())
        key = area.getRect(), density, down, across
        if slot not in self._drawn or self._drawn[slot][0] != key:
            grids = (
                _grid(area.top(), area.height(), height * density),
                _grid(area.left(), area.width(), width * density),
            )
            times = round(density / self.zoom)
            self._drawn[slot] = key, [bolder(x, times).draw(*grids) for x in self.overlays[slot]]
        return self._drawn[slot][1]

    def _paint_crosshair(self, painter: QPainter, shown: QRectF) -> None:
        """It is open in the middle, so that it does not hide what it points at."""
        row, column = self.section.project(self.camera.crosshair)
        at = self.to_widget(QPointF(column + 0.5, row + 0.5))
        x, y = math.floor(at.x()) + 0.5, math.floor(at.y()) + 0.5
        painter.save()
        painter.setClipRect(shown)
        painter.setPen(QPen(QColor(255, 212, 0, 150), 1))
        for dx, dy in (1, 0), (-1, 0), (0, 1), (0, -1):
            near, far = _CROSSHAIR_GAP, abs(x) + abs(y) + self.width() + self.height()
            painter.drawLine(QLineF(x + dx * near, y + dy * near, x + dx * far, y + dy * far))
        painter.restore()

    def _annotate(self, painter: QPainter, shown: QRectF) -> None:
        """Draw last, in the widget's coordinates. `shown` is where the image is."""
        plate = QRectF(painter.fontMetrics().boundingRect(self.accessibleName()))
        plate.adjust(0, 0, 6, 0)
        plate.moveTopLeft(QPointF())
        painter.fillRect(plate, QColor(0, 0, 0, 140))
        painter.setPen(Qt.GlobalColor.white)
        painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, self.accessibleName())

    def _voxel_at(self, position: QPointF) -> Shape | None:
        point, section = self.to_image(position), self.section
        voxel = section.lift(math.floor(point.y()), math.floor(point.x()), section.index)
        is_inside = all(0 <= v < n for v, n in zip(voxel, self.camera.shape, strict=True))
        return voxel if is_inside else None

    def point_again(self) -> None:
        """The pointer has stayed, but the plane under it is another."""
        if self.underMouse():
            self.pointed.emit(self._voxel_at(QPointF(self.mapFromGlobal(self.cursor().pos()))))

    def _hand_over(self, tool: Tool) -> None:
        tool.section, tool.steps = self.section, self.section.project(self.camera.spacing)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position()
        keys = _KEY.ControlModifier
        keys |= _KEY.ShiftModifier if self.camera.has_crosshair else _KEY.NoModifier
        is_plain = not self.is_space_held and not event.modifiers() & keys
        if self.tool and event.button() == Qt.MouseButton.LeftButton and is_plain:
            self._using_tool = True
            self._hand_over(self.tool)
            self.tool.press(self.to_image(event.position()), event.modifiers())
            self.update()
        else:
            self._grabbed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is not None:
            frame = self._frames()[0]
            moved = frame.center() - (event.position() - self._grabbed)
            self._grabbed = event.position()
            self._centre_on(self._transform(frame).inverted()[0].map(moved))
        elif self.tool:
            if not self._using_tool:
                self._hand_over(self.tool)
            respond = self.tool.drag if self._using_tool else self.tool.hover
            respond(self.to_image(event.position()))
            self.update()
        self.pointed.emit(self._voxel_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        stayed = (event.position() - self._pressed_at).manhattanLength() < 4
        if self.tool and self._using_tool:
            self.tool.release(self.to_image(event.position()), was_click=stayed)
            self.update()
        elif stayed and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(self._voxel_at(event.position()), event.modifiers())
        self._grabbed, self._using_tool = None, False

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.0015 ** event.angleDelta().y(), event.position())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoom_by(1 + event.value(), event.position())
        elif event.type() == QEvent.Type.Leave:
            self.pointed.emit(None)
            if self.tool:
                self.tool.leave()
                self.update()
        return super().event(event)


def as_rect(region: Region) -> QRectF:
    rows, columns = region
    return QRectF(columns.start, rows.start, len(columns), len(rows))


def _grid(start: float, length: float, samples: float) -> Floats:
    count = max(1, round(samples))
    return start + (np.arange(count) + 0.5) * (length / count)
