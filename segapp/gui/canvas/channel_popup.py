"""One channel's name, colour and contrast, in a small window above the chips."""

from functools import partial

from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QFrame, QLineEdit, QListWidget, QListWidgetItem, QWidget

from segapp.core import channel_colours as usual
from segapp.core.errors import SegappError
from segapp.core.scene import Colour
from segapp.gui.icons import dot
from segapp.gui.panels.contrast import ContrastBar
from segapp.gui.widgets import button, column, holder, row, sign_button, tip
from segapp.workspace.channel_displays import ChannelDisplays
from segapp.workspace.channel_names import ChannelNames
from segapp.workspace.workspace import Workspace

_COLOURS = {
    "Blue": usual.BLUE,
    "Cyan": usual.CYAN,
    "Green": usual.GREEN,
    "Yellow": usual.YELLOW,
    "Red": usual.RED,
    "Magenta": usual.MAGENTA,
    "Grey": usual.GREY,
}
_MOST_ROWS = 6


class ChannelPopup(QFrame):
    def __init__(self, parent: QWidget, workspace: Workspace, displays: ChannelDisplays) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._workspace, self._displays = workspace, displays
        self._viewer = parent
        self._naming = ChannelNames(workspace)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setFixedWidth(300)
        self.channels, self.name, self.contrast = QListWidget(), QLineEdit(), ContrastBar()
        self.channels.setAccessibleName("Displayed channels")
        self.channels.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.name.setAccessibleName("Channel name")
        self.name.setToolTip(tip("Its name in all images. Leave empty to use the file's."))
        self.colours = {name: sign_button("", name) for name in _COLOURS}
        for name, swatch in self.colours.items():
            swatch.setIcon(dot(_COLOURS[name]))
            swatch.setStyleSheet("padding: 2px")
            swatch.clicked.connect(partial(self._set_colour, _COLOURS[name]))
        other = sign_button("…", "Another colour")
        other.clicked.connect(self._choose_colour)
        self._swatches = holder(row(*self.colours.values(), other, None))
        self.automatic = button("Auto contrast", lambda: displays.reset_contrast(self._channel))
        self.setLayout(
            column(
                self.channels,
                self._swatches,
                self.contrast,
                row(self.name, self.automatic),
                margin=8,
            )
        )
        self.channels.currentRowChanged.connect(self._show_channel)
        self.channels.itemChanged.connect(self._read_tick)
        self.name.editingFinished.connect(self._read_name)
        self.contrast.edited.connect(
            lambda low, high: displays.change(self._channel, low=low, high=high)
        )
        displays.changed.connect(lambda: self._show() if self.isVisible() else None)

    @property
    def _channel(self) -> int:
        return max(self.channels.currentRow(), 0)

    def open_above(self, anchor: QWidget, channel: int | None = None) -> None:
        self._show()
        if channel is not None:
            self.channels.setCurrentRow(channel)
        self.adjustSize()
        self.move(anchor.mapToGlobal(QPoint(0, -self.height() - 6)))
        self.show()

    def _show(self) -> None:
        if not (frame := self._workspace.frame):
            return
        names, current = frame.image.channel_names, self._channel
        with QSignalBlocker(self.channels):
            if self.channels.count() != len(names):  # an item must outlive a click on it
                self.channels.clear()
                self.channels.addItems(names)
            for channel, display in enumerate(self._workspace.displays):
                item = self.channels.item(channel)
                item.setText(names[channel])
                item.setIcon(dot(display.colour))
                item.setCheckState(
                    Qt.CheckState.Checked if display.visible else Qt.CheckState.Unchecked
                )
            self.channels.setCurrentRow(min(current, len(names) - 1))
        rows = min(len(names), _MOST_ROWS)
        self.channels.setFixedHeight(self.channels.sizeHintForRow(0) * rows + 6)
        self.channels.setVisible(self._displays.are_separate)
        for widget in (self.name, self._swatches):
            widget.setVisible(not frame.image.is_rgb)
        self._show_channel()

    def _show_channel(self) -> None:
        if frame := self._workspace.frame:
            display = self._workspace.displays[self._channel]
            self.contrast.show_channel(frame.histograms[self._channel], display)
            if not self.name.isModified():
                self.name.setText(frame.image.channel_names[self._channel])

    def _read_tick(self, item: QListWidgetItem) -> None:
        is_ticked = item.checkState() == Qt.CheckState.Checked
        self._displays.change(self.channels.row(item), visible=is_ticked)

    def _read_name(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            try:
                self._naming.set_one(self._channel, self.name.text())
            except SegappError as error:
                self._workspace.failed.emit(error)
                self._show_channel()

    def _set_colour(self, colour: Colour, *_: object) -> None:
        self._displays.change(self._channel, colour=colour)

    def _choose_colour(self) -> None:
        self.hide()
        present = QColor(*self._workspace.displays[self._channel].colour)
        colour = QColorDialog.getColor(present, self._viewer)
        if colour.isValid():
            self._set_colour((colour.red(), colour.green(), colour.blue()))
