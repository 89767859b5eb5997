"""Small helpers for building widgets. Text from files and users always goes through these."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPalette, QPen, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QToolButton,
    QWidget,
)

from segapp.core.arrays import Array
from segapp.core.scene import Colour
from segapp.gui.icons import icon

W = TypeVar("W", bound=QWidget)
Answer = QMessageBox.StandardButton | str
"""A standard button, or the text of another."""


def label(text: str = "", *, bold: bool = False, faint: bool = False, wrap: bool = False) -> QLabel:
    """A label that never reads its text as markup."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if bold:
        font = widget.font()
        font.setBold(True)
        widget.setFont(font)
    if faint:
        widget.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return widget


def tip(text: str) -> str:
    """A tooltip that wraps, and shows its text as it is."""
    return f"<p>{html.escape(text)}</p>".replace("\n", "<br>")


def literal(text: str) -> str:
    """Text for a button or menu, in which & would mark a shortcut."""
    return text.replace("&", "&&")


def button(text: str, command: Callable[[], object], help: str = "") -> QPushButton:
    widget = QPushButton(literal(text))
    widget.clicked.connect(lambda: command())
    widget.setToolTip(tip(help) if help else "")
    return widget


def icon_button(name: str, help: str) -> QToolButton:
    widget = sign_button("", help)
    widget.setIcon(icon(name))
    return widget


def styled(widget: W, name: str) -> W:
    """With the look that look.qss gives that name."""
    widget.setObjectName(name)
    return widget


def sign_button(sign: str, help: str) -> QToolButton:
    widget = QToolButton(autoRaise=True)
    widget.setText(sign)
    widget.setToolTip(tip(help))
    widget.setAccessibleName(help)
    return widget


def swatch(colour: Colour) -> QIcon:
    pixmap = QPixmap(14, 14)
    pixmap.fill(QColor(*colour))
    return QIcon(pixmap)


def row(*items: QWidget | QLayout | None, margin: int = 0) -> QBoxLayout:
    """Lay items out from left to right; None is a stretch."""
    return _box(QBoxLayout.Direction.LeftToRight, items, margin)


def column(*items: QWidget | QLayout | None, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin)


def _box(
    direction: QBoxLayout.Direction, items: tuple[QWidget | QLayout | None, ...], margin: int
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(4)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def clear(layout: QLayout) -> None:
    """Delete the widgets in a layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def ask(parent: QWidget, question: str, *answers: Answer) -> Answer:
    """Put a question in a dialog. The first answer is the default, and the last is Escape's."""
    box = QMessageBox(QMessageBox.Icon.Question, "segapp", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [
        box.addButton(answer, QMessageBox.ButtonRole.AcceptRole)
        if isinstance(answer, str)
        else box.addButton(answer)
        for answer in answers
    ]
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])
    box.exec()
    chosen = box.clickedButton()
    return next((a for a, b in zip(answers, buttons, strict=True) if b is chosen), answers[-1])


def as_image(pixels: Array, opaque: bool = False) -> QImage:
    """A view of RGBA pixels, which must outlive it."""
    kind = QImage.Format.Format_RGBX8888 if opaque else QImage.Format.Format_RGBA8888
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind)


def thin_pen(colour: str, dashed: bool = False) -> QPen:
    """As wide at any zoom."""
    pen = QPen(QColor(colour), 1.5, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    pen.setCosmetic(True)
    return pen
