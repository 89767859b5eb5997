"""A chart of the report, painted in the window's theme. Its dots can be pointed at and clicked."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QToolTip, QWidget

from segapp.gui.theme import ACCENT, MARK
from segapp.gui.widgets import thin_pen, tip
from segapp.report.charts.drawing import Chart, Look, Mark


class ChartView(QWidget):
    clicked = Signal(object)
    """A `Mark`."""
    outgrown = Signal()
    """The size or the theme has changed, and the chart should be drawn anew."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setMinimumSize(240, 90)
        self.chart: Chart | None = None
        self.pointed: Mark | None = None
        self._picture = QPixmap()

    @property
    def look(self) -> Look:
        palette = self.palette()
        brushes = palette.base(), palette.text(), palette.placeholderText(), palette.mid()
        ground, ink, faint, rule = (brush.color().name() for brush in brushes)
        width, height = max(self.width(), 240), max(self.height(), 150)
        return Look(width, height, ground, ink, faint, rule, ACCENT, MARK, self.fontInfo().family())

    def show_chart(self, chart: Chart | None) -> None:
        self.chart, self.pointed, self._picture = chart, None, QPixmap()
        if chart:
            look, ratio = chart.look, self.devicePixelRatioF()
            self._picture = QPixmap(round(look.width * ratio), round(look.height * ratio))
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(Qt.GlobalColor.transparent)
            with QPainter(self._picture) as painter:
                QSvgRenderer(chart.svg.encode()).render(
                    painter, QRectF(0, 0, look.width, look.height)
                )
        self.setAccessibleDescription(f"{chart.title}. {chart.caption}" if chart else "")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            if mark := self.pointed:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(thin_pen(MARK))
                painter.drawEllipse(QPointF(mark.x, mark.y), mark.radius + 2, mark.radius + 2)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (mark := self._mark_at(event)) is not self.pointed:
            self._point_at(mark)
            QToolTip.showText(
                event.globalPosition().toPoint(), tip(mark.text) if mark else "", self
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (mark := self._mark_at(event)):
            self.clicked.emit(mark)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.outgrown.emit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.outgrown.emit()

    def _mark_at(self, event: QMouseEvent) -> Mark | None:
        return (
            self.chart.mark_at(event.position().x(), event.position().y()) if self.chart else None
        )

    def _point_at(self, mark: Mark | None) -> None:
        self.pointed = mark
        self.setCursor(Qt.CursorShape.PointingHandCursor if mark else Qt.CursorShape.ArrowCursor)
        self.update()
