"""The column of tools, which shows those that make sense in the present mode."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSpinBox, QToolBar

from segapp.core.boxes import Shape
from segapp.core.edits import Delete
from segapp.core.settings import TRAITS, Mode
from segapp.gui.canvas.canvas import Canvas
from segapp.gui.commands.command import Actions, Command, Items
from segapp.gui.icons import cursor
from segapp.gui.tools import linking, marking, objects, painting
from segapp.gui.tools.path import PathTool
from segapp.gui.widgets import tip
from segapp.workspace.corrections import Corrections
from segapp.workspace.workspace import Workspace

_ALL = tuple(TRAITS)
_OWN_IDS = tuple(mode for mode, traits in TRAITS.items() if not traits.shares_ids)
_PARTS = tuple(mode for mode in _OWN_IDS if TRAITS[mode].are_instances)
_PAINTED = tuple(mode for mode in _ALL if mode != "minus")  # that only follows its two layers
_TRACKED = tuple(mode for mode in _OWN_IDS if TRAITS[mode].has_background)
_OBJECTS: tuple[Mode, ...] = "objects", "spots"


@dataclass(frozen=True)
class ToolChoice:
    name: str
    key: str
    kind: type[PathTool] | None
    suits: tuple[Mode, ...]
    help: str
    """Short enough for the status bar."""
    needs_film: bool = False
    in_sight: tuple[Mode, ...] = _ALL
    """In other modes it is only in the menu."""

    @property
    def icon(self) -> str:
        return "new object" if self.name == "Add" else self.name.lower()


_GROUPS = (
    (ToolChoice("Move", "M", None, _ALL, "Drag to pan, scroll to zoom, click to select."),),
    (
        ToolChoice("Split", "S", objects.Split, _PARTS, "Click to cut as shown, or draw the cut."),
        ToolChoice("Join", "J", objects.Join, _PARTS, "Click two, or drag across several."),
        ToolChoice(
            "Add", "N", objects.Add, _OBJECTS, "Click a missed object, circle it or box it."
        ),
        ToolChoice("Delete", "X", objects.Delete, _PARTS, "Click one, or drag across several."),
        ToolChoice(
            "Finer", "+", objects.Finer, ("regions",), "Click a region to divide it further."
        ),
        ToolChoice(
            "Coarser",
            "-",
            objects.Coarser,
            _PARTS,
            "Click one to join it to its most similar neighbour.",
            in_sight=("regions",),
        ),
        ToolChoice(
            "Assign",
            "G",
            objects.Assign,
            ("classes",),
            "Click a patch to put it in the chosen class.",
        ),
    ),
    (
        ToolChoice(
            "Wand", "W", painting.Wand, _OWN_IDS, "Press and drag: it grows, and stops at edges."
        ),
        ToolChoice(
            "Brush",
            "B",
            painting.Brush,
            _PAINTED,
            "Paint; begin inside one to extend it. Alt erases.",
        ),
        ToolChoice(
            "Snap brush",
            "Shift+B",
            painting.SnappingBrush,
            _OWN_IDS,
            "Paint whole superpixels. Alt erases.",
            in_sight=(),
        ),
        ToolChoice(
            "Eraser", "E", painting.Eraser, _PAINTED, "Erase pixels, or the strokes of a class."
        ),
    ),
    (
        ToolChoice(
            "Link",
            "K",
            linking.Link,
            _TRACKED,
            "Click an object, then the same in another frame.",
            needs_film=True,
        ),
        ToolChoice(
            "Unlink",
            "U",
            linking.Unlink,
            _TRACKED,
            "Click where a new track begins.",
            needs_film=True,
        ),
        ToolChoice(
            "Divide",
            "V",
            linking.Divide,
            _TRACKED,
            "Click a mother, then both daughters.",
            needs_film=True,
        ),
    ),
    (
        ToolChoice("Diameter", "L", marking.Diameter, _OBJECTS, "Drag across a typical object."),
        ToolChoice(
            "Include", "I", marking.Include, _ALL, "Drag a box or a lasso round what to analyse."
        ),
        ToolChoice(
            "Exclude", "O", marking.Exclude, _ALL, "Drag a box or a lasso round what to leave out."
        ),
    ),
)
TOOLS = tuple(tool for group in _GROUPS for tool in group)

_STYLE = """
QToolBar {border: none; padding: 3px; spacing: 1px}
QToolBar::separator {background: palette(mid); height: 1px; margin: 4px 6px}
QToolButton {border: none; border-radius: 6px; padding: 4px; margin: 0}
QToolButton:hover {background: rgba(128, 128, 128, 45)}
QToolButton:checked {background: rgba(47, 129, 247, 55)}
QSpinBox {padding: 2px 0; min-width: 0}
"""


class ToolBox(QToolBar):
    hinted = Signal(str)
    """What a click on the image will do."""

    def __init__(
        self, workspace: Workspace, corrections: Corrections, canvas: Canvas, actions: Actions
    ) -> None:
        super().__init__("Tools", movable=False, orientation=Qt.Orientation.Vertical)
        self._workspace, self._corrections, self._canvas = workspace, corrections, canvas
        self._actions = actions
        self._voxel: Shape | None = None
        self.toggleViewAction().setVisible(False)
        self.setIconSize(QSize(20, 20))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        self.setStyleSheet(_STYLE)
        self.size_box = QSpinBox(minimum=1, maximum=999, singleStep=2)
        self.size_box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.size_box.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.size_box.setFixedWidth(31)
        self.size_box.setAccessibleName("Brush size")
        self.size_box.setToolTip(tip("Width of the brush in pixels; [ and ] change it."))
        self.size_box.valueChanged.connect(self._resize_brush)
        self.size_box.setValue(7)
        self._chosen = TOOLS[0]
        self._commands = {tool: self._command(tool) for tool in TOOLS}
        self.commands: Items = [
            *(x for group in _GROUPS for x in (*map(self._commands.get, group), None)),
            Command("Smaller brush", partial(self.scale_brush, 0.75), "["),
            Command("Larger brush", partial(self.scale_brush, 1.33), "]"),
        ]
        for tool, command in self._commands.items():
            actions.of(command).setToolTip(tip(f"{tool.name} ({command.key_text})\n{tool.help}"))
        self._rules = [self.addSeparator() for _ in _GROUPS[1:]]
        self._sizing = self.addWidget(self.size_box)  # last, so that no tool moves when it comes
        self._sizing.setVisible(False)
        self._in_sight: list[QAction] = []
        corrections.previewed.connect(partial(canvas.set_overlays, "preview"))
        canvas.pointed.connect(self._note_pointer)
        canvas.control_clicked.connect(self.delete_pointed)
        workspace.project_changed.connect(self._follow_mode)
        workspace.started.connect(self._hint)

    def _command(self, tool: ToolChoice) -> Command:
        return Command(
            tool.name,
            partial(self._choose, tool),
            tool.key,
            shown=partial(self._suits, tool),
            checked=lambda: self._chosen is tool,
            icon=tool.icon,
            help=tool.help,
        )

    def _suits(self, tool: ToolChoice) -> bool:
        workspace = self._workspace
        return workspace.settings.mode in tool.suits and (
            workspace.tracking.applies or not tool.needs_film
        )

    def delete_pointed(self) -> None:
        if self._voxel and self._workspace.settings.traits.are_instances:
            z, y, x = self._voxel
            self._corrections.make(Delete(((z + 0.5, y + 0.5, x + 0.5),)))

    def scale_brush(self, factor: float) -> None:
        size = self.size_box.value()
        self.size_box.setValue(
            size + (1 if factor > 1 else -1) * 2 * max(1, round(abs(factor - 1) * size / 2))
        )

    def _resize_brush(self, width: int) -> None:
        self._corrections.radius = width // 2
        self._canvas.camera.changed.emit()

    def _choose(self, choice: ToolChoice) -> None:
        self._chosen = choice
        tool = choice.kind(self._workspace, self._corrections) if choice.kind else None
        self._canvas.set_tool(tool, cursor(choice.icon, self.devicePixelRatioF()))
        self._canvas.setFocus()
        self._sizing.setVisible(isinstance(tool, painting.Brush))
        self._hint()

    def _hint(self) -> None:
        self.hinted.emit(f"{self._chosen.name}: {self._chosen.help}")

    def _note_pointer(self, voxel: Shape | None) -> None:
        self._voxel = voxel

    def _follow_mode(self) -> None:
        if not self._suits(self._chosen):
            self._choose(TOOLS[0])
            self._actions.refresh()
        wanted, mode = [], self._workspace.settings.mode
        for group, rule in zip(_GROUPS, (None, *self._rules), strict=True):
            if tools := [tool for tool in group if self._suits(tool) and mode in tool.in_sight]:
                wanted += [rule] if rule else []
                wanted += [self._actions.of(self._commands[tool]) for tool in tools]
        if wanted != self._in_sight:
            for action in (*self._in_sight, *self._rules):
                self.removeAction(action)
            self._in_sight = wanted
            self.insertActions(self._sizing, wanted)
