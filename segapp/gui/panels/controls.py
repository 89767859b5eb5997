"""One control for each kind of setting."""

import math
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QSlider,
    QWidget,
)

from segapp.core.errors import SettingsError
from segapp.core.fields import AUTO, Choice, Field, Number
from segapp.core.settings import Settings, flag
from segapp.core.volume import channel_indices
from segapp.gui.widgets import column, icon_button, label, literal, row, tip

_STEPS = 1000
LABEL_WIDTH = 92


class Control(QWidget):
    edited = Signal(object)
    """The user chose a value, which has not been checked."""
    held = Signal(bool)

    def __init__(self, name: str, field: Field) -> None:
        super().__init__()
        self.name, self.caption = name, label(field.label)
        self.setToolTip(tip(f"{field.help}\n{flag(name)}"))

    def show_value(self, chosen: Any, used: Any) -> None:
        """Show the setting as it was chosen, and as it was worked out if that is known."""
        raise NotImplementedError


class NumberControl(Control):
    def __init__(self, name: str, field: Number) -> None:
        super().__init__(name, field)
        self._field, self._default = field, getattr(Settings, name)
        self._range = field.slider
        self._is_stepped = field.whole and not field.log
        self.slider = QSlider(Qt.Orientation.Horizontal)
        if self._is_stepped:
            self.slider.setRange(*map(int, field.slider))
        else:
            self.slider.setRange(0, _STEPS)
            self.slider.setSingleStep(_STEPS // 50)
            self.slider.setPageStep(_STEPS // 10)
        self.box = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self.box.setFixedWidth(84)
        self.reset = icon_button(
            "reset", f"{field.label} back to {self._default or field.zero or 0}"
        )
        self.reset.setIconSize(QSize(14, 14))
        unit = label(field.unit, faint=True)
        unit.setFixedWidth(self.fontMetrics().horizontalAdvance("pixels"))
        for widget in (self.slider, self.box):
            widget.setAccessibleName(field.label)
        layout = column(row(self.caption, None, self.box, unit, self.reset), self.slider)
        layout.setSpacing(1)
        self.setLayout(layout)
        self.setFocusProxy(self.box)
        self.slider.valueChanged.connect(lambda place: self.edited.emit(self._value_at(place)))
        self.slider.sliderPressed.connect(lambda: self.held.emit(True))
        self.slider.sliderReleased.connect(lambda: self.held.emit(False))
        self.box.editingFinished.connect(self._read_box)
        self.reset.clicked.connect(lambda: self.edited.emit(self._default))

    def show_value(self, chosen: Any, used: Any) -> None:
        value = used if chosen == AUTO else chosen
        if chosen == AUTO and used and self._field.log:  # a large image needs a higher range
            low, high = self._field.slider
            top = min(max(high, 3 * used), self._field.limits[1])
            self._range = low * top / high if used > high else low, top
        is_unlimited = self._field.zero and chosen == 0
        if not self.box.isModified():
            self.box.setText("" if chosen == AUTO or is_unlimited else f"{chosen:.10g}")
        automatic = AUTO if used is None else f"{AUTO} {_brief(used)}"
        self.box.setPlaceholderText(self._field.zero or automatic)
        self.reset.setEnabled(chosen != self._default)
        if value is not None and value != self._value_at(self.slider.value()):
            with QSignalBlocker(self.slider):
                self.slider.setValue(self._place_of(value))

    def _read_box(self) -> None:
        if self.box.isModified():
            self.box.setModified(False)
            text = self.box.text().strip()
            self.edited.emit(self._field.parse(text) if text else self._default)

    def _value_at(self, place: int) -> float:
        if self._is_stepped:
            return place
        if self._field.zero and place == _STEPS:
            return 0
        low, high = self._range
        share = place / _STEPS
        value = low * (high / low) ** share if self._field.log else low + (high - low) * share
        value = float(f"{value:.3g}") if self._field.log else round(value, 2)
        return round(value) if self._field.whole else value

    def _place_of(self, value: float) -> int:
        if self._field.zero and not value:
            return _STEPS
        low, high = self._range
        value = min(max(value, low), high)
        if self._is_stepped:
            return int(value)
        if self._field.log:
            return round(_STEPS * math.log(value / low) / math.log(high / low))
        return round(_STEPS * (value - low) / (high - low))


def _brief(number: float) -> str:
    return f"{number:g}" if number < 100_000 else f"{number / 1000:.0f}k"


class ChoiceControl(Control):
    def __init__(self, name: str, field: Choice) -> None:
        super().__init__(name, field)
        self._field, self.box = field, QComboBox()
        self.box.setAccessibleName(field.label)
        for value, text in field.options.items():
            self.box.addItem(text, value)
        self.box.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.caption.setFixedWidth(LABEL_WIDTH)
        self.setLayout(row(self.caption, self.box))
        self.setFocusProxy(self.box)
        self.box.currentIndexChanged.connect(lambda: self.edited.emit(self.box.currentData()))

    def show_value(self, chosen: Any, used: Any) -> None:
        with QSignalBlocker(self.box):
            self.box.setCurrentIndex(self.box.findData(chosen))
        if chosen == AUTO and used in self._field.options:
            self.box.setItemText(0, f"Automatic: {self._field.options[used].lower()}")


class _MenuBox(QComboBox):
    """It drops a menu, whose items can be ticked. A button with a menu would lose its padding."""

    def __init__(self, menu: QMenu) -> None:
        super().__init__()
        self._menu = menu
        self.addItem("")

    def showPopup(self) -> None:
        self._menu.popup(self.mapToGlobal(self.rect().bottomLeft()))
        self.hidePopup()  # or it would stay pressed


class ChannelsControl(Control):
    def __init__(self, name: str, field: Field) -> None:
        super().__init__(name, field)
        self.names: tuple[str, ...] = ()
        self.takes_one = False
        """Whether a click chooses a channel alone, and does not tick it."""
        self.menu = QMenu(self)
        self.box = _MenuBox(self.menu)
        self.caption.setText("in")
        self.box.setAccessibleName(field.label)
        self.box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusProxy(self.box)
        self.menu.triggered.connect(self._read_menu)
        layout = row(self.caption, self.box)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def set_names(self, names: tuple[str, ...]) -> None:
        if names == self.names:
            return
        self.names = names
        self.menu.clear()
        for name in names:
            self.menu.addAction(literal(name)).setCheckable(True)

    def show_value(self, chosen: Any, used: Any) -> None:
        try:
            indices = channel_indices(self.names, chosen)
        except SettingsError:
            indices, text = (), f"Not here: {', '.join(map(str, chosen))}"
        else:
            names = [self.names[index] for index in used or indices]
            text = "all channels" if len(names) == len(self.names) else ", ".join(names)
        for index, item in enumerate(self.menu.actions()):
            item.setChecked(index in indices)
        self.box.setItemText(
            0, self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, 110)
        )

    def _read_menu(self, clicked: QAction) -> None:
        items = enumerate(self.menu.actions())
        ticked = [
            i for i, item in items if (item is clicked if self.takes_one else item.isChecked())
        ]
        self.edited.emit(ticked if 0 < len(ticked) < len(self.names) else "all")


def make_control(name: str, field: Field) -> Control:
    if isinstance(field, Number):
        return NumberControl(name, field)
    if isinstance(field, Choice):
        return ChoiceControl(name, field)
    return ChannelsControl(name, field)
