"""Segment images, or export a project's masks.

DIR receives <stem>_masks.tif for each image, objects.csv, images.csv and recipe.toml; with several
layers, <stem>_<layer>_masks.tif and <layer>.csv. Running again does only what is missing or out of
date.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from segapp.batch.finding import distinct, find_images
from segapp.cli.meter import showing_progress, tell
from segapp.cli.options import chosen_layers, chosen_source, define_reading, define_settings
from segapp.core.errors import FileError, SettingsError
from segapp.core.project import Entry, Project
from segapp.io import projects
from segapp.io.masks import LOOKS_BLACK, WRITERS, looks_black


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
    from segapp.batch.experiment import run_experiment
    from segapp.batch.jobs import Report, RunOptions
    from segapp.batch.workers import start_workers

    def on_report(entry: Entry, report: Report) -> None:
        if report.message:
            tell(report.message)

    if any(path.suffix.lower() == projects.SUFFIX for path in arguments.inputs):
        project, is_all_found = _project(arguments), True
    else:
        project, is_all_found = _images(arguments)
    if not project.entries:
        return 1
    if arguments.napari and WRITERS[f".{arguments.format}"] != "tiff":
        tell(f"--napari is for TIFF masks, and does nothing to the format {arguments.format}.")
    if arguments.workers and arguments.scheduler:
        tell("--workers does nothing with --scheduler: the cluster has its own.")

    options = RunOptions(
        f".{arguments.format}",
        arguments.tile,
        arguments.napari,
        arguments.figure,
        with_all_scenes=arguments.scene is None,
    )
    with start_workers(arguments.workers, arguments.scheduler) as workers, showing_progress():
        outcomes = run_experiment(project, arguments.output, workers, options, on_report, tell)
    counts = Counter(report.status for _, report in outcomes)
    done = ", ".join(f"{count} {status}" for status, count in counts.items())
    if counts["failed"] == len(outcomes):
        print(f"{done}; no file in {arguments.output} has changed")
    else:
        print(f"{done}; see {arguments.output}")
    empty = [entry for entry, report in outcomes if report.status == "done" and not report.count]
    if empty:
        others = f" and {len(empty) - 1} more" if len(empty) > 1 else ""
        print(f"No objects were found in {empty[0].source.path.name}{others}.")
    if counts["done"] and looks_black(options.suffix) and not arguments.figure:
        print(f"{LOOKS_BLACK} Fiji shows it in colour, and --figure adds a picture.")
    return int(bool(counts["failed"]) or not is_all_found)


def _images(arguments: argparse.Namespace) -> tuple[Project, bool]:
    """A project of the inputs, and whether each of them led to some image."""
    project, paths, is_all_found = chosen_layers(arguments, Project()), [], True
    skipped: list[Path] = []
    for name in arguments.inputs:
        try:
            paths += find_images([name], on_skip=skipped.append)
        except FileError as error:
            tell(str(error))
            is_all_found = False
    if skipped:
        others = f" and {len(skipped) - 1} more" if len(skipped) > 1 else ""
        tell(f"Skipped as outputs of other images: {skipped[0]}{others}. Name a file to use it.")
    entries = tuple(Entry(chosen_source(path, arguments)) for path in distinct(paths))
    return replace(project, entries=entries), is_all_found


def _project(arguments: argparse.Namespace) -> Project:
    """The flags go over what the project says of its settings and of how images are read."""
    if len(arguments.inputs) > 1:
        raise SettingsError("A project must be the only input.")
    project = chosen_layers(arguments, projects.load_project(arguments.inputs[0]))
    entries = project.entries
    if (scene := arguments.scene) is not None:
        bare = {
            e.source.path: Entry(replace(e.source, scene=scene), e.fingerprint) for e in entries
        }
        own = {entry.source.path: entry for entry in entries if entry.source.scene == scene}
        entries = tuple((bare | own).values())
    reread = []
    for entry in entries:
        source = chosen_source(entry.source.path, arguments, entry.source)
        reread.append(new := entry.read_as(source))
        if len(new.set_aside) > len(entry.set_aside) or (entry.approved and not new.approved):
            raise SettingsError(
                f"The work on {source.path.name} does not fit the image as these flags would read "
                "it. Leave them out, or give the images in place of the project."
            )
    return replace(project, entries=tuple(reread))


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return whole_number
