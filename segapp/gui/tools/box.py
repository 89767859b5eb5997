"""The toolbar of tools, which shows those that make sense in the present mode."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QSpinBox, QToolBar

from segapp.gui.canvas import Canvas
from segapp.gui.tools import marking, objects, painting
from segapp.gui.tools.path import PathTool
from segapp.gui.widgets import tip
from segapp.workspace.corrections import Corrections
from segapp.workspace.workspace import Workspace

_ALL, _PARTS = ("regions", "objects", "classes"), ("regions", "objects")


@dataclass(frozen=True)
class ToolChoice:
    name: str
    key: str
    kind: type[PathTool] | None
    modes: tuple[str, ...]
    help: str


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
    ToolChoice("Add", "N", objects.Add, ("objects",), "Click an object that was missed."),
    ToolChoice("Delete", "X", objects.Delete, _PARTS, "Click one, or drag across several."),
    ToolChoice("Finer", "+", objects.Finer, ("regions",), "Click to divide one region further."),
    ToolChoice(
        "Coarser", "-", objects.Coarser, _PARTS, "Click to join one with its likest neighbour."
    ),
    ToolChoice(
        "Assign", "G", objects.Assign, ("classes",), "Click a patch to put it in the chosen class."
    ),
    ToolChoice(
        "Wand", "W", painting.Wand, _ALL, "Press and drag: the selection grows, and stops at edges."
    ),
    ToolChoice(
        "Brush",
        "B",
        painting.Brush,
        _ALL,
        "Paint pixels. Begin inside an object to extend it. Alt erases.",
    ),
    ToolChoice(
        "Snap brush",
        "Shift+B",
        painting.SnappingBrush,
        _ALL,
        "Paint whole superpixels. Alt erases.",
    ),
    ToolChoice(
        "Eraser", "E", painting.Eraser, _ALL, "Erase pixels; among classes, take strokes back."
    ),
    ToolChoice("Diameter", "L", marking.Diameter, ("objects",), "Drag across a typical object."),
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
    def __init__(self, workspace: Workspace, corrections: Corrections, canvas: Canvas) -> None:
        super().__init__("Tools", movable=False)
        self._workspace, self._corrections, self._canvas = workspace, corrections, canvas
        self._pixel: tuple[int, int] | None = None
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
        self.choices: dict[str, QAction] = {}
        group = QActionGroup(self)
        for tool in TOOLS:
            item = self.choices[tool.name] = group.addAction(tool.name)
            item.setCheckable(True)
            item.setShortcut(tool.key)
            item.setToolTip(tip(f"{tool.help} ({tool.key})"))
            item.triggered.connect(partial(self._choose, tool))
            if tool.name in ("Split", "Wand", "Diameter"):
                self.addSeparator()
            self.addAction(item)
            if tool.name == "Eraser":
                self.addWidget(self.size_box)
        self.choices["Move"].setChecked(True)
        corrections.previewed.connect(partial(canvas.set_overlays, "preview"))
        canvas.pointed.connect(self._note_pointer)
        canvas.clicked.connect(self._delete_on_control_click)
        workspace.project_changed.connect(self._follow_mode)
        self._follow_mode()

    def delete_pointed(self) -> None:
        if self._pixel and self._workspace.settings.mode in _PARTS:
            point = self._pixel[0] + 0.5, self._pixel[1] + 0.5
            self._corrections.make(lambda editor: editor.delete([point]))

    def scale_brush(self, factor: float) -> None:
        size = self.size_box.value()
        self.size_box.setValue(
            size + (1 if factor > 1 else -1) * 2 * max(1, round(abs(factor - 1) * size / 2))
        )

    def _resize_brush(self, width: int) -> None:
        self._corrections.radius = width // 2
        self._canvas.update()

    def _choose(self, tool: ToolChoice) -> None:
        self._canvas.set_tool(tool.kind(self._workspace, self._corrections) if tool.kind else None)
        self._canvas.setFocus()

    def _note_pointer(self, pixel: tuple[int, int] | None) -> None:
        self._pixel = pixel

    def _delete_on_control_click(
        self, pixel: tuple[int, int] | None, keys: Qt.KeyboardModifier
    ) -> None:
        if keys & Qt.KeyboardModifier.ControlModifier:
            self._pixel = pixel
            self.delete_pointed()

    def _follow_mode(self) -> None:
        for tool in TOOLS:
            item, fits = self.choices[tool.name], self._workspace.settings.mode in tool.modes
            if item.isChecked() and not fits:
                self.choices["Move"].trigger()
            item.setVisible(fits)
