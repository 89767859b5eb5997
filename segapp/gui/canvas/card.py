"""A message that floats over the image. It is dark in either theme, as the image's ground is."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from segapp.gui.icons import icon
from segapp.gui.widgets import label, row, sign_button

_WIDEST, _MARGIN = 680, 48  # the margin keeps it clear of a column of tools
_STYLE = """
Card {background: %s; border: 1px solid %s; border-radius: 8px}
QLabel {background: none; color: #f2f3f5}
QToolButton {background: none; border: none; border-radius: 4px; padding: 3px}
QToolButton:hover {background: rgba(255, 255, 255, 35)}
QPushButton {background: #1f6feb; color: white; border: none; border-radius: 5px; padding: 5px 12px}
QPushButton:hover {background: #2f81f7}
"""


class Card(QFrame):
    def __init__(self, *buttons: QWidget, above_foot: int | None = None) -> None:
        """It lies at the top of its parent, unless it is given a height above the foot."""
        super().__init__()
        self.text, self._sign, self._above_foot = label(wrap=True), QLabel(), above_foot
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.dismiss = sign_button("", "Close this message")
        self.dismiss.setIcon(icon("close", "#c9ccd2"))
        self.dismiss.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.dismiss.clicked.connect(self.hide)
        self._row = row(self._sign, self.text, *buttons, self.dismiss)
        self._row.setContentsMargins(12, 7, 7, 7)
        self._row.setSpacing(10)
        self._row.setStretch(1, 1)
        self.setLayout(self._row)
        self.hide()

    def float_over(self, widget: QWidget) -> None:
        self.setParent(widget)
        widget.installEventFilter(self)

    def say(self, text: str, is_error: bool = False) -> None:
        sign = icon("warning", "#ffb4ab") if is_error else icon("note", "#79b8ff")
        self._sign.setPixmap(sign.pixmap(18))
        self.text.setText(text)
        self.setStyleSheet(
            _STYLE % (("#5c1d1a", "#b3453d") if is_error else ("#2b2e34", "#50555e"))
        )
        self.show()
        self._fit()
        self.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and not self.isHidden():
            self._fit()
        return False

    def _fit(self) -> None:
        if parent := self.parentWidget():
            self._row.invalidate()
            rest = self._row.sizeHint().width() - self.text.sizeHint().width()
            in_one_line = self.text.fontMetrics().horizontalAdvance(self.text.text()) + rest + 8
            width = min(in_one_line, _WIDEST, parent.width() - 2 * _MARGIN)
            height = self.heightForWidth(width)
            top = 10 if self._above_foot is None else parent.height() - height - self._above_foot
            self.setGeometry((parent.width() - width) // 2, top, width, height)
