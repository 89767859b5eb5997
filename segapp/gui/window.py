"""The main window, which only puts the parts together."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QMainWindow,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from segapp.gui.details import Details
from segapp.gui.files import FileCommands
from segapp.gui.image_panel import ImagePanel
from segapp.gui.menus import Menus
from segapp.gui.settings_panel import SettingsPanel
from segapp.gui.status import Banner, StatusBar
from segapp.gui.view_bar import ViewBar
from segapp.gui.viewer import Viewer
from segapp.gui.welcome import Welcome
from segapp.gui.widgets import column, holder, row
from segapp.workspace.workspace import Workspace


class Window(QMainWindow):
    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self.workspace = workspace = Workspace(self._posted.emit)
        self.files = FileCommands(self, workspace)
        self.banner, self.status = Banner(workspace), StatusBar(workspace)
        self.welcome, self.viewer = Welcome(self.files), Viewer(workspace)
        self.view_bar = ViewBar(workspace)
        self.settings_panel, self.image_panel = SettingsPanel(workspace), ImagePanel(workspace)
        self.details = Details(workspace, self.viewer.canvas)
        self.menus = Menus(self)
        self._lay_out()
        self.viewer.canvas.pointed.connect(self.status.show_pointer)
        workspace.frame_changed.connect(self._show_frame)
        self.setAcceptDrops(True)
        self.setWindowTitle("segapp")
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))

    def _lay_out(self) -> None:
        self._toolbar = self.addToolBar("Main")
        self._toolbar.setMovable(False)
        self._toolbar.toggleViewAction().setVisible(False)
        self._toolbar.addActions([self.menus.open, self.menus.export])
        self._toolbar.addSeparator()
        self._toolbar.addWidget(holder(row(None, self.view_bar)))
        self._toolbar.hide()

        stage = QSplitter(Qt.Orientation.Vertical)
        stage.addWidget(self.viewer)
        stage.addWidget(self.details)
        stage.setStretchFactor(0, 1)
        stage.setSizes([600, 175])
        self.panels = QTabWidget(documentMode=True)
        self.panels.addTab(_scrolling(holder(column(self.settings_panel, None))), "Segment")
        self.panels.addTab(_scrolling(self.image_panel), "Image")
        self._work = QSplitter()
        self._work.addWidget(stage)
        self._work.addWidget(self.panels)
        self._work.setStretchFactor(0, 1)
        self._work.setSizes([900, 350])

        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self._work)
        layers = QGridLayout()
        layers.setContentsMargins(0, 0, 0, 0)
        layers.addWidget(self._pages, 0, 0, 1, 2)
        layers.addWidget(self.banner, 0, 0, Qt.AlignmentFlag.AlignTop)
        layers.setColumnStretch(0, 1)
        layers.setColumnMinimumWidth(1, 360)
        self.setCentralWidget(holder(layers))
        self.setStatusBar(self.status)

    def _show_frame(self) -> None:
        assert self.workspace.frame
        self.setWindowTitle(f"{self.workspace.frame.image.name} – segapp")
        if self._pages.currentWidget() is self.welcome:
            self._pages.setCurrentWidget(self._work)
            self._toolbar.show()
            self.viewer.canvas.setFocus()

    def _call(self, function: Callable[[], object]) -> None:
        function()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.files.open(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.workspace.close()


def _scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(widget)
    return area
