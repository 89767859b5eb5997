"""Many images: running them all, and going through them with the most doubtful first."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from segapp.core.errors import SegappError
from segapp.core.project import Entry, Project
from segapp.core.source import Source
from segapp.workspace.events import Event
from segapp.workspace.outcome import counted
from segapp.workspace.thumbnails import Thumbnails
from segapp.workspace.workspace import Workspace

if TYPE_CHECKING:
    from segapp.batch.jobs import Report

Badge = Literal["failed", "approved", "corrected", "doubtful", "changed"]


class Review:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._running = workspace.add_runner()
        self.thumbnails = Thumbnails(workspace)
        self.changed: Event[[]] = Event()
        self.finished: Event[[Path, Project]] = Event()
        """A run has tabled some images: its folder, and the project as it was run."""
        self.folder: Path | None = None
        self._reports: dict[Source, tuple[object, Report]] = {}
        self._doubts: dict[Source, float] = {}
        self._seen: dict[Source, tuple[object, int]] = {}
        self.thumbnails.changed.connect(self.changed.emit)
        self.finished.connect(self.thumbnails.take_run)
        workspace.outcome_changed.connect(self._note_count)
        workspace.started.connect(self._forget)

    def order(self) -> list[int]:
        """The entries' indices: after a run, the most doubtful first."""
        entries = self._workspace.project.entries
        return sorted(
            range(len(entries)), key=lambda index: -self._doubts.get(entries[index].source, 0)
        )

    def step(self, by: int) -> None:
        order = self.order()
        place = order.index(self._workspace.index) + by if order else -1
        if 0 <= place < len(order):
            self._workspace.go_to_image(order[place])

    def is_approved(self, entry: Entry) -> bool:
        return all(layer.is_approved for layer in self._workspace.project.layers_on(entry))

    def approve(self) -> None:
        """Freeze the masks of the image on show, and go on to the next."""
        workspace, entry = self._workspace, self._workspace.entry
        if newly := [x.spec for x in workspace.project.layers_on(entry) if not x.is_approved]:
            workspace.commit_entry(replace(entry, approved=(*entry.approved, *newly)))
        self.step(1)

    def reopen(self) -> None:
        """The image on show follows the settings again, and can be corrected."""
        self._workspace.commit_entry(replace(self._workspace.entry, approved=()))

    def found(self, entry: Entry) -> str:
        """The first layer's count, as it was last shown or run, unless that is out of date."""
        project = self._workspace.project
        state, layer = _state(project, entry), project.layers_on(entry)[0].spec
        seen_in, count = self._seen.get(entry.source, (None, 0))
        ran_in, report = self._reports.get(entry.source, (None, None))
        if report and report.status != "failed" and ran_in == state:
            return counted(report.count, layer)
        return counted(count, layer) if seen_in == state else ""

    def badges(self, entry: Entry) -> list[Badge]:
        """The most telling first."""
        project, is_approved = self._workspace.project, self.is_approved(entry)
        state, report = self._reports.get(entry.source, (None, None))
        status = report.status if report else None
        is_current = state == _state(project, entry)
        is_edited = any(layer.edits or layer.links for layer in project.layers_on(entry))
        is_doubtful = status != "kept" and self._doubts.get(entry.source, 0) > 0.5
        holds: dict[Badge, bool] = {
            "failed": status == "failed",
            "approved": is_approved,
            "corrected": not is_approved and (is_edited or (status == "kept" and is_current)),
            "doubtful": is_doubtful and is_current and not is_approved and status != "failed",
            "changed": status not in (None, "failed") and not is_current,
        }
        return [badge for badge, is_so in holds.items() if is_so]

    def status(self, entry: Entry) -> str:
        badges = ["changed since the run" if x == "changed" else x for x in self.badges(entry)]
        return ", ".join(filter(None, [self.found(entry), *badges])) or "not run"

    def message(self, entry: Entry) -> str:
        return self._reports[entry.source][1].message if entry.source in self._reports else ""

    def title(self, source: Source) -> str:
        """A scene's name is known once its thumbnail has been read."""
        scene = self.thumbnails.of(source).scene or (f"#{source.scene}" if source.scene else "")
        return f"{source.name} · {scene}" if scene else source.name

    def run_all(self, folder: Path, remark: Callable[[], str] = str) -> None:
        """`remark` ends the message that says where the results are."""
        workspace, project = self._workspace, self._workspace.project
        self.folder = folder
        notices: list[str] = []

        def run() -> "tuple[list[tuple[Entry, Report]], list[float]]":
            from segapp.analysis.parallel import Workers
            from segapp.batch.experiment import by_doubt, run_experiment
            from segapp.batch.jobs import RunOptions
            from segapp.batch.processes import Processes

            def on_report(entry: Entry, report: "Report") -> None:
                workspace.post(partial(self._note, project, entry, report))

            with Processes(Workers(), project) as processes:
                ran = run_experiment(
                    project, folder, Workers(), RunOptions(), on_report, notices.append, processes
                )
            return ran, by_doubt([report for _, report in ran])

        def finish(done: "tuple[list[tuple[Entry, Report]], list[float]]") -> None:
            ran, doubts = done
            self._doubts = {e.source: doubt for (e, _), doubt in zip(ran, doubts, strict=True)}
            known = {(e.source.path, e.source.scene) for e in workspace.project.entries}
            if added := tuple(e for e, _ in ran if (e.source.path, e.source.scene) not in known):
                entries = workspace.project.entries + added
                workspace.amend(replace(workspace.project, entries=entries))
            self.changed.emit()
            self._sum_up([report for _, report in ran], folder, [*notices, remark()])
            if any(report.status != "failed" for _, report in ran):
                self.finished.emit(folder, replace(project, entries=project.entries + added))

        self._running.submit("Running all images", run, finish)

    def _sum_up(self, reports: "list[Report]", folder: Path, notices: list[str]) -> None:
        failures = [report.message for report in reports if report.status == "failed"]
        remarks = [r.message for r in reports if r.message and r.status != "failed"]
        sentences = [f"Nothing in {folder} has changed."]
        if done := len(reports) - len(failures):
            sentences = [f"Masks and tables of {counted(done, 'images')} are in {folder}."]
        if failures:
            sentences.append(f"{len(failures)} failed; the first: {failures[0]}")
        elif len(reports) > 1:
            sentences.append("The most doubtful now come first.")
        if remarks:
            others = f" So with {len(remarks) - 1} more." if len(remarks) > 1 else ""
            sentences.append(remarks[0] + others)
        text = " ".join(filter(None, [*sentences, *notices]))
        if failures:
            self._workspace.failed.emit(SegappError(text))
        else:
            self._workspace.informed.emit(text)

    def _note(self, project: Project, entry: Entry, report: "Report") -> None:
        self._reports[entry.source] = _state(project, entry), report
        self.changed.emit()

    def _note_count(self) -> None:
        """Only where the window has counted the whole image."""
        if outcome := self._workspace.outcome:
            request, frame = outcome.request, outcome.request.frame
            count = outcome.counts.get(request.project.layers[0].name)
            if count is not None and not frame.is_part and frame.image.sizes["T"] == 1:
                self._seen[frame.source] = _state(request.project, request.entry), count
                self.changed.emit()

    def _forget(self) -> None:
        self._running.cancel()
        self._reports, self._doubts, self._seen = {}, {}, {}
        self.folder = None
        self.changed.emit()


def _state(project: Project, entry: Entry) -> object:
    """What the count in an image's status follows from."""
    return [
        (
            layer.inputs,
            layer.edits,
            layer.links,
            layer.spec.within,
            [g for g in layer.spec.gates if g.drop],
        )
        for layer in project.layers_on(entry)
    ]
