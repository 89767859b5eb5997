"""Many images: running them all, and going through them with the most doubtful first."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from segapp.analysis.sampling import read_reduced
from segapp.core.errors import SegappError
from segapp.core.project import Entry, Project
from segapp.core.source import Source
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
        self.finished: Event[[Path, Project]] = Event()
        """A run has tabled some images: its folder, and the project as it was run."""
        self.folder: Path | None = None
        self._reports: dict[Source, tuple[object, Report]] = {}
        self._doubts: dict[Source, float] = {}
        self._thumbnails: dict[Source, Pixels | None] = {}
        self._scene_names: dict[Source, str] = {}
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

    def status(self, entry: Entry) -> str:
        project, words, is_approved = self._workspace.project, [], self.is_approved(entry)
        if entry.source in self._reports:
            state, report = self._reports[entry.source]
            if report.status == "failed":
                words.append("failed")
            elif state != _state(project, entry):
                words.append("changed since the run")
            else:
                words.append(counted(report.count, project.layers[0].settings.mode))
                if report.status == "kept":
                    words.append("as corrected earlier")
                elif self._doubts.get(entry.source, 0) > 0.5 and not is_approved:
                    words.append("doubtful")
        if is_approved:
            words.append("approved")
        elif any(layer.edits or layer.links for layer in project.layers_on(entry)):
            words.append("corrected")
        return ", ".join(words) or "not run"

    def message(self, entry: Entry) -> str:
        return self._reports[entry.source][1].message if entry.source in self._reports else ""

    def title(self, source: Source) -> str:
        """A scene's name is known once its thumbnail has been read."""
        scene = self._scene_names.get(source) or (f"#{source.scene}" if source.scene else "")
        return f"{source.name} · {scene}" if scene else source.name

    def thumbnail(self, source: Source) -> Pixels | None:
        """None until it has been read, which begins with the first request."""

        def keep(glimpse: tuple[Pixels | None, str]) -> None:
            self._thumbnails[source], self._scene_names[source] = glimpse
            self.changed.emit()

        if source not in self._thumbnails:
            self._thumbnails[source] = None
            self._thumbnailing.submit("", partial(_glimpse, source), keep)
        return self._thumbnails[source]

    def run_all(self, folder: Path, remark: Callable[[], str] = str) -> None:
        """`remark` ends the message that says where the results are."""
        workspace, project = self._workspace, self._workspace.project
        self.folder = folder
        notices: list[str] = []

        def run() -> "tuple[list[tuple[Entry, Report]], list[float]]":
            from segapp.analysis.parallel import Workers
            from segapp.batch.experiment import by_doubt, run_experiment
            from segapp.batch.jobs import RunOptions

            def on_report(entry: Entry, report: "Report") -> None:
                workspace.post(partial(self._note, project, entry, report))

            ran = run_experiment(
                project, folder, Workers(), RunOptions(), on_report, notices.append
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

    def _forget(self) -> None:
        self._running.cancel()
        self._thumbnailing.cancel()
        self._reports, self._doubts, self._thumbnails, self._scene_names = {}, {}, {}, {}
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


def _glimpse(source: Source) -> tuple[Pixels | None, str]:
    """A thumbnail, and the name of the scene if the file has several."""
    try:
        image = open_source(source)
        whole = range(image.sizes["Y"]), range(image.sizes["X"])
        plane = read_reduced(image, 0, image.sizes["Z"] // 2, *whole, 2 * THUMBNAIL)
    except SegappError:
        return None, ""  # opening or running it will say what is wrong
    scene = image.scene_names[image.scene] if image.n_scenes > 1 else ""
    return composite(plane, automatic_displays(image, plane)), scene
