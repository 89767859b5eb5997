"""The tabs under the image. Only those that apply are shown, and only the front one is updated."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from segapp.core.boxes import Shape
from segapp.gui.canvas.canvas import Canvas
from segapp.gui.plots.selection import Selection
from segapp.gui.widgets import column, holder, label, sign_button
from segapp.workspace.outcome import Outcome
from segapp.workspace.workspace import Workspace

# Each tab's module is imported off the window's thread when it is first shown: pyqtgraph is slow.
_TABS = {
    "Table": "table",
    "Plot": "gates",
    "Tracks": "tracks",
    "Spectrum": "spectrum",
    "Score": "score",
}
_TITLES = list(_TABS)
_NO_LIMIT = (1 << 24) - 1  # Qt's QWIDGETSIZE_MAX


class Detail(QWidget):
    """What a tab's module provides as `Tab`."""

    shows_selection = False

    def __init__(
        self,
        workspace: Workspace,
        canvas: Canvas,
        selection: Selection,
        refresh: Callable[[], None],
    ) -> None:
        super().__init__()
        self.workspace, self.canvas = workspace, canvas
        self.selection, self.refresh = selection, refresh
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def job(self, outcome: Outcome) -> Callable[[], Any]:
        """The work to do off the window's thread. Text is shown instead of the tab."""
        raise NotImplementedError

    def present(self, data: Any) -> None:
        raise NotImplementedError


class Details(QTabWidget):
    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(documentMode=True)
        self._workspace, self._canvas = workspace, canvas
        self.tabs: dict[str, Detail] = {}
        self.selection = Selection(workspace, canvas)
        self.excuses = {title: label(faint=True) for title in _TABS}
        for title, text in self.excuses.items():
            self.addTab(holder(column(text)), title)
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
            text.hide()
        self._wanted, self._is_regions = "", True
        self.is_folded = self._was_folded = False
        self.folder = sign_button("▾", "Fold or unfold the tabs")
        self.folder.clicked.connect(lambda: self.fold(not self.is_folded))
        self.setCornerWidget(self.folder)
        self.tabBar().setExpanding(False)
        self.tabBar().installEventFilter(self)
        self._offer_tabs()
        self.currentChanged.connect(lambda index: self.bring_forward(_TITLES[index]))
        canvas.placed.connect(self._select)
        workspace.outcome_changed.connect(self.refresh)
        workspace.analysing.failed.connect(self._hide_what_is_stale)
        workspace.project_changed.connect(self._offer_tabs)
        workspace.view_changed.connect(self._offer_tabs)

    def bring_forward(self, title: str) -> None:
        """A tab that does not apply yet comes forward once it does."""
        self._wanted = title
        self._offer_tabs()
        if self.is_folded:
            self.fold(False)
        else:
            self.refresh()

    def fold(self, is_folded: bool) -> None:
        self.is_folded = is_folded
        self.folder.setText("▴" if is_folded else "▾")
        pane: QWidget = self  # the splitter heeds only its own children
        while (parent := pane.parentWidget()) and not isinstance(parent, QSplitter):
            pane = parent
        pane.setMaximumHeight(self.tabBar().sizeHint().height() if is_folded else _NO_LIMIT)
        self.refresh()

    def refresh(self) -> None:
        outcome, title = self._workspace.outcome, _TITLES[self.currentIndex()]
        runner = self._workspace.detailing
        if outcome is None or outcome.is_partial or self.is_folded:
            runner.cancel()
        elif title not in self.tabs:
            module = f"segapp.gui.plots.{_TABS[title]}"
            runner.submit("", lambda: import_module(module), lambda m: self._build(title, m.Tab))
        elif self.height():
            runner.submit("", self.tabs[title].job(outcome), partial(self._present, title, outcome))

    def _hide_what_is_stale(self, error: Exception) -> None:
        """The last image's numbers must not pass for those of one that has failed."""
        if self._workspace.outcome is None:
            for tab in self.tabs.values():
                tab.hide()

    def _offer_tabs(self) -> None:
        """Regions are sought for their spectrum, and all else for its numbers."""
        workspace, before = self._workspace, self.currentIndex()
        traits = workspace.settings.traits
        is_regions = workspace.settings.mode == "regions"
        if is_regions != self._is_regions and self._wanted in ("Table", "Spectrum"):
            self._wanted = ""
        self._is_regions = is_regions
        applies = dict.fromkeys(_TABS, True) | {
            "Tracks": workspace.tracking.applies,
            "Spectrum": traits.is_cut,
            "Score": workspace.truth is not None,
        }
        usual = "Spectrum" if is_regions else "Table"
        with QSignalBlocker(self):
            for index, title in enumerate(_TITLES):
                if applies[title] != self.isTabVisible(index):
                    self.setTabVisible(index, applies[title])
            front = self._wanted if applies.get(self._wanted) else usual
            self.setCurrentIndex(_TITLES.index(front))
        # After a change of mode the outcome on its way will do it.
        is_current = workspace.outcome and workspace.outcome.request.project is workspace.project
        if before != self.currentIndex() and is_current:
            self.refresh()

    def _present(self, title: str, outcome: Outcome, data: Any) -> None:
        tab, is_excuse = self.tabs[title], isinstance(data, str)
        self.excuses[title].setVisible(is_excuse)
        tab.setVisible(not is_excuse)
        if is_excuse:
            self.excuses[title].setText(data)
            return
        tab.present(data)
        if tab.shows_selection:
            self.selection.follow(outcome)

    def _select(self, voxel: Shape) -> None:
        tab = self.tabs.get(_TITLES[self.currentIndex()])
        if tab and tab.shows_selection and not self.is_folded:
            self.selection.choose_at(voxel)

    def _build(self, title: str, kind: type[Detail]) -> None:
        page = self.widget(_TITLES.index(title))
        if title not in self.tabs and page and (layout := page.layout()):
            self.tabs[title] = kind(self._workspace, self._canvas, self.selection, self.refresh)
            layout.addWidget(self.tabs[title])
        self.refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """On the tab bar, a click unfolds and a double click folds."""
        if event.type() == QEvent.Type.MouseButtonPress:
            self._was_folded = self.is_folded
            if self.is_folded:
                self.fold(False)
        elif event.type() == QEvent.Type.MouseButtonDblClick:
            self.fold(not self._was_folded)
            return True
        return False

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.setTabOrder(self._canvas, self.tabBar())
        self.setTabOrder(self.tabBar(), self.folder)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.oldSize().height() == 0:
            self.refresh()
