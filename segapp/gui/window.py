"""The main window, which only puts the parts together."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QMainWindow,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from segapp.gui.canvas.view_bar import ViewBar
from segapp.gui.canvas.viewer import Viewer
from segapp.gui.commands import menus
from segapp.gui.commands.assays import AssayCommands
from segapp.gui.commands.command import Actions, Menu
from segapp.gui.commands.dialogs import Dialogs
from segapp.gui.commands.exporting import ExportCommands
from segapp.gui.commands.files import FileCommands
from segapp.gui.commands.tracks import tie_tracks_to, track_commands
from segapp.gui.panels.assumptions import Assumptions
from segapp.gui.panels.class_list import ClassList
from segapp.gui.panels.image_list import ImageList
from segapp.gui.panels.image_panel import ImagePanel
from segapp.gui.panels.layer_list import LayerList
from segapp.gui.panels.settings_panel import SettingsPanel
from segapp.gui.panels.sheet import Sheet
from segapp.gui.panels.status import Banner, StatusBar
from segapp.gui.panels.walk_through import WalkThrough
from segapp.gui.panels.welcome import Welcome
from segapp.gui.plots.details import Details
from segapp.gui.results.stage import Stage
from segapp.gui.tools.box import ToolBox
from segapp.gui.widgets import column, holder, row
from segapp.workspace.assays import Assay
from segapp.workspace.corrections import Corrections
from segapp.workspace.exports import Exports
from segapp.workspace.figures import Figures
from segapp.workspace.results import Results
from segapp.workspace.review import Review
from segapp.workspace.run_gates import follow_runs
from segapp.workspace.tuning import Tuning
from segapp.workspace.workspace import Workspace

_TOOLBAR = (
    ("Open", "Save project"),
    ("Export mask", "Export table"),
    ("Undo", "Redo"),
    ("Contact sheet", "Results"),
)


class Window(QMainWindow):
    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self.workspace = workspace = Workspace(self._posted.emit)
        self.banner, self.status = Banner(workspace), StatusBar(workspace)
        self.corrections, self.review = Corrections(workspace), Review(workspace)
        self.tuning, self.dialogs = Tuning(workspace, self.corrections), Dialogs(self, workspace)
        self.files = FileCommands(self.dialogs, workspace)
        self.exports, self.commands = Exports(workspace), Actions(self, workspace)
        self.figures, self.results = Figures(workspace), Results(workspace, self.review)
        follow_runs(workspace, self.review)
        self.stage = Stage(workspace, self.results, self.commands)
        self.assays = AssayCommands(self.dialogs, workspace, self.files)
        self.walk_through = WalkThrough()
        self.welcome, self.viewer = Welcome(self.files, self.assays), Viewer(workspace)
        self.view_bar = ViewBar(workspace)
        self.tools = ToolBox(workspace, self.corrections, self.viewer.canvas, self.commands)
        self.layer_list = LayerList(workspace, self.commands, lambda: self.corrections.class_id)
        self.class_list = ClassList(workspace, self.corrections, self.tuning)
        self.settings_panel = SettingsPanel(workspace, self.class_list)
        self.image_panel = ImagePanel(workspace, self.dialogs, self.files.arranging.arrange)
        self.assumptions = Assumptions(workspace, self.image_panel, self.files.arranging.join)
        self.sheet = Sheet(self, workspace, self.viewer.canvas)
        self.details = Details(workspace, self.viewer.canvas)
        self._fill_menus()
        self.image_list = ImageList(workspace, self.review, self.commands)
        self._may_close = False
        self._lay_out()
        workspace.project_changed.connect(self._show_title)
        self.files.document.changed.connect(self._show_title)
        self.viewer.canvas.pointed.connect(self.status.show_pointer)
        workspace.frame_changed.connect(self._show_frame)
        self.assays.begun.connect(self._show_assay)
        tie_tracks_to(self.viewer.canvas, workspace)
        self.setAcceptDrops(True)
        self.setWindowTitle("segapp")
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))

    def _fill_menus(self) -> None:
        workspace, dialogs, review = self.workspace, self.dialogs, self.review
        exports = ExportCommands(
            dialogs, workspace, self.exports, self.figures, review, self.results
        )
        show_score = partial(self.details.bring_forward, "Score")
        contents = {
            "&File": menus.file_menu(
                workspace, self.files, exports, review, self.viewer.canvas, self.close
            ),
            "&Edit": menus.edit_menu(
                workspace, self.corrections, dialogs, self.tools.delete_pointed
            ),
            "L&ayer": [
                *self.layer_list.commands,
                None,
                Menu("Ready r&ecipes", self.assays.commands),
            ],
            "&Tools": self.tools.commands,
            "Trac&ks": track_commands(workspace),
            "&Learn": menus.learn_menu(
                workspace, self.tuning, dialogs, exports, self.sheet.begin, show_score
            ),
            "&View": [
                *self.viewer.commands,
                None,
                *menus.view_menu(self.viewer.canvas, self.view_bar.toggle_fill, self.stage.command),
            ],
            "&Help": menus.help_menu(self, self.commands),
        }
        for title, items in contents.items():
            self.commands.fill(self.menuBar().addMenu(title), items)
        self.commands.refresh()

    def _lay_out(self) -> None:
        self._toolbar = self.addToolBar("Main")
        self._toolbar.setMovable(False)
        self._toolbar.toggleViewAction().setVisible(False)
        for group in _TOOLBAR:
            self._toolbar.addActions([self.commands.named(name) for name in group])
            self._toolbar.addSeparator()
        self.addToolBar(Qt.ToolBarArea.LeftToolBarArea, self.tools)
        self.tools.hide()
        self._toolbar.addWidget(holder(row(None, self.view_bar)))
        self._toolbar.hide()

        image = QSplitter(Qt.Orientation.Vertical)
        image.addWidget(holder(column(self.viewer, self.assumptions)))
        image.addWidget(self.details)
        image.setStretchFactor(0, 1)
        image.setSizes([560, 215])
        image.setFocusProxy(self.viewer.canvas)
        self.stage.addWidget(image)
        self.stage.currentChanged.connect(lambda: self.banner.raise_())
        self.panels = QTabWidget(documentMode=True)
        self.panels.addTab(
            _scrolling(holder(column(self.walk_through, self.settings_panel, None))), "Segment"
        )
        self.panels.addTab(_scrolling(self.image_panel), "Image")
        self._work = QSplitter()
        for part in (self.image_list, self.stage, holder(column(self.layer_list, self.panels))):
            self._work.addWidget(part)
        self._work.setStretchFactor(1, 1)
        self._work.setSizes([230, 620, 350])

        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self._work)
        self.banner.float_over(self._pages)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)

    def _show_frame(self) -> None:
        if self._pages.currentWidget() is self.welcome:
            self._pages.setCurrentWidget(self._work)
            self.banner.float_over(self.stage)
            self._toolbar.show()
            self.tools.show()
            self.viewer.canvas.setFocus()

    def _show_assay(self, assay: Assay) -> None:
        self.walk_through.show_assay(assay)
        self.details.bring_forward("Plot")

    def _show_title(self) -> None:
        document = self.files.document
        if frame := self.workspace.frame:
            names = [frame.image.name, *([document.path.name] if document.path else []), "segapp"]
            title = " – ".join(names)
            self.setWindowTitle(f"• {title}" if document.has_unsaved_work else title)

    def _call(self, function: Callable[[], object]) -> None:
        function()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.files.open(*paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close:
            self.files.unless_work_is_lost(self._close_for_good)
        event.setAccepted(self._may_close)

    def _close_for_good(self) -> None:
        self._may_close = True
        self.files.close()
        self.workspace.close()
        self.close()


def _scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(widget)
    return area
