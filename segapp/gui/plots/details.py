"""The tabs under the image. Only the one in front is kept up to date."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from segapp.gui.canvas.canvas import Canvas
from segapp.gui.widgets import column, holder, label
from segapp.workspace.outcome import Outcome
from segapp.workspace.plots import is_plottable
from segapp.workspace.workspace import Workspace

# Each tab's module is imported off the window's thread when it is first shown: pyqtgraph is slow.
_TABS = {
    "Spectrum": "spectrum",
    "Embedding": "embedding",
    "Fiedler cut": "fiedler",
    "Table": "table",
    "Plot": "gates",
    "Tracks": "tracks",
    "Score": "score",
}
_UNPLOTTABLE = object()


class Detail(QWidget):
    """What a tab's module provides as `Tab`."""

    needs_spectrum = True

    def __init__(self, workspace: Workspace, canvas: Canvas, refresh: Callable[[], None]) -> None:
        super().__init__()
        self.workspace, self.canvas, self.refresh = workspace, canvas, refresh
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def job(self, outcome: Outcome) -> Callable[[], Any]:
        """The work to do off the window's thread; `present` gets its result."""
        raise NotImplementedError

    def present(self, data: Any) -> None:
        raise NotImplementedError


class Details(QTabWidget):
    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(documentMode=True)
        self._workspace, self._canvas = workspace, canvas
        self.tabs: dict[str, Detail] = {}
        excuse = "  This layer has no graph of its own, or one that is too large to plot."
        self._excuses = {title: label(excuse, faint=True) for title in _TABS}
        for title, text in self._excuses.items():
            self.addTab(holder(column(text)), title)
            text.hide()
        self._mode = "regions"
        self.currentChanged.connect(self.refresh)
        workspace.outcome_changed.connect(self.refresh)
        workspace.project_changed.connect(self._follow_mode)

    def _follow_mode(self) -> None:
        """Objects and classes are sought for their numbers."""
        mode, self._mode = self._mode, self._workspace.settings.mode
        if mode == "regions" != self._mode and self.currentIndex() == 0:
            self.bring_forward("Table")

    def bring_forward(self, title: str) -> None:
        self.setCurrentIndex(list(_TABS).index(title))

    def refresh(self) -> None:
        outcome, title = self._workspace.outcome, self.tabText(self.currentIndex())
        runner = self._workspace.detailing
        if outcome is None or outcome.waiting:
            runner.cancel()
        elif title not in self.tabs:
            module = f"segapp.gui.plots.{_TABS[title]}"
            runner.submit("", lambda: import_module(module), lambda m: self._build(title, m.Tab))
        elif self.height():
            tab, job = self.tabs[title], self.tabs[title].job(outcome)

            def work() -> Any:
                return _UNPLOTTABLE if tab.needs_spectrum and not is_plottable(outcome) else job()

            runner.submit("", work, partial(self._present, title))

    def _present(self, title: str, data: Any) -> None:
        self._excuses[title].setVisible(data is _UNPLOTTABLE)
        self.tabs[title].setVisible(data is not _UNPLOTTABLE)
        if data is not _UNPLOTTABLE:
            self.tabs[title].present(data)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.oldSize().height() == 0:
            self.refresh()

    def _build(self, title: str, kind: type[Detail]) -> None:
        page = self.widget(list(_TABS).index(title))
        if title not in self.tabs and page and (layout := page.layout()):
            self.tabs[title] = kind(self._workspace, self._canvas, self.refresh)
            layout.addWidget(self.tabs[title])
        self.refresh()
