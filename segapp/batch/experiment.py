"""Run a project over all its images, into one folder of masks and tables."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from segapp.batch import ledger
from segapp.batch.jobs import Job, Report, run_job
from segapp.batch.naming import output_stems
from segapp.batch.workers import Workers
from segapp.core.errors import FileError, SegappError
from segapp.core.progress import checkpoint
from segapp.core.project import Entry, Project
from segapp.io.atomic import make_folder, remove_drafts
from segapp.io.methods import save_method
from segapp.io.opening import may_hold_scenes, open_source
from segapp.io.tables import save_table

_TABLES = "objects", "images", "tracks"


def with_all_scenes(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """Add an entry for each scene that has none. A bad file stays, to be reported in its turn."""
    by_path: dict[Path, dict[int, Entry]] = {}
    for entry in entries:
        by_path.setdefault(entry.source.path, {})[entry.source.scene] = entry
    for scenes in by_path.values():
        source = next(iter(scenes.values())).source
        try:
            count = open_source(source).n_scenes if may_hold_scenes(source.path) else 1
        except SegappError:
            continue
        for scene in range(count):
            scenes.setdefault(scene, Entry(replace(source, scene=scene)))
    return tuple(scenes[scene] for scenes in by_path.values() for scene in sorted(scenes))


def run_experiment(
    project: Project,
    folder: Path,
    workers: Workers,
    suffix: str = ".tif",
    on_report: Callable[[int, Report], object] = lambda index, report: None,
    **options: Any,
) -> list[Report]:
    """Do what is missing or out of date, then write the tables. `options` are those of `Job`."""
    folder, entries = folder.absolute(), project.entries
    make_folder(folder / ledger.FOLDER)
    remove_drafts(folder)
    remove_drafts(folder / ledger.FOLDER)
    keys = [(entry.source.path.resolve(), entry.source.scene) for entry in entries]
    stems, method = output_stems(keys, ledger.known_stems(folder)), replace(project, entries=())
    jobs = [
        Job(
            method,
            replace(entry, source=replace(entry.source, path=key[0])),
            folder / f"{stems[key]}_masks{suffix}",
            **options,
        )
        for entry, key in zip(entries, keys, strict=True)
    ]
    if clash := {job.mask.resolve() for job in jobs} & {path for path, _ in keys}:
        raise FileError(
            f"{clash.pop()} is an input, and would be overwritten. Choose another folder."
        )
    for name in _TABLES:  # until this run ends, no table is true
        (folder / f"{name}.csv").unlink(missing_ok=True)
    save_method(folder / "recipe.toml", project.settings, project.model)

    reports: dict[int, Report] = {}
    start = time.monotonic()

    def receive(index: int, report: Report) -> None:
        if report.status != "large":
            reports[index] = report
            on_report(index, report)
            done, left = len(reports), len(jobs) - len(reports)
            seconds = (time.monotonic() - start) / done * left
            wait = f"{seconds / 60:.0f} min" if seconds > 90 else f"{seconds:.0f} s"
            checkpoint(f"{done:,} of {len(jobs):,} images, about {wait} left", done / len(jobs))

    workers.each(run_job, jobs, receive, are_small=True)
    for index in sorted(set(range(len(jobs))) - set(reports)):
        receive(index, run_job(jobs[index], workers))
    ordered = [reports[index] for index in range(len(jobs))]
    _write_tables(folder, jobs, ordered)
    return ordered


def _write_tables(folder: Path, jobs: list[Job], reports: list[Report]) -> None:
    """Only one image's measurements are held at a time."""
    done = [pair for pair in zip(jobs, reports, strict=True) if pair[1].status != "failed"]

    def parts(kind: str) -> Iterator[dict[str, Any]]:
        for job, report in done:
            source = job.entry.source
            origin = {"image": source.path.name, "scene": source.scene, "mask": job.mask.name}
            is_corrected = bool(job.entry.edits) or report.status == "kept"
            review = {"corrected": is_corrected, "approved": job.entry.approved}
            for part in ledger.read_measured(job.mask).parts()[kind]:
                yield origin | part | review

    for kind in _TABLES:
        if names := {name: None for _, report in done for name in report.columns[kind]}:
            review = ["corrected", "approved"] if kind == "images" else []
            columns = ["image", "scene", "mask", *names, *review]
            save_table(folder / f"{kind}.csv", parts(kind), columns)


def by_doubt(reports: dict[int, Report]) -> dict[int, float]:
    """How much each image needs a look: for its doubtful objects, or for an odd count."""
    counts = np.log1p([report.count for report in reports.values()])
    spread = max(1.5 * float(np.median(np.abs(counts - np.median(counts)))), 0.2)
    strangeness = np.abs(counts - np.median(counts)) / spread
    return {
        index: 2.0 if report.status == "failed" else max(report.doubt, min(float(strange) / 6, 1))
        for (index, report), strange in zip(reports.items(), strangeness, strict=True)
    }
