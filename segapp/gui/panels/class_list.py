"""The classes: their names and colours, which one is painted, and learning from strokes."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QColorDialog, QListWidget, QListWidgetItem, QWidget

from segapp.core.layer import ClassStyle, class_name
from segapp.gui.widgets import button, column, label, row, swatch, tip
from segapp.render.palette import class_colour
from segapp.workspace.corrections import Corrections
from segapp.workspace.tuning import Tuning
from segapp.workspace.workspace import Workspace


class ClassList(QWidget):
    def __init__(self, workspace: Workspace, corrections: Corrections, tuning: Tuning) -> None:
        super().__init__()
        self._workspace, self._corrections = workspace, corrections
        self.list, self.live = QListWidget(), QCheckBox("Learn from my strokes")
        self.list.setAccessibleName("Classes")
        self.list.setToolTip(
            tip("The chosen class is the one that you paint. Double-click to rename.")
        )
        self.live.setToolTip(
            tip("Paint a little of each class with the brush, and the rest follows.")
        )
        self.add = button("Add class", self._add)
        buttons = row(self.add, button("Colour…", self._choose_colour))
        self.setLayout(column(label("Classes", bold=True), self.list, buttons, self.live))
        self.list.currentRowChanged.connect(self._choose)
        self.list.itemChanged.connect(
            lambda item: self._restyle(self.list.row(item), name=item.text())
        )
        self.live.toggled.connect(tuning.learn_from_strokes)
        self._listed: object = None
        workspace.project_changed.connect(self._show)
        workspace.outcome_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        layer, outcome = self._workspace.layer, self._workspace.outcome
        self.setVisible(not layer.traits.are_instances)
        found = 0
        if (
            outcome
            and outcome.request.layer_name == layer.name
            and not outcome.request.settings.traits.are_instances
        ):
            found = len(outcome.colours) - 1
        count = min(max(found, len(layer.classes), 2), 255)
        if (count, layer.classes) == self._listed:
            return
        self._listed = count, layer.classes
        with QSignalBlocker(self.list):
            while self.list.count() > count:
                self.list.takeItem(count)
            for index in range(count):
                item = self.list.item(index) or QListWidgetItem(self.list)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setText(class_name(layer.class_names, index + 1))
                item.setIcon(swatch(class_colour(layer.classes, index + 1)))
        self.list.setCurrentRow(min(self._corrections.class_id, count) - 1)
        self.list.setFixedHeight(self.list.sizeHintForRow(0) * min(count, 6) + 6)

    def _choose(self, index: int) -> None:
        self._corrections.class_id = max(index, 0) + 1

    def _add(self) -> None:
        self._corrections.class_id = self.list.count() + 1
        self._restyle(self.list.count())

    def _choose_colour(self) -> None:
        present = class_colour(self._workspace.layer.classes, self._corrections.class_id)
        colour = QColorDialog.getColor(QColor(*present), self)
        if colour.isValid():
            self._restyle(
                self.list.currentRow(), colour=(colour.red(), colour.green(), colour.blue())
            )

    def _restyle(self, index: int, **changes: Any) -> None:
        layer = self._workspace.layer
        classes = [*layer.classes, *[ClassStyle()] * (index + 1 - len(layer.classes))]
        classes[index] = replace(classes[index], **changes)
        self._workspace.commit(
            self._workspace.project.with_layer(replace(layer, classes=tuple(classes)))
        )
