"""A command is declared once. Its menu item, its buttons and its line among the keys follow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton

from segapp.gui.icons import icon
from segapp.gui.widgets import tip
from segapp.workspace.workspace import Workspace

Key = str | QKeySequence.StandardKey
Condition = Callable[[], object]
_ROLES = {"About": QAction.MenuRole.AboutRole, "Quit": QAction.MenuRole.QuitRole}


@dataclass(frozen=True, eq=False)
class Command:
    text: str
    """As in a menu: & marks the letter that chooses it."""
    run: Callable[[], object]
    keys: Key | tuple[Key, ...] = ""
    """A standard key stands for all that the platform has for it."""
    when: Condition = lambda: True
    """It is enabled while this holds."""
    needs_image: bool = True
    shown: Condition = lambda: True
    checked: Condition | None = None
    """For a command that has a tick."""
    icon: str = ""
    """Its name in `gui.icons`."""
    help: str = ""

    @property
    def name(self) -> str:
        return self.text.replace("&", "").removesuffix("…")

    @property
    def key_text(self) -> str:
        keys = self.key_sequences
        return keys[0].toString(QKeySequence.SequenceFormat.NativeText) if keys else ""

    @property
    def key_sequences(self) -> list[QKeySequence]:
        sequences = [
            sequence
            for key in (self.keys if isinstance(self.keys, tuple) else (self.keys,))
            for sequence in (
                [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
            )
        ]
        return list({s.toString(): s for s in sequences if not s.isEmpty()}.values())


@dataclass(frozen=True)
class Menu:
    title: str
    items: "Items | Callable[[], Sequence[Command]]"
    """A function is asked each time that the menu opens."""


Items = Sequence[Command | Menu | None]
"""None is a separator."""


class Actions(QObject):
    """The one Qt action of each command, kept in step with the workspace."""

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._actions: dict[Command, QAction] = {}
        self._states: dict[Command, tuple[bool, bool]] = {}
        workspace.project_changed.connect(self.refresh)
        workspace.view_changed.connect(self.refresh)

    @property
    def commands(self) -> list[Command]:
        return list(self._actions)

    def of(self, command: Command) -> QAction:
        if command not in self._actions:
            self._actions[command] = self._make(command, self)
        return self._actions[command]

    def named(self, name: str) -> QAction:
        return next(action for command, action in self._actions.items() if command.name == name)

    def fill(self, menu: QMenu, items: Items | Callable[[], Sequence[Command]]) -> None:
        if callable(items):
            menu.aboutToShow.connect(partial(self._fill_anew, menu, items))
            return
        for item in items:
            if item is None:
                menu.addSeparator()
            elif isinstance(item, Menu):
                self.fill(menu.addMenu(item.title), item.items)
            else:
                menu.addAction(self.of(item))

    def refresh(self) -> None:
        has_image = self._workspace.frame is not None
        for command, action in self._actions.items():
            is_enabled = (has_image or not command.needs_image) and bool(command.when())
            is_shown = bool(command.shown())
            if self._states.get(command) != (is_shown, is_enabled):  # this follows every click
                self._states[command] = is_shown, is_enabled
                action.setVisible(is_shown)
                action.setEnabled(is_enabled)
            if command.checked:
                action.setChecked(bool(command.checked()))

    def _fill_anew(self, menu: QMenu, commands: Callable[[], Sequence[Command]]) -> None:
        menu.clear()
        menu.addActions([self._make(command, menu) for command in commands()])

    def _make(self, command: Command, parent: QObject) -> QAction:
        action = QAction(command.text, parent, checkable=command.checked is not None)
        action.setChecked(bool(command.checked and command.checked()))
        action.setShortcuts(command.key_sequences)
        # Left to guess, macOS would also take away any item that begins like "Settings".
        action.setMenuRole(_ROLES.get(command.name, QAction.MenuRole.NoRole))
        if command.icon:
            action.setIcon(icon(command.icon))
            action.setIconVisibleInMenu(False)
        keys = f" ({command.key_text})" if command.key_text else ""
        action.setToolTip(tip((command.help or command.name) + keys))
        action.triggered.connect(lambda: self._run(command))
        return action

    def _run(self, command: Command) -> None:
        command.run()
        self.refresh()


def button_for(action: QAction, text: str) -> QToolButton:
    """`text` is the command's short name, which toolbars show too."""
    action.setIconText(text)
    button = QToolButton()
    button.setDefaultAction(action)
    return button
