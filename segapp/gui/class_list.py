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
        project, outcome = self._workspace.project, self._workspace.outcome
        self.setVisible(project.settings.mode == "classes")
        found = 0
        if outcome and outcome.request.settings.mode == "classes":
            found = len(outcome.colours) - 1
        count = min(max(found, len(project.classes), 2), 255)
        if (count, project.classes) == self._listed:
            return
        self._listed = count, project.classes
        with QSignalBlocker(self.list):
            while self.list.count() > count:
                self.list.takeItem(count)
            for index in range(count):
                item = self.list.item(index) or QListWidgetItem(self.list)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setText(class_name(project.class_names, index + 1))
                item.setIcon(swatch(class_colour(project.classes, index + 1)))
        self.list.setCurrentRow(min(self._corrections.class_id, count) - 1)
        self.list.setFixedHeight(self.list.sizeHintForRow(0) * min(count, 6) + 6)

    def _choose(self, index: int) -> None:
        self._corrections.class_id = max(index, 0) + 1

    def _add(self) -> None:
        self._corrections.class_id = self.list.count() + 1
        self._restyle(self.list.count())

    def _choose_colour(self) -> None:
        present = class_colour(self._workspace.project.classes, self._corrections.class_id)
        colour = QColorDialog.getColor(QColor(*present), self)
        if colour.isValid():
            self._restyle(
                self.list.currentRow(), colour=(colour.red(), colour.green(), colour.blue())
            )

    def _restyle(self, index: int, **changes: Any) -> None:
        project = self._workspace.project
        classes = [*project.classes, *[ClassStyle()] * (index + 1 - len(project.classes))]
        classes[index] = replace(classes[index], **changes)
        self._workspace.commit(replace(project, classes=tuple(classes)))
