"""The column on one axis of the plot of gates, and the gate on it."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from segapp.core.errors import SettingsError
from segapp.core.fields import AUTO, parse_number
from segapp.core.gates import Gate
from segapp.core.layer import free_name
from segapp.gui.widgets import button, column, holder, row, tip
from segapp.workspace.layers import put_gate
from segapp.workspace.plots import heading
from segapp.workspace.workspace import Workspace


class GateForm(QWidget):
    chosen = Signal()

    def __init__(self, workspace: Workspace, axis: str, nothing: str = "") -> None:
        """`nothing` names the choice of no column, if there is one."""
        super().__init__()
        self._workspace, self._nothing = workspace, nothing
        self._column = self._name = ""
        self._choices: list[tuple[str, str]] = []
        self._settled: Gate | None = None
        self.columns, self.side = QComboBox(), QComboBox()
        self.columns.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.side.addItems(["above", "below"])
        self.name, self.level = QLineEdit(), QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self.drop = QCheckBox("Drop these")
        self.drop.setToolTip(tip("Remove the objects that pass, with their cells and spots."))
        self.toggle = button("Add gate", self._toggle)
        for widget, text in (
            (self.columns, "column"),
            (self.name, "name of the gate"),
            (self.side, "side that passes"),
            (self.level, "level"),
        ):
            widget.setAccessibleName(f"{axis}: {text}")
        self._details = holder(
            column(row(self.name, self.side, self.level), row(self.drop, None, self.toggle))
        )
        self.setLayout(column(self.columns, self._details))
        self._details.hide()
        self.columns.activated.connect(self._choose)
        self.side.activated.connect(lambda: self.move_line(self.side.currentText(), self._first))
        self.name.editingFinished.connect(self._read_name)
        self.level.editingFinished.connect(self._read_level)
        self.drop.clicked.connect(self._read_drop)

    @property
    def own(self) -> Gate | None:
        """The layer's gate, if this shows one."""
        return next((g for g in self._workspace.layer.gates if g.name == self._name), None)

    @property
    def gate(self) -> Gate | None:
        """The layer's, or else the one that a drag or a click would add."""
        if own := self.own:
            return own
        taken = [gate.name for gate in self._workspace.layer.gates]
        return Gate(free_name("positive", taken), self._column, AUTO) if self._column else None

    def take(self, column: str, name: str = "") -> None:
        self._column, self._name = column, name

    def move_line(self, side: str, level: object) -> None:
        if gate := self.gate:
            has_both = None not in (gate.above, gate.below)
            self._put(**({} if has_both else {"above": None, "below": None}) | {side: level})

    def show_gate(self, columns: list[str], settled: Gate | None) -> None:
        """Without a `settled` gate, there is only the button that adds one."""
        gates, gate, self._settled = self._workspace.layer.gates, self.gate, settled
        choices = [(f"{g.name}: {heading(g.column)}", (g.column, g.name)) for g in gates]
        choices += [(heading(name), (name, "")) for name in columns]
        choices = [(self._nothing, ("", ""))] * bool(self._nothing) + choices
        if [value for _, value in choices] != self._choices:
            self._choices = [value for _, value in choices]
            self.columns.clear()
            self.columns.addItems([text for text, _ in choices])
        shown = (gate.column, gate.name if self.own else "") if gate else ("", "")
        self.columns.setCurrentIndex(self._choices.index(shown) if shown in self._choices else -1)
        self._details.setVisible(gate is not None)
        if gate is None:
            return
        for widget in self.name, self.side, self.level, self.drop:
            widget.setVisible(settled is not None)
        self.side.setCurrentText("below" if gate.above is None else "above")
        self.side.setEnabled(None in (gate.above, gate.below))
        self.drop.setChecked(gate.drop)
        self.toggle.setText("Remove" if self.own else "Add gate")
        if not self.name.isModified():
            self.name.setText(gate.name)
        if not self.level.isModified():
            self.level.setText("" if gate.is_automatic else f"{self._first:.6g}")
        self.level.setPlaceholderText(f"{AUTO} {_first_level(settled):.4g}" if settled else AUTO)

    @property
    def _first(self) -> Any:
        return _first_level(gate) if (gate := self.gate) else None

    def _choose(self, index: int) -> None:
        self.take(*self._choices[index])
        self.chosen.emit()

    def _toggle(self) -> None:
        if own := self.own:
            self.take(own.column)
            put_gate(self._workspace, own.name, None)
        else:
            self._put()

    def _read_name(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self._put(name=self.name.text().strip())

    def _read_level(self) -> None:
        if self.level.isModified():
            self.level.setModified(False)
            self.move_line(self.side.currentText(), parse_number(self.level.text().strip() or AUTO))

    def _read_drop(self, is_on: bool) -> None:
        """What is dropped must not follow the image, so the level becomes a number."""
        levels = self._settled or self.gate
        if levels:
            self._put(drop=is_on, above=levels.above, below=levels.below)

    def _put(self, **changes: Any) -> None:
        own, gate = self.own, self.gate
        if gate is None:
            return
        before = self._name
        try:
            changed = replace(gate, **changes)
            self._name = changed.name
            put_gate(self._workspace, own.name if own else None, changed)
        except SettingsError as error:
            self._name = before
            self._workspace.failed.emit(error)
        self.chosen.emit()


def _first_level(gate: Gate) -> Any:
    return gate.below if gate.above is None else gate.above
