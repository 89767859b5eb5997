"""The toolbar of tools, which shows those that make sense in the present mode."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QSpinBox, QToolBar

from segapp.core.boxes import Shape
from segapp.core.edits import Delete
from segapp.core.settings import TRAITS, Mode
from segapp.gui.canvas.canvas import Canvas
from segapp.gui.commands.command import Actions, Command, Items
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
    needs_film: bool = False


TOOLS = (
    ToolChoice("Move", "M", None, _ALL, "Drag to pan; click to find an object in the table."),
    ToolChoice(
        "Split",
        "S",
        objects.Split,
        _PARTS,
        "Click to cut where the preview shows, or draw the cut.",
    ),
    ToolChoice("Join", "J", objects.Join, _PARTS, "Click two, or drag across several."),
    ToolChoice("Add", "N", objects.Add, _OBJECTS, "Click an object that was missed."),
    ToolChoice("Delete", "X", objects.Delete, _PARTS, "Click one, or drag across several."),
    ToolChoice("Finer", "+", objects.Finer, ("regions",), "Click to divide one region further."),
    ToolChoice(
        "Coarser", "-", objects.Coarser, _PARTS, "Click to join one with its likest neighbour."
    ),
    ToolChoice(
        "Assign", "G", objects.Assign, ("classes",), "Click a patch to put it in the chosen class."
    ),
    ToolChoice(
        "Wand",
        "W",
        painting.Wand,
        _OWN_IDS,
        "Press and drag: the selection grows, and stops at edges.",
    ),
    ToolChoice(
        "Brush",
        "B",
        painting.Brush,
        _PAINTED,
        "Paint pixels. Begin inside an object to extend it. Alt erases.",
    ),
    ToolChoice(
        "Snap brush",
        "Shift+B",
        painting.SnappingBrush,
        _OWN_IDS,
        "Paint whole superpixels. Alt erases.",
    ),
    ToolChoice(
        "Eraser", "E", painting.Eraser, _PAINTED, "Erase pixels; among classes, take strokes back."
    ),
    ToolChoice(
        "Link",
        "K",
        linking.Link,
        _TRACKED,
        "Click an object, and then it again in another frame.",
        True,
    ),
    ToolChoice("Unlink", "U", linking.Unlink, _TRACKED, "Click where a new track begins.", True),
    ToolChoice(
        "Divide", "V", linking.Divide, _TRACKED, "Click a mother, and then both daughters.", True
    ),
    ToolChoice("Diameter", "L", marking.Diameter, _OBJECTS, "Drag across a typical object."),
    ToolChoice(
        "Analyse",
        "I",
        marking.Include,
        _ALL,
        "Drag a rectangle or a lasso round what is to be analysed.",
    ),
    ToolChoice(
        "Exclude",
        "O",
        marking.Exclude,
        _ALL,
        "Drag a rectangle or a lasso round what is to be left out.",
    ),
)


class ToolBox(QToolBar):
    def __init__(
        self, workspace: Workspace, corrections: Corrections, canvas: Canvas, actions: Actions
    ) -> None:
        super().__init__("Tools", movable=False)
        self._workspace, self._corrections, self._canvas = workspace, corrections, canvas
        self._actions = actions
        self._voxel: Shape | None = None
        self.toggleViewAction().setVisible(False)
        self.setStyleSheet(
            "QToolButton {min-width: 72px; padding: 3px}"
            "QToolButton:checked {background: palette(highlight); color: white; border-radius: 3px}"
        )
        self.size_box = QSpinBox(minimum=1, maximum=999, singleStep=2, suffix=" px")
        self.size_box.setAccessibleName("Brush size")
        self.size_box.setToolTip(tip("Width of the brushes and the eraser; [ and ] change it."))
        self.size_box.valueChanged.connect(self._resize_brush)
        self.size_box.setValue(7)
        self._chosen = TOOLS[0]
        choices = [self._command(tool) for tool in TOOLS]
        self.commands: Items = [
            *choices,
            None,
            Command("Smaller brush", partial(self.scale_brush, 0.75), "["),
            Command("Larger brush", partial(self.scale_brush, 1.33), "]"),
        ]
        for tool, command in zip(TOOLS, choices, strict=True):
            if tool.name in ("Split", "Wand", "Link", "Diameter"):
                self.addSeparator()
            self.addAction(actions.of(command))
            if tool.name == "Eraser":
                self.addWidget(self.size_box)
        corrections.previewed.connect(partial(canvas.set_overlays, "preview"))
        canvas.pointed.connect(self._note_pointer)
        canvas.control_clicked.connect(self.delete_pointed)
        workspace.project_changed.connect(self._follow_mode)

    def _command(self, tool: ToolChoice) -> Command:
        return Command(
            tool.name,
            partial(self._choose, tool),
            tool.key,
            shown=partial(self._suits, tool),
            checked=lambda: self._chosen is tool,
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

    def _choose(self, tool: ToolChoice) -> None:
        self._chosen = tool
        self._canvas.set_tool(tool.kind(self._workspace, self._corrections) if tool.kind else None)
        self._canvas.setFocus()

    def _note_pointer(self, voxel: Shape | None) -> None:
        self._voxel = voxel

    def _follow_mode(self) -> None:
        if not self._suits(self._chosen):
            self._choose(TOOLS[0])
            self._actions.refresh()
