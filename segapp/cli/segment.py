"""Segment images, or export a project's masks.

DIR receives <stem>_masks.tif for each image, objects.csv, images.csv and recipe.toml. Running again
does only what is missing or out of date.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from segapp.batch.finding import distinct, find_images
from segapp.cli.meter import showing_progress
from segapp.cli.options import chosen_method, chosen_source, define_reading, define_settings
from segapp.core.errors import FileError, SettingsError
from segapp.core.project import Entry, Project
from segapp.io import projects
from segapp.io.masks import WRITERS


def define(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="files, folders, patterns, or a project",
    )
    add("-o", "--output", required=True, type=Path, metavar="DIR")
    add("--format", default="tif", choices=[suffix[1:] for suffix in WRITERS], help="of the masks")
    add("--napari", action="store_true", help="write 32-bit TIFFs, which napari opens as labels")
    add("--figure", action="store_true", help="also write each image with its overlay")
    add(
        "--workers",
        type=_at_least(1),
        metavar="N",
        help="images or tiles at a time; default all cores",
    )
    add("--scheduler", metavar="ADDRESS", help="of a Dask cluster that sees the same files")
    add(
        "--tile",
        type=_at_least(128),
        metavar="PIXELS",
        help="work in tiles even if an image fits in memory",
    )
    define_reading(parser)
    define_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    from segapp.batch.experiment import run_experiment, with_all_scenes
    from segapp.batch.jobs import Report
    from segapp.batch.workers import start_workers

    def tell(index: int, report: Report) -> None:
        if report.message:
            print(f"segapp: {report.message}", file=sys.stderr)

    problems = 0
    if any(path.suffix.lower() == projects.SUFFIX for path in arguments.inputs):
        if len(arguments.inputs) > 1:
            raise SettingsError("A project must be the only input.")
        project = chosen_method(arguments, projects.load_project(arguments.inputs[0]))
    else:
        project, paths = chosen_method(arguments, Project()), []
        for name in arguments.inputs:
            try:
                paths += find_images([name])
            except FileError as error:
                print(f"segapp: {error}", file=sys.stderr)
                problems += 1
        entries = tuple(Entry(chosen_source(path, arguments)) for path in distinct(paths))
        project = replace(
            project, entries=with_all_scenes(entries) if arguments.scene is None else entries
        )
    if not project.entries:
        return 1

    options = {
        "tile": arguments.tile,
        "for_napari": arguments.napari,
        "with_figure": arguments.figure,
    }
    with start_workers(arguments.workers, arguments.scheduler) as workers, showing_progress():
        reports = run_experiment(
            project, arguments.output, workers, f".{arguments.format}", tell, **options
        )
    counts = Counter(report.status for report in reports)
    print(
        ", ".join(f"{count} {status}" for status, count in counts.items())
        + f"; see {arguments.output}"
    )
    return int(bool(problems or counts["failed"]))


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return whole_number
