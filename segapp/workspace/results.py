"""What the last run found: the plot that is chosen, its charts, and the report."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from segapp.core.errors import SegappError
from segapp.core.project import Project
from segapp.workspace.events import Event
from segapp.workspace.review import Review
from segapp.workspace.workspace import Workspace

if TYPE_CHECKING:  # imported on the worker, so that the launch need not wait
    from segapp.report.charts.drawing import Chart, Look
    from segapp.report.findings import Findings
    from segapp.report.measures import Measure
    from segapp.report.overlays import Sources


@dataclass(frozen=True, eq=False)
class Plotted:
    project: Project
    """As it was run."""
    sources: "Sources"
    findings: "Findings"
    measure: "Measure"
    by: str

    @property
    def is_an_experiment(self) -> bool:
        """Whether images differ in a condition or a well."""
        return next(iter(self.findings.groupings)) != "image"


class Results:
    def __init__(self, workspace: Workspace, review: Review) -> None:
        self._workspace = workspace
        self._reading, self._drawing = workspace.add_runner(), workspace.add_runner()
        self.plotted: Plotted | None = None
        self.arrived: Event[[]] = Event()
        """Another run's results, or none, have taken the place of the last."""
        self.drawn: Event[[Chart, Chart | None]] = Event()
        """The plot, and any plate map."""
        review.finished.connect(self._read)
        workspace.started.connect(self._forget)

    def choose(self, measure: "Measure", by: str) -> None:
        self._drawing.cancel()  # it may be reading a column of a million rows
        self.plotted = self.plotted and replace(self.plotted, measure=measure, by=by)

    def draw(self, plot: "Look", plate: "Look") -> None:
        def work(plotted: Plotted) -> "tuple[Chart, Chart | None]":
            findings, measure = plotted.findings, plotted.measure
            return findings.plot(measure, plotted.by, plot), findings.plate_map(measure, plate)

        if self.plotted:
            drawing = partial(work, self.plotted)
            self._drawing.submit("Plotting", drawing, lambda charts: self.drawn.emit(*charts))

    def is_stale(self) -> bool:
        """Whether another run could give other tables."""
        return bool(
            self.plotted and _tabled(self.plotted.project) != _tabled(self._workspace.project)
        )

    def open_image(self, index: int) -> bool:
        """Go to one of the run's images, if the project still has it."""
        assert self.plotted
        found, workspace = self.plotted.findings.run.images[index], self._workspace
        source = found.origin and self.plotted.sources.get((found.origin.path, found.origin.scene))
        for place, entry in enumerate(workspace.project.entries if source else ()):
            if source and (entry.source.path, entry.source.scene) == (source.path, source.scene):
                workspace.go_to_image(place)
                return True
        workspace.failed.emit(SegappError(f"{found.title} is no longer in the project."))
        return False

    def save_report(self, path: Path) -> None:
        """The plot on show comes first."""

        def write(plotted: Plotted) -> None:
            from segapp.report.page import save_report

            measures = list(dict.fromkeys([plotted.measure, *plotted.findings.likeliest]))
            save_report(path, plotted.findings, measures, plotted.by, plotted.sources)

        note = (
            " It is of the last run, and the project has changed since." if self.is_stale() else ""
        )
        tell = partial(self._workspace.informed.emit, f"Saved {path}.{note}")
        if self.plotted:
            writing = partial(write, self.plotted)
            self._workspace.writing.submit(f"Writing {path.name}", writing, lambda _: tell())

    def _read(self, folder: Path, project: Project) -> None:
        def read() -> Plotted:
            from segapp.report.findings import Findings

            findings, sources = Findings(folder), [entry.source for entry in project.entries]
            measure, by = findings.likeliest[0], next(iter(findings.groupings))
            if last and last.measure != last.findings.likeliest[0]:  # the user's choice stays
                measure = last.measure if last.measure in findings.measures else measure
            if last and last.by != next(iter(last.findings.groupings)):
                by = last.by if last.by in findings.groupings else by
            known = {(str(source.path.resolve()), source.scene): source for source in sources}
            return Plotted(project, known, findings, measure, by)

        last = self.plotted
        self._drawing.cancel()
        self._reading.submit("Reading the results", read, self._take)

    def _take(self, plotted: Plotted | None) -> None:
        self._drawing.cancel()
        self.plotted = plotted
        self.arrived.emit()

    def _forget(self) -> None:
        self._reading.cancel()
        self._take(None)


def _tabled(project: Project) -> object:
    """All that a run's numbers follow from. Approving or saving changes none of them."""
    entries = [
        (
            entry.source,
            entry.area,
            {n: (w.edits, w.links) for n, w in entry.work.items() if w.is_by_hand},
        )
        for entry in project.entries
    ]
    return replace(project, entries=(), spare_models=()), entries
