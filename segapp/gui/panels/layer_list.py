"""The layers: which are shown, which is worked on, and how much each has found."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QHeaderView,
    QMenu,
    QSizePolicy,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from segapp.gui.commands.command import Actions, Command, Items, button_for
from segapp.gui.widgets import column, icon_button, label, row, swatch, tip
from segapp.render.palette import layer_colour
from segapp.workspace import deriving, layers
from segapp.workspace.outcome import counted
from segapp.workspace.workspace import Workspace

_NAME, _COUNT = 0, 1
_MOST_ROWS = 5  # in sight at once


class LayerList(QWidget):
    def __init__(self, workspace: Workspace, actions: Actions, class_id: Callable[[], int]) -> None:
        """`class_id` tells which class is chosen."""
        super().__init__()
        self._workspace = workspace
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setAccessibleName("Layers")
        self.list.setToolTip(
            tip(
                "The settings and the tools work on the chosen layer. Other ticked layers are "
                "outlined in their colours. Double-click to rename."
            )
        )
        self.list.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(_COUNT, QHeaderView.ResizeMode.ResizeToContents)

        additions = _additions(workspace, class_id)
        remove = Command(
            "Re&move layer",
            partial(layers.remove_layer, workspace),
            when=partial(layers.can_remove_layer, workspace),
            icon="remove",
        )
        self.commands: Items = [
            *additions,
            None,
            Command("&Rename layer", self._begin_renaming, "F2"),
            remove,
            None,
            Command("&Show layer", self._toggle, checked=self._is_shown),
            Command("&Next layer", self._go_to_next, "Ctrl+L", self._has_several),
        ]
        self.add = icon_button("add", "Add a layer")
        self.add.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(self.add, toolTipsVisible=True)
        actions.fill(menu, additions)
        self.add.setMenu(menu)
        buttons = self.add, button_for(actions.of(remove), "Remove")
        self.setLayout(
            column(row(label("Layers", bold=True), None, *buttons), self.list, margin=10)
        )
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

        self.list.currentItemChanged.connect(self._choose)
        self.list.itemChanged.connect(self._read)
        self.list.itemDoubleClicked.connect(self._begin_renaming)
        workspace.project_changed.connect(self._show)
        workspace.view_changed.connect(self._show)
        workspace.outcome_changed.connect(self._show_counts)
        self._show()

    @property
    def _names(self) -> list[str]:
        return [layer.name for layer in self._workspace.project.layers]

    def _has_several(self) -> bool:
        return len(self._names) > 1

    def _is_shown(self) -> bool:
        return self._workspace.layer.name not in self._workspace.view.hidden_layers

    def _toggle(self) -> None:
        layers.show_layer(self._workspace, self._workspace.layer.name, not self._is_shown())

    def _go_to_next(self) -> None:
        names = self._names
        self._workspace.go_to_layer(
            names[(names.index(self._workspace.layer.name) + 1) % len(names)]
        )

    def _begin_renaming(self) -> None:
        if item := self.list.currentItem():
            self.list.editItem(item, _NAME)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._workspace.go_to_layer(self._names[self.list.indexOfTopLevelItem(item)])

    def _read(self, item: QTreeWidgetItem) -> None:
        name = self._names[self.list.indexOfTopLevelItem(item)]
        if item.text(_NAME) != name:
            layers.rename_layer(self._workspace, name, item.text(_NAME).strip())
        else:
            is_ticked = item.checkState(_NAME) == Qt.CheckState.Checked
            layers.show_layer(self._workspace, name, is_ticked)

    def _show(self) -> None:
        """Rows are changed in place, since one of them may be what has asked for this."""
        workspace, names = self._workspace, self._names
        is_resized = self.list.topLevelItemCount() != len(names)
        with QSignalBlocker(self.list):
            while self.list.topLevelItemCount() > len(names):
                self.list.takeTopLevelItem(len(names))
            for number, name in enumerate(names):
                item = self.list.topLevelItem(number) or self._new_row(number)
                item.setText(_NAME, name)
                item.setText(_COUNT, self._count(name))
                is_hidden = name in workspace.view.hidden_layers
                item.setCheckState(
                    _NAME, Qt.CheckState.Unchecked if is_hidden else Qt.CheckState.Checked
                )
                if name == workspace.layer.name and item is not self.list.currentItem():
                    self.list.setCurrentItem(item)
        if is_resized:
            self.list.setFixedHeight(self.list.sizeHintForRow(0) * min(len(names), _MOST_ROWS) + 2)

    def _show_counts(self) -> None:
        with QSignalBlocker(self.list):
            for number, name in enumerate(self._names):
                if item := self.list.topLevelItem(number):
                    item.setText(_COUNT, self._count(name))

    def _new_row(self, number: int) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self.list)
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        item.setIcon(_NAME, swatch(layer_colour(number)))
        item.setTextAlignment(_COUNT, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return item

    def _count(self, name: str) -> str:
        outcome = self._workspace.outcome
        if outcome is None or name not in outcome.counts:
            return ""
        return counted(outcome.counts[name], outcome.request.project.layer(name))


def _additions(workspace: Workspace, class_id: Callable[[], int]) -> list[Command]:
    def has_objects() -> bool:
        return workspace.layer.traits.has_background

    return [
        Command(
            "&Add layer",
            partial(layers.add_layer, workspace),
            "Ctrl+Shift+N",
            help="Find other objects, classes or regions, with settings of their own.",
        ),
        Command(
            "Add &cells and cytoplasm",
            partial(deriving.add_cells, workspace),
            when=has_objects,
            help="Grow a cell around each of these nuclei, as far as another channel shows it.",
        ),
        Command(
            "Add a rin&g",
            partial(deriving.add_ring, workspace),
            when=has_objects,
            help="Expand these objects by a distance, where no channel shows the cells.",
        ),
        Command(
            "Add sp&ots",
            partial(deriving.add_spots, workspace),
            help="Find foci or puncta, and count them in each of these objects.",
        ),
        Command(
            "Add &particles of this class",
            lambda: deriving.add_particles(workspace, class_id()),
            when=lambda: not workspace.layer.traits.are_instances,
            help="Make objects of the chosen class, with holes filled and touching ones separated.",
        ),
    ]
