"""Icons and cursors from `drawings`. They are painted on demand, at the screen's own density."""

from functools import cache, lru_cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QCursor,
    QGuiApplication,
    QIcon,
    QIconEngine,
    QPainter,
    QPalette,
    QPixmap,
)

from segapp.gui.drawings import DRAWINGS

_STROKE = 1.7
_CROSSHAIR = '<path d="M7.5 1.5v3M7.5 10.5v3M1.5 7.5h3M10.5 7.5h3"/>'
_clones: list[QIconEngine] = []  # PySide would free one that Qt goes on using


@cache
def icon(name: str, colour: str = "") -> QIcon:
    """In the theme's text colour, or its accent while checked, unless a colour is given."""
    return QIcon(_Engine(DRAWINGS[name], colour))


@lru_cache(256)
def dot(colour: tuple[int, int, int], is_filled: bool = True) -> QIcon:
    """A filled one has a faint rim, so that a white one shows on white."""
    paint = (
        'fill="currentColor" stroke="grey" stroke-opacity=".5"' if is_filled else 'stroke-width="3"'
    )
    return QIcon(_Engine(f'<circle cx="12" cy="12" r="8.5" {paint}/>', QColor(*colour).name()))


def cursor(name: str, density: float) -> QCursor:
    """A small crosshair with the icon beside it, white with a dark rim, to show on any image."""
    shapes = f'{_CROSSHAIR}<g transform="translate(12 12) scale(.8)">{DRAWINGS[name]}</g>'
    body = _stroked(shapes, "black", _STROKE + 2) + _stroked(shapes, "white", _STROKE)
    pixmap = QPixmap(_rendered(body, 32, round(32 * density)))
    pixmap.setDevicePixelRatio(density)
    return QCursor(pixmap, 7, 7)


class _Engine(QIconEngine):
    """It reads the palette as it paints, so a change of theme needs no new icons."""

    def __init__(self, shapes: str, colour: str) -> None:
        super().__init__()
        self._shapes, self._colour = shapes, colour

    def clone(self) -> QIconEngine:
        _clones.append(_Engine(self._shapes, self._colour))
        return _clones[-1]

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        body = _stroked(self._shapes, self._colour_for(mode, state), _STROKE)
        return QPixmap(_rendered(body, 24, max(1, min(size.width(), size.height()))))

    def scaledPixmap(
        self, size: QSize, mode: QIcon.Mode, state: QIcon.State, scale: float
    ) -> QPixmap:
        pixmap = self.pixmap(size * scale, mode, state)
        pixmap.setDevicePixelRatio(scale)
        return pixmap

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        side = min(rect.width(), rect.height())
        square = QRect(0, 0, side, side)
        square.moveCenter(rect.center())
        density = painter.device().devicePixelRatioF()
        painter.drawPixmap(square, self.scaledPixmap(square.size(), mode, state, density))

    def _colour_for(self, mode: QIcon.Mode, state: QIcon.State) -> str:
        palette, role = QGuiApplication.palette(), QPalette.ColorRole
        if mode == QIcon.Mode.Disabled:
            return palette.color(QPalette.ColorGroup.Disabled, role.ButtonText).name()
        if self._colour:
            return self._colour
        if mode == QIcon.Mode.Selected:
            return palette.color(role.HighlightedText).name()
        return palette.color(role.Accent if state == QIcon.State.On else role.ButtonText).name()


def _stroked(shapes: str, colour: str, width: float) -> str:
    return (
        f'<g fill="none" stroke="{colour}" stroke-width="{width}" stroke-linecap="round" '
        f'stroke-linejoin="round">{shapes.replace("currentColor", colour)}</g>'
    )


@lru_cache(512)
def _rendered(body: str, grid: int, side: int) -> QPixmap:
    from PySide6.QtSvg import QSvgRenderer

    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {grid} {grid}">{body}</svg>'
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(svg.encode()).render(painter, QRectF(0, 0, side, side))
    return pixmap
