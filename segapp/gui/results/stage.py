"""The middle of the window: the image, or in its place the results of a run."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedWidget, QWidget

from segapp.gui.commands.command import Actions, Command
from segapp.gui.panels.status import Banner
from segapp.workspace.results import Results
from segapp.workspace.workspace import Workspace

if TYPE_CHECKING:
    from segapp.gui.results.page import ResultsPage


class Stage(QStackedWidget):
    def __init__(self, workspace: Workspace, results: Results, actions: Actions) -> None:
        super().__init__()
        self._workspace, self._results, self._actions = workspace, results, actions
        self.page: ResultsPage | None = None
        self.command = Command(
            "&Results",
            lambda: self.show_results(not self.has_results_on_show),
            "Ctrl+Shift+R",
            shown=lambda: results.plotted,
            checked=lambda: self.has_results_on_show,
            icon="results",
            help="Plot the last run by condition and by well, or go back to the image.",
        )
        results.arrived.connect(self._receive)
        workspace.frame_changed.connect(lambda: self.show_results(False))

    @property
    def has_results_on_show(self) -> bool:
        return self.currentIndex() > 0

    def show_results(self, is_wanted: bool) -> None:
        if is_wanted != self.has_results_on_show:
            self.setCurrentIndex(self.indexOf(self._made_page()) if is_wanted else 0)
            if shown := self.currentWidget():
                shown.setFocus()
            self._actions.refresh()

    def _made_page(self) -> QWidget:
        from segapp.gui.results.page import ResultsPage  # here, so that the launch need not wait

        if self.page is None:
            self.page = ResultsPage(
                self._workspace, self._results, self._actions, lambda: self.show_results(False)
            )
            self.addWidget(self.page)
            if banner := self.findChild(Banner):
                self.page.keep_clear_of(banner)
        return self.page

    def _receive(self) -> None:
        """Without conditions or wells, the next step is to look through the images."""
        plotted = self._results.plotted
        self.show_results(bool(plotted and (plotted.is_an_experiment or self.has_results_on_show)))
        self._actions.refresh()
