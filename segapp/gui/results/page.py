"""A plot by condition and a plate map, with the lists that choose what they show."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QPalette, QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from segapp.gui.commands.command import Actions, button_for
from segapp.gui.results.chart_view import ChartView
from segapp.gui.theme import MARK
from segapp.gui.widgets import column, label, row, styled, tip
from segapp.report.charts.drawing import Chart, Mark
from segapp.workspace.results import Results
from segapp.workspace.workspace import Workspace


class ResultsPage(QWidget):
    def __init__(
        self, workspace: Workspace, results: Results, actions: Actions, leave: Callable[[], object]
    ) -> None:
        super().__init__()
        self._workspace, self._results, self._leave = workspace, results, leave
        self.setAutoFillBackground(True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.title, self.caption = label(bold=True), label(faint=True, wrap=True)
        self.stale = label("The project has changed since this run. Run all again.")
        self.stale.setStyleSheet(f"color: {MARK}")
        self.hint = label("Click a dot or a well to open its image.", faint=True)
        for text in self.title, self.stale, self.hint:
            text.setMinimumWidth(1)
        self.caption.setFixedHeight(2 * self.caption.fontMetrics().lineSpacing() + 4)
        self.plot, self.plate = ChartView("Plot by condition"), ChartView("Plate map")
        self.subject, self.column, self.by = map(_list, ("Table", "Column", "Condition"))
        report = styled(button_for(actions.named("Export report"), "Report…"), "major")
        lists = row(
            label("Plot"), self.column, label("of"), self.subject, label("by"), self.by, report
        )
        for place, stretch in (1, 3), (3, 2), (5, 2):
            lists.setStretch(place, stretch)
        notes = column(self.stale, self.hint)
        layout = column(self.title, notes, self.plot, self.caption, self.plate, lists, margin=8)
        layout.setStretch(2, 6)
        layout.setStretch(4, 5)
        self.setLayout(layout)

        self._redrawing = QTimer(self, singleShot=True, interval=0)
        self._redrawing.timeout.connect(self._draw)
        for view in self.plot, self.plate:
            view.outgrown.connect(self._redrawing.start)
            view.clicked.connect(self._open)
        self.subject.activated.connect(self._choose_subject)
        self.column.activated.connect(self._choose)
        self.by.activated.connect(self._choose)
        results.arrived.connect(self._show_run)
        results.drawn.connect(self._show_charts)
        workspace.project_changed.connect(self._show_staleness)
        self._show_run()

    def keep_clear_of(self, banner: QWidget) -> None:
        """The note at the end of a run would hide the highest dots."""
        banner.installEventFilter(self)
        self._make_room(banner)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        moves = QEvent.Type.Show, QEvent.Type.Hide, QEvent.Type.Resize, QEvent.Type.Move
        if event.type() in moves and isinstance(watched, QWidget):
            self._make_room(watched)
        return False

    def _make_room(self, banner: QWidget) -> None:
        self.setContentsMargins(0, 0 if banner.isHidden() else banner.geometry().bottom(), 0, 0)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_staleness()
        self._redrawing.start()

    def _show_run(self) -> None:
        self._show_charts(None, None)
        if plotted := self._results.plotted:
            findings = plotted.findings
            _fill(self.subject, (m.subject for m in findings.measures), plotted.measure.subject)
            _fill(self.by, findings.groupings, plotted.by)
            self._list_columns(plotted.measure.column)
            self.plate.setVisible(findings.plates is not None)
            what = "a dot or a well" if findings.plates else "a dot"
            self.hint.setText(f"Click {what} to open its image.")
            self._show_staleness()
            self._redrawing.start()

    def _list_columns(self, wanted: str) -> None:
        """Without the wanted column, the table's likeliest is chosen."""
        assert self._results.plotted
        findings, subject = self._results.plotted.findings, self.subject.currentText()
        columns = [m.column for m in findings.measures if m.subject == subject]
        likely = [m.column for m in findings.likeliest if m.subject == subject]
        _fill(self.column, columns, wanted if wanted in columns else [*likely, *columns][0])

    def _choose_subject(self) -> None:
        self._list_columns(self.column.currentText())
        self._choose()

    def _choose(self) -> None:
        assert self._results.plotted
        chosen = self.subject.currentText(), self.column.currentText()
        measures = self._results.plotted.findings.measures
        measure = next(m for m in measures if (m.subject, m.column) == chosen)
        self._results.choose(measure, self.by.currentText())
        self._draw()

    def _draw(self) -> None:
        if self.isVisible():
            self._results.draw(self.plot.look, self.plate.look)

    def _show_charts(self, plot: Chart | None, plate: Chart | None) -> None:
        self.plot.show_chart(plot)
        self.plate.show_chart(plate)
        self.title.setText(plot.title if plot else "")
        self.caption.setText(plot.caption if plot else "")
        self.caption.setToolTip(tip(self.caption.text()))  # a narrow page may cut it short

    def _show_staleness(self) -> None:
        if self.isVisible():
            is_stale = self._results.is_stale()
            self.stale.setVisible(is_stale)
            self.hint.setVisible(not is_stale)

    def _open(self, mark: Mark) -> None:
        if self._results.open_image(mark.images[0]):
            self._leave()


def _list(name: str) -> QComboBox:
    """Its width does not follow its entries, so no name makes the window grow."""
    box = QComboBox(minimumContentsLength=4, maxVisibleItems=25)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setAccessibleName(name)
    return box


def _fill(box: QComboBox, entries: Iterable[str], current: str) -> None:
    box.clear()
    box.addItems(list(dict.fromkeys(entries)))
    box.setCurrentText(current)
    box.view().setMinimumWidth(min(box.view().sizeHintForColumn(0) + 40, 600))
