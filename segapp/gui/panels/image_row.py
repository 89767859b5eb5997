"""How an image is drawn in the list: its thumbnail and mask, its name, its count and its badges."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QTransform
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from segapp.gui.canvas.pane import GROUND
from segapp.gui.widgets import as_image
from segapp.workspace.review import Badge
from segapp.workspace.thumbnails import Thumbnail

Index = QModelIndex | QPersistentModelIndex

_SIDE, _PADDING = 60, 4
_BADGES: dict[Badge, str] = {
    "failed": "#c5352c",
    "approved": "#1f8440",
    "corrected": "#1f6feb",
    "doubtful": "#a86400",
    "changed": "#6a707a",
}


@dataclass(frozen=True, eq=False)
class Row:
    title: str
    found: str
    badges: list[Badge]
    thumbnail: Thumbnail


class RowPainter(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(_SIDE, max(_SIDE, 3 * option.fontMetrics.height() + 6) + 2 * _PADDING + 2)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if not (row := index.data(Qt.ItemDataRole.UserRole)):
            return
        area, palette = QRectF(option.rect).adjusted(3, 1, -3, -1), option.palette
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        if option.state & QStyle.StateFlag.State_Selected:
            tint = QColor(palette.accent().color())
            tint.setAlpha(60)
            painter.setBrush(tint)
            painter.drawRoundedRect(area, 7, 7)
        square = QRectF(area.left() + _PADDING, area.top() + _PADDING, _SIDE, _SIDE)
        _paint_thumbnail(painter, square, row.thumbnail)
        line = QRectF(square.right() + 7, square.top(), 0, option.fontMetrics.height() + 1)
        line.setRight(area.right() - 2)
        for text, brush in (row.title, palette.text()), (row.found, palette.placeholderText()):
            painter.setPen(brush.color())
            short = option.fontMetrics.elidedText(
                text, Qt.TextElideMode.ElideMiddle, int(line.width())
            )
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, short)
            line.translate(0, line.height() if text else 0)
        _paint_badges(painter, line.translated(0, 3), row.badges)
        painter.restore()


def _paint_thumbnail(painter: QPainter, square: QRectF, thumbnail: Thumbnail) -> None:
    """The middle of it, as a brush, because a clip would have jagged corners."""
    painter.setBrush(QColor(GROUND))
    painter.drawRoundedRect(square, 5, 5)
    density = painter.device().devicePixelRatioF()
    for pixels in (thumbnail.picture, thumbnail.mask):
        if pixels is not None:
            side = min(pixels.shape)
            top, left = ((length - side) // 2 for length in pixels.shape)
            middle: QImage = as_image(pixels).copy(left, top, side, side)
            size = square.size().toSize() * density
            brush = QBrush(middle.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))
            place = QTransform.fromTranslate(square.left(), square.top())
            brush.setTransform(place.scale(1 / density, 1 / density))
            painter.setBrush(brush)
            painter.drawRoundedRect(square, 5, 5)


def _paint_badges(painter: QPainter, line: QRectF, badges: list[Badge]) -> None:
    """One that has no room for its word is a dot."""
    font = painter.font()
    font.setPixelSize(10)
    painter.setFont(font)
    left = line.left()
    for badge in badges:
        pill = QRectF(left, line.top(), painter.fontMetrics().horizontalAdvance(badge) + 12, 16)
        if not (has_room := pill.right() <= line.right()):
            pill = QRectF(left, line.top() + 4, 8, 8)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(_BADGES[badge]))
        painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
        painter.setPen(Qt.GlobalColor.white)
        painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, badge if has_room else "")
        left = pill.right() + 3
