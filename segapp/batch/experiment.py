"""Run a project over all its images, into one folder of masks and tables.

A mask that would replace another waits out of sight until the run ends. A run that is stopped, or
fails, thus leaves the last one's masks and tables as they were, and the next goes on from it.
"""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from segapp.analysis.parallel import Workers
from segapp.batch.conditions import Conditions, Subject, conditions_of
from segapp.batch.finishing import drafts_of, file_record, finish
from segapp.batch.format_1 import adopt_format_1
from segapp.batch.guessing import read_as_corrected
from segapp.batch.inputs import Input, Tell, inspect, must_be_in_pixels, tell_of_differences
from segapp.batch.jobs import IMAGES_TABLE, Report, RunOptions, objects_table, run_job, tracks_table
from segapp.batch.ledger import Ledger, opened_for_run
from segapp.batch.planning import Planned, Planner
from segapp.batch.processes import Processes
from segapp.batch.records import Record
from segapp.core.errors import FileError
from segapp.core.progress import checkpoint
from segapp.core.project import Entry, Project
from segapp.io.atomic import check_replaceable, make_folder

OnReport = Callable[[Entry, Report], object]


def run_experiment(
    project: Project,
    folder: Path,
    workers: Workers,
    options: RunOptions,
    on_report: OnReport,
    tell: Tell,
    processes: Processes | None = None,
) -> list[tuple[Entry, Report]]:
    """Do what is missing or out of date. `tell` gets what the user should know of the whole run."""
    make_folder(folder)
    inputs = inspect(read_as_corrected(project, folder), options, workers.here)
    reports = {i: Report("failed", found.fault) for i, found in enumerate(inputs) if found.fault}
    for index, report in reports.items():
        on_report(inputs[index].entry, report)
    if usable := [index for index in range(len(inputs)) if index not in reports]:
        chosen = [inputs[index] for index in usable]
        subjects = [Subject(x.entry.source, x.scene_names[x.entry.source.scene]) for x in chosen]
        conditions = conditions_of(subjects, project.arrangement, tell)  # a bad sheet is told now
        with opened_for_run(folder.absolute()) as ledger:
            run = _Run(project, chosen, ledger, on_report, tell)
            run.make_masks(workers, options, processes)
            run.finish([inputs[index] for index in reports], conditions)
        if options.tracks and run.lacks_tracks():
            tell("No tracks were exported: only objects in a film are tracked.")
        reports |= dict(zip(usable, run.reports(), strict=True))
    return [(found.entry, reports[index]) for index, found in enumerate(inputs)]


class _Run:
    def __init__(
        self, project: Project, inputs: list[Input], ledger: Ledger, on_report: OnReport, tell: Tell
    ) -> None:
        self._project, self._inputs, self._ledger = project, inputs, ledger
        self._on_report, self._tell = on_report, tell
        self._plan: list[Planned] = []

    def reports(self) -> list[Report]:
        return [planned.report for planned in self._plan if planned.report]

    def lacks_tracks(self) -> bool:
        """Whether images were done, and none of them has exported tracks."""
        done = [(p.record.files, p.job.outputs.tracks) for p in self._plan if p.record]
        return bool(done) and all(files.keys().isdisjoint(own.values()) for files, own in done)

    def make_masks(
        self, workers: Workers, options: RunOptions, processes: Processes | None
    ) -> None:
        inputs, ledger = self._inputs, self._ledger
        adopt_format_1(ledger)
        self._check_tables()
        in_pixels = must_be_in_pixels(inputs, self._tell)
        tell_of_differences(inputs, self._tell)
        self._tell_of_approval()
        self._plan = Planner(inputs, self._project.identity, ledger, options, in_pixels).plan()
        due = [index for index, planned in enumerate(self._plan) if planned.report is None]
        for found, planned in zip(inputs, self._plan, strict=True):
            if planned.report:
                self._on_report(found.entry, planned.report)

        start, done = time.monotonic(), 0

        def receive(index: int, outcome: Record | Report) -> None:
            nonlocal done
            self._receive(index, outcome)
            done += 1
            seconds = (time.monotonic() - start) / done * (len(due) - done)
            wait = f"{seconds / 60:.0f} min" if seconds > 90 else f"{seconds:.0f} s"
            checkpoint(f"{done:,} of {len(due):,} images, about {wait} left", done / len(due))

        small = [index for index in due if not inputs[index].is_tiled]
        with processes or nullcontext():  # none may still be writing when the folder is unlocked
            pool = processes.for_images(len(small)) if processes else workers
            for number, outcome in pool.as_completed(run_job, [self._plan[i].job for i in small]):
                receive(small[number], outcome)
        for index in (index for index in due if inputs[index].is_tiled):  # these share out tiles
            receive(index, run_job(self._plan[index].job, workers))

    def finish(self, refused: list[Input], conditions: list[Conditions]) -> None:
        ledger = self._ledger
        for index, planned in enumerate(self._plan):
            try:  # someone may have drawn on a mask while the run went on
                for name in planned.job.outputs.names if planned.is_staged else ():
                    ledger.check_free(name)
            except FileError as error:
                self._receive(index, Report("failed", str(error)))
        outcomes = list(zip(self._inputs, self._plan, strict=True))
        failed = [found.entry.source for found in refused]
        failed += [found.entry.source for found, planned in outcomes if not planned.record]
        known = {(w.origin.path, w.origin.scene) for w in ledger.present() if w.origin}
        has_lost_images = any((str(s.path.resolve()), s.scene) in known for s in failed)
        if done := [planned for planned in self._plan if planned.record]:
            theirs = [own for own, x in zip(conditions, self._plan, strict=True) if x.record]
            finish(ledger, done, theirs, self._project, has_lost_images, self._tell)

    def _check_tables(self) -> None:
        """Refuse now what would be refused at the end."""
        layers, tables = self._project.layers, [IMAGES_TABLE]
        has_films = any(found.frame_count > 1 for found in self._inputs)
        for layer in layers:
            tables.append(objects_table(layer.name, len(layers)))
            if has_films and layer.traits.has_background:
                tables.append(tracks_table(layer.name, len(layers)))
        for name in tables:
            self._ledger.check_free(name)
            check_replaceable(self._ledger.folder / name)

    def _tell_of_approval(self) -> None:
        specs = list(self._project.layers)
        frozen = [found for found in self._inputs if [x.spec for x in found.layers] != specs]
        if frozen:
            self._tell(
                f"Approved images keep the settings that they were approved with: {len(frozen)} "
                f"here, first {frozen[0].name}."
            )

    def _receive(self, index: int, outcome: Record | Report) -> None:
        planned = self._plan[index]
        job = planned.job
        if isinstance(outcome, Report):
            report = outcome
            self._plan[index] = Planned(job, report)
        else:
            report = Report("done", planned.remark, outcome.count, outcome.doubt)
            must_wait = any((job.folder / name).exists() for name in outcome.files)
            if not must_wait:
                self._ledger.publish(drafts_of(job, outcome))
                file_record(job)
            self._plan[index] = replace(planned, report=report, record=outcome, is_staged=must_wait)
        self._on_report(self._inputs[index].entry, report)


def by_doubt(reports: list[Report]) -> list[float]:
    """How much each image needs a look: for its doubtful objects, or for an odd count."""
    counts = np.log1p([report.count for report in reports])
    spread = max(1.5 * float(np.median(np.abs(counts - np.median(counts)))), 0.2)
    strangeness = np.abs(counts - np.median(counts)) / spread
    return [
        2.0 if report.status == "failed" else max(report.doubt, min(float(strange) / 6, 1))
        for report, strange in zip(reports, strangeness, strict=True)
    ]
