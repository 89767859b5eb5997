"""The main window, which only puts the parts together."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QMainWindow,
    QMenu,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from segapp.core.settings import FIELDS
from segapp.gui.canvas.view_bar import ViewBar
from segapp.gui.canvas.viewer import Viewer
from segapp.gui.commands import menus
from segapp.gui.commands.assays import AssayCommands
from segapp.gui.commands.command import Actions, Menu
from segapp.gui.commands.dialogs import Dialogs
from segapp.gui.commands.exporting import ExportCommands
from segapp.gui.commands.files import FileCommands
from segapp.gui.commands.search import Hit, Search, hits_in
from segapp.gui.commands.tracks import tie_tracks_to, track_commands
from segapp.gui.panels.assumptions import Assumptions
from segapp.gui.panels.chooser import Chooser
from segapp.gui.panels.class_list import ClassList
from segapp.gui.panels.image_list import ImageList
from segapp.gui.panels.image_panel import ImagePanel
from segapp.gui.panels.layer_list import LayerList
from segapp.gui.panels.settings_panel import SettingsPanel
from segapp.gui.panels.sheet import Sheet
from segapp.gui.panels.status import Banner, StatusBar
from segapp.gui.panels.teach_card import TeachCard
from segapp.gui.panels.walk_through import WalkThrough
from segapp.gui.panels.welcome import Welcome
from segapp.gui.plots.details import Details
from segapp.gui.results.stage import Stage
from segapp.gui.toolbar import TopBar
from segapp.gui.tools.box import ToolBox
from segapp.gui.widgets import column, holder
from segapp.workspace.assays import Assay
from segapp.workspace.corrections import Corrections
from segapp.workspace.doubts import Doubts
from segapp.workspace.exports import Exports
from segapp.workspace.figures import Figures
from segapp.workspace.results import Results
from segapp.workspace.review import Review
from segapp.workspace.run_gates import follow_runs
from segapp.workspace.subjects import SUBJECTS, find
from segapp.workspace.tuning import Tuning
from segapp.workspace.workspace import Workspace

_PANEL_WIDTH = 326
_LARGEST = QSize(1600, 1000)
_FRAME = QSize(16, 48)  # room for the title bar and borders, which are not known before it is shown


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
        self.walk_through = WalkThrough(workspace)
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
        self.chooser, self.doubts = Chooser(workspace), Doubts(workspace)
        self.search = Search(self, self._searchable)
        self._fill_menus()
        self.teach_card = TeachCard(workspace, self.tuning.teach)
        self.image_list = ImageList(workspace, self.review, self.commands)
        self._may_close = False
        self._lay_out()
        workspace.project_changed.connect(self._show_title)
        self.files.document.changed.connect(self._show_title)
        self.viewer.canvas.pointed.connect(self.status.show_pointer)
        self.tools.hinted.connect(self.status.show_hint)
        workspace.frame_changed.connect(self._show_frame)
        self.assays.begun.connect(self._show_assay)
        self.doubts.pointed_out.connect(self.viewer.canvas.sought.emit)
        tie_tracks_to(self.viewer.canvas, workspace)
        self.setAcceptDrops(True)
        self.setWindowTitle("segapp")
        self.resize((self.screen().availableSize() - _FRAME).boundedTo(_LARGEST))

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
            "&Edit": menus.edit_menu(workspace, self.corrections, dialogs, self.tools, self.doubts),
            "&Layer": [
                *self.layer_list.commands,
                None,
                Menu("Ready r&ecipes", self.assays.commands),
                Menu("Trac&ks", track_commands(workspace)),
                None,
                *menus.learn_menu(
                    workspace, self.tuning, dialogs, exports, self.sheet.begin, show_score
                ),
            ],
            "&View": [
                *self.viewer.commands,
                None,
                *menus.view_menu(self.viewer.canvas, self.view_bar.toggle_fill, self.stage.command),
            ],
            "&Help": menus.help_menu(self, self.commands, self.search.begin),
        }
        for title, items in contents.items():
            self.commands.fill(self.menuBar().addMenu(title), items)
        self.commands.refresh()

    def _lay_out(self) -> None:
        (exports,) = (m for m in self.menuBar().findChildren(QMenu) if m.title() == menus.EXPORT)
        self.top_bar = TopBar(self.commands, self.view_bar, exports)
        self.addToolBar(self.top_bar)
        self.addToolBar(Qt.ToolBarArea.LeftToolBarArea, self.tools)
        for bar in (self.top_bar, self.tools):
            bar.hide()

        # The tabs take the strip's place, so that the image stays where it is.
        below = QStackedWidget()
        below.addWidget(self.chooser)
        below.addWidget(self.details)
        self.chooser.ended.connect(lambda: below.setCurrentWidget(self.details))
        image = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        image.addWidget(holder(column(self.viewer, self.assumptions)))
        image.addWidget(below)
        image.setStretchFactor(0, 3)
        image.setStretchFactor(1, 1)
        image.setSizes([410, 215])
        image.setFocusProxy(self.viewer.canvas)
        self.stage.addWidget(image)
        self.stage.currentChanged.connect(lambda: self.banner.raise_())
        self.panels = QTabWidget(documentMode=True)
        advice = holder(column(self.teach_card))
        self.walk_through.toggled.connect(advice.setHidden)  # a small screen has room for one card
        cards = column(self.walk_through, advice, margin=10)
        self.panels.addTab(_scrolling(holder(column(self.settings_panel, cards, None))), "Segment")
        self.panels.addTab(_scrolling(self.image_panel), "Image")
        self._work = QSplitter(handleWidth=1)
        for part in (self.image_list, self.stage, holder(column(self.layer_list, self.panels))):
            self._work.addWidget(part)
        self._work.setStretchFactor(1, 1)
        self._work.setSizes([190, 720, 330])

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
            self.top_bar.show()
            self.tools.show()
            self.viewer.canvas.setFocus()

    def _searchable(self) -> list[Hit]:
        def reveal(name: str) -> None:
            self.panels.setCurrentIndex(0)
            self.settings_panel.reveal(name)

        settings = self.settings_panel.applying() if self.workspace.frame else []
        return [
            *hits_in(self.menuBar().actions()),
            *(
                Hit(f"Find {n}", "Settings", text, partial(find, self.workspace, n))
                for n, text in SUBJECTS.items()
            ),
            *(
                Hit(FIELDS[n].label, "Settings", FIELDS[n].help, partial(reveal, n))
                for n in settings
            ),
        ]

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
    area.setMinimumWidth(_PANEL_WIDTH)
    return area
