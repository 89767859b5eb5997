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
from typing import TYPE_CHECKING

from segapp.batch.arranging import find_sources, with_work_kept
from segapp.batch.finding import OnlyInSubfolders
from segapp.batch.guessing import with_guessed_axes
from segapp.batch.ledger import HIDDEN
from segapp.batch.processes import Processes
from segapp.batch.proposing import proposals
from segapp.batch.workers import start_workers
from segapp.cli.meter import showing_progress, tell
from segapp.cli.options import chosen_layers, chosen_source, define_reading, define_settings
from segapp.core.arrangement import Arrangement
from segapp.core.derived import as_channel_names
from segapp.core.errors import FileError, SettingsError
from segapp.core.project import Entry, Project
from segapp.core.source import Source
from segapp.io import projects
from segapp.io.masks import LOOKS_BLACK, WRITERS, looks_black
from segapp.io.tracks import TRACK_WRITERS

if TYPE_CHECKING:
    from segapp.batch.jobs import Report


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
        "--tracks",
        type=_track_formats,
        default=(),
        metavar="FORMATS",
        help="also export each film's tracks: ctc (the Cell Tracking Challenge's layout), napari, "
        "or ctc,napari",
    )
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
    group = parser.add_argument_group("the experiment")
    group.add_argument("--subfolders", action="store_true", help="search subfolders too")
    group.add_argument(
        "--pattern",
        help='what the parts of names mean, such as "{drug}/*_{well}_w{channel}". {channel}, {z} '
        "and {t} join files into one image, any other {word} becomes a column, and * is any text",
    )
    group.add_argument(
        "--conditions", type=Path, metavar="CSV", help="a sample sheet, by file or by well"
    )
    define_reading(parser)
    define_settings(parser)


def run(arguments: argparse.Namespace) -> int:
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

    outcomes = _run_project(project, arguments)
    counts = Counter(report.status for _, report in outcomes)
    done = ", ".join(f"{count} {status}" for status, count in counts.items())
    if counts["failed"] == len(outcomes):
        print(f"{done}; no file in {arguments.output} has changed")
    else:
        print(f"{done}; see {arguments.output}")
    empty = [entry for entry, report in outcomes if report.status == "done" and not report.count]
    if empty:
        others = f" and {len(empty) - 1} more" if len(empty) > 1 else ""
        print(f"No objects were found in {empty[0].source.name}{others}.")
    if counts["done"] and looks_black(f".{arguments.format}") and not arguments.figure:
        print(f"{LOOKS_BLACK} Fiji shows it in colour, and --figure adds a picture.")
    return int(bool(counts["failed"]) or not is_all_found)


def _run_project(project: Project, arguments: argparse.Namespace) -> "list[tuple[Entry, Report]]":
    def on_report(entry: Entry, report: "Report") -> None:
        if report.message:
            tell(report.message)

    with (
        start_workers(arguments.workers, arguments.scheduler) as workers,
        Processes(workers, project) as processes,
        showing_progress(),
    ):
        if not (arguments.output / HIDDEN).exists():  # all are due, so workers can get ready now
            processes.for_images(len(project.entries))
        from segapp.batch.experiment import run_experiment
        from segapp.batch.jobs import RunOptions

        options = RunOptions(
            f".{arguments.format}",
            arguments.tile,
            arguments.napari,
            arguments.figure,
            with_all_scenes=arguments.scene is None,
            tracks=arguments.tracks,
        )
        folder = arguments.output
        return run_experiment(project, folder, workers, options, on_report, tell, processes)


def _images(arguments: argparse.Namespace) -> tuple[Project, bool]:
    """A project of the inputs, and whether each of them led to some image."""
    project, faults = chosen_layers(arguments, Project()), []

    def on_fault(error: FileError) -> None:
        faults.append(error)
        tell(f"{error} Add --subfolders." if isinstance(error, OnlyInSubfolders) else str(error))

    arrangement = _chosen_arrangement(arguments, Arrangement(tuple(arguments.inputs)))
    sources = find_sources(arrangement, tell, on_fault)
    if not arrangement.pattern:
        _hint_at_pattern([source.path for source in sources])
    sources = [chosen_source(source.path, arguments, source) for source in sources]
    entries = tuple(map(Entry, with_guessed_axes(sources)))
    project = replace(project, entries=entries, arrangement=arrangement)
    return project.with_channel_names(as_channel_names(arguments.channel_names)), not faults


def _chosen_arrangement(arguments: argparse.Namespace, base: Arrangement) -> Arrangement:
    return replace(
        base,
        subfolders=arguments.subfolders or base.subfolders,
        pattern=base.pattern if arguments.pattern is None else arguments.pattern,
        sheet=arguments.conditions or base.sheet,
    )


def _hint_at_pattern(paths: list[Path]) -> None:
    if joining := next((pattern for pattern in proposals(paths) if pattern.stacking), None):
        parts = {"channel": "channels", "t": "time points", "z": "planes"}
        what = " and ".join(parts[field] for field in joining.stacking)
        tell(
            f"Each file is taken as an image. If they are the {what} of fewer images, add "
            f'--pattern "{joining.text}".'
        )


def _rearranged(project: Project, arguments: argparse.Namespace) -> Project:
    before = project.arrangement_of_images()
    arrangement, entries = _chosen_arrangement(arguments, before), project.entries
    if replace(arrangement, sheet=before.sheet) != before:
        entries, lost = with_work_kept(with_guessed_axes(find_sources(arrangement, tell)), entries)
        if lost:
            raise _does_not_fit(lost[0].source)
    old, project = project.channel_names, replace(project, entries=entries, arrangement=arrangement)
    names = as_channel_names(arguments.channel_names) or old
    # A recipe's layers already go by the names that come with them.
    is_renamed = len(old) == len(names) and not arguments.settings
    return project.with_channel_names(names, old=old if is_renamed else ())


def _does_not_fit(source: Source) -> SettingsError:
    return SettingsError(
        f"The work on {source.name} does not fit the image as these flags would read it. Leave "
        "them out, or give the images in place of the project."
    )


def _project(arguments: argparse.Namespace) -> Project:
    """The flags go over what the project says of its settings and of how images are read."""
    if len(arguments.inputs) > 1:
        raise SettingsError("A project must be the only input.")
    project = chosen_layers(arguments, projects.load_project(arguments.inputs[0]))
    project = _rearranged(project, arguments)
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
            raise _does_not_fit(source)
    return replace(project, entries=tuple(reread))


def _track_formats(text: str) -> tuple[str, ...]:
    kinds = tuple(word.strip().lower() for word in text.split(","))
    if not TRACK_WRITERS.keys() >= set(kinds):
        raise argparse.ArgumentTypeError(
            f"must be {' or '.join(TRACK_WRITERS)}, or both with a comma"
        )
    return kinds


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return whole_number
