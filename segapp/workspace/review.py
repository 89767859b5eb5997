"""Many images: running them all, and going through them with the most doubtful first."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from segapp.batch.slides import read_reduced
from segapp.core.errors import SegappError
from segapp.core.project import Entry, Project, Source
from segapp.io.opening import open_source
from segapp.render.display import Pixels, automatic_displays, composite
from segapp.workspace.events import Event
from segapp.workspace.outcome import counted
from segapp.workspace.workspace import Workspace

if TYPE_CHECKING:
    from segapp.batch.jobs import Report

THUMBNAIL = 48


class Review:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._running = workspace.add_runner()
        self._thumbnailing = workspace.add_runner(keep_all=True)
        self.changed: Event[[]] = Event()
        self.folder: Path | None = None
        self._reports: dict[Source, tuple[object, Report]] = {}
        self._doubts: dict[Source, float] = {}
        self._thumbnails: dict[Source, Pixels | None] = {}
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

    def approve(self) -> None:
        """Mark the image on show as right and go on, or take the mark back."""
        workspace = self._workspace
        is_approved = not workspace.entry.approved
        workspace.commit(workspace.project.with_entry(workspace.index, approved=is_approved))
        if is_approved:
            self.step(1)

    def status(self, entry: Entry) -> str:
        project, words = self._workspace.project, []
        if entry.source in self._reports:
            state, report = self._reports[entry.source]
            if report.status == "failed":
                words.append("failed")
            elif state != _state(project, entry):
                words.append("changed since the run")
            else:
                words.append(counted(report.count, project.settings.mode))
                words += ["doubtful"] * (
                    self._doubts.get(entry.source, 0) > 0.5 and not entry.approved
                )
        words += ["approved"] if entry.approved else ["corrected"] if entry.edits else []
        return ", ".join(words) or "not run"

    def message(self, entry: Entry) -> str:
        return self._reports[entry.source][1].message if entry.source in self._reports else ""

    def thumbnail(self, source: Source) -> Pixels | None:
        """None until it has been read, which begins with the first request."""

        def keep(pixels: Pixels | None) -> None:
            self._thumbnails[source] = pixels
            self.changed.emit()

        if source not in self._thumbnails:
            self._thumbnails[source] = None
            self._thumbnailing.submit("", partial(_thumbnail, source), keep)
        return self._thumbnails[source]

    def run_all(self, folder: Path) -> None:
        workspace, asked = self._workspace, self._workspace.project
        self.folder = folder

        def run() -> "tuple[Project, dict[int, float], list[Report]]":
            from segapp.batch.experiment import by_doubt, run_experiment, with_all_scenes
            from segapp.batch.workers import Workers

            project = replace(
                asked, entries=with_all_scenes(asked.entries), model=asked.named_model()
            )

            def tell(index: int, report: "Report") -> None:
                workspace.post(partial(self._note, asked, project.entries[index], report))

            reports = run_experiment(project, folder, Workers(), on_report=tell)
            return project, by_doubt(dict(enumerate(reports))), reports

        def finish(ran: "tuple[Project, dict[int, float], list[Report]]") -> None:
            project, doubts, reports = ran
            self._doubts = {project.entries[index].source: doubt for index, doubt in doubts.items()}
            known = {entry.source for entry in workspace.project.entries}
            if added := tuple(
                entry
                for entry in project.entries
                if entry not in asked.entries and entry.source not in known
            ):
                workspace.amend(
                    replace(workspace.project, entries=workspace.project.entries + added)
                )
            self.changed.emit()
            failures = [report.message for report in reports if report.status == "failed"]
            done = counted(len(reports) - len(failures), "images")
            text = f"Masks and tables of {done} are in {folder}."
            if failures:
                workspace.failed.emit(
                    SegappError(f"{text} {len(failures)} failed; the first: {failures[0]}")
                )
            else:
                workspace.informed.emit(
                    text + " The most doubtful now come first." * (len(reports) > 1)
                )

        self._running.submit("Running all images", run, finish)

    def _note(self, project: Project, entry: Entry, report: "Report") -> None:
        self._reports[entry.source] = _state(project, entry), report
        self.changed.emit()

    def _forget(self) -> None:
        self._running.cancel()
        self._thumbnailing.cancel()
        self._reports, self._doubts, self._thumbnails, self.folder = {}, {}, {}, None
        self.changed.emit()


def _state(project: Project, entry: Entry) -> object:
    return project.settings, project.model, entry.area, entry.edits


def _thumbnail(source: Source) -> Pixels | None:
    try:
        image = open_source(source)
        whole = range(image.sizes["Y"]), range(image.sizes["X"])
        plane = read_reduced(image, 0, image.sizes["Z"] // 2, *whole, 2 * THUMBNAIL)
    except SegappError:
        return None  # opening or running it will say what is wrong
    return composite(plane, automatic_displays(image, plane))
