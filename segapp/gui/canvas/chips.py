"""The channels, at the foot of the image: a click shows or hides one."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QToolButton, QWidget

from segapp.gui.canvas.channel_popup import ChannelPopup
from segapp.gui.icons import dot, icon
from segapp.gui.widgets import literal, row, tip
from segapp.workspace.channel_displays import ChannelDisplays
from segapp.workspace.workspace import Workspace

_MOST, _WIDEST_NAME, _MARGIN, _FOR_THE_SCALE_BAR = 8, 96, 8, 165
_HELP = "Click to show or hide it, Alt+click to see it alone, right-click to adjust it."
_STYLE = """
QToolButton {
    background: rgba(38, 40, 45, 215); color: %s; border: none; border-radius: 12px;
    padding: 0 5px; min-height: 24px; max-height: 24px
}
QToolButton:hover {background: rgba(66, 70, 78, 235)}
"""


class Chips(QWidget):
    def __init__(self, canvas: QWidget, viewer: QWidget, workspace: Workspace) -> None:
        super().__init__(canvas)
        self._canvas, self._workspace = canvas, workspace
        self._displays = ChannelDisplays(workspace)
        self.popup = ChannelPopup(viewer, workspace, self._displays)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.adjust, self.chips = _chip(), [_chip() for _ in range(_MOST)]
        self.adjust.setIcon(icon("contrast", "#e4e6ea"))
        self.adjust.setAccessibleName("Contrast and channels")
        self.adjust.setToolTip(tip("Contrast, and the channels' colours and names"))
        self.adjust.clicked.connect(lambda: self.popup.open_above(self))
        for channel, chip in enumerate(self.chips):
            chip.clicked.connect(partial(self._click, channel))
            chip.customContextMenuRequested.connect(partial(self._adjust, channel))
        self.setLayout(row(*self.chips, self.adjust))
        self._shown: object = None
        canvas.installEventFilter(self)
        self._displays.changed.connect(self._show)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._show()
        return False

    def _click(self, channel: int, *_: object) -> None:
        if QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.AltModifier:
            self._displays.show_alone(channel)
        else:
            self._displays.change(channel, visible=not self._workspace.displays[channel].visible)

    def _adjust(self, channel: int, *_: object) -> None:
        self.popup.open_above(self, channel)

    def _show(self) -> None:
        """As many as there is room for. The rest are counted, and listed in the popup."""
        frame, displays = self._workspace.frame, self._workspace.displays
        names = frame.image.channel_names if frame and self._displays.are_separate else ()
        state = names, [(x.colour, x.visible) for x in displays], self._canvas.size()
        if state == self._shown:  # as for each frame of a film
            return
        self._shown, left_out = state, len(names)
        room = self._canvas.width() - _FOR_THE_SCALE_BAR - 60
        for chip, name, display in zip(self.chips, names, displays, strict=False):
            short = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)
            chip.setText(literal(short))
            chip.setAccessibleName(name)
            chip.setToolTip(tip(f"{name}\n{_HELP}"))
            chip.setIcon(dot(display.colour, is_filled=display.visible))
            chip.setStyleSheet(_STYLE % ("#f2f3f5" if display.visible else "#8b9099"))
            room -= chip.sizeHint().width() + 4
            left_out -= room >= 0
        for channel, chip in enumerate(self.chips):
            chip.setVisible(channel < len(names) - left_out)
        self.adjust.setText(f"+{left_out}" if left_out else "")
        styles = Qt.ToolButtonStyle
        self.adjust.setToolButtonStyle(
            styles.ToolButtonTextBesideIcon if left_out else styles.ToolButtonIconOnly
        )
        self.adjustSize()
        self.move(_MARGIN, self._canvas.height() - self.height() - _MARGIN)


def _chip() -> QToolButton:
    chip = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    chip.setIconSize(QSize(14, 14))
    chip.setStyleSheet(_STYLE % "#f2f3f5")
    chip.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    chip.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
    chip.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    return chip
