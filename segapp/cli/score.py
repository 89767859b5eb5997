"""Compare masks with true masks of the same names.

A film is scored over all its frames.
Given the image and settings too, it says whether the superpixels or the clustering limit the score.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from segapp.batch.finding import find_images, pair_up
from segapp.cli.meter import tell
from segapp.cli.options import chosen_method, chosen_source, define_reading, define_settings
from segapp.core.errors import FileError, ImageError
from segapp.engine.measure.scores import THRESHOLDS, Comparison, compare, what_limits
from segapp.io.labels import MaskFile
from segapp.io.opening import open_source
from segapp.io.tables import save_table


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("masks", type=Path, metavar="MASKS", help="a file, folder or pattern")
    parser.add_argument("truth", type=Path, metavar="TRUTH", help="the true masks")
    parser.add_argument("--images", type=Path, help="the images that the masks were made from")
    parser.add_argument("-o", "--output", type=Path, metavar="TABLE.csv", help="one row per mask")
    define_reading(parser)
    define_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    masks, truths = (find_images([path], masks=True) for path in (arguments.masks, arguments.truth))
    images = dict(pair_up(masks, find_images([arguments.images]))) if arguments.images else {}
    method = chosen_method(arguments)
    rows: list[dict[str, Any]] = []
    for path, true_path in pair_up(masks, truths):
        try:
            mask, truth = MaskFile(path), MaskFile(true_path)
            times, shape = _layout(mask, truth)
            figures = _pooled(
                [
                    compare(truth.frame(t, shape, times), mask.frame(t, shape, times))
                    for t in range(times)
                ]
            )
            extent = f" ({times} frames)" if times > 1 else ""
            print(f"{path.name}{extent}: {_in_words(figures)}")
            rows.append({"mask": path.name, **figures})
            if path in images:
                from segapp.engine.modes import make_pipeline

                volume = open_source(chosen_source(images[path], arguments)).volume()
                superpixels = make_pipeline(
                    volume, method.settings, method.active_model
                ).superpixel_labels
                true, found = (file.frame(0, shape, times) for file in (truth, mask))
                verdict = what_limits(true, found, superpixels, method.settings.mode)
                print(f"  In frame 0: {verdict}" if times > 1 else f"  {verdict}")
        except (FileError, ImageError) as error:
            tell(str(error))
    if len(rows) > 1:
        means = {name: np.mean([row[name] for row in rows]) for name in list(rows[0])[1:]}
        print(f"mean of {len(rows)}: {_in_words(means)}")
    if arguments.output and rows:
        save_table(arguments.output, rows, list(rows[0]), masks + truths)
    return int(len(rows) < len(masks))


def _layout(mask: MaskFile, truth: MaskFile) -> tuple[int, tuple[int, ...]]:
    """The number of frames and their shape, from whichever file says that it is a film."""
    for file in mask, truth:
        if file.n_scenes > 1:
            raise FileError(f"{file.path} holds {file.n_scenes} scenes. Save a mask for each.")
    film, other = (truth, mask) if truth.times > mask.times else (mask, truth)
    if film.times > other.times and not other.covers(film.times, film.shape):
        raise ImageError(
            f"{film.path} has {film.times} frames, and {other.path} has {other.times}."
        )
    return film.times, film.shape


def _pooled(frames: list[Comparison]) -> dict[str, Any]:
    """Counts add up, F1 is that of all the objects together, and the rest are means."""
    each = [frame.figures() for frame in frames]
    if len(each) == 1:
        return each[0]
    objects = [frame.true_count + frame.count for frame in frames]
    by_objects = {f"f1_at_{threshold}" for threshold in THRESHOLDS} if any(objects) else set()
    pooled: dict[str, Any] = {}
    for name in each[0]:
        values = [figures[name] for figures in each]
        if isinstance(values[0], int):
            pooled[name] = sum(values)
        else:
            pooled[name] = float(
                np.average(values, weights=objects if name in by_objects else None)
            )
    return pooled


def _in_words(figures: dict[str, Any]) -> str:
    return ", ".join(f"{name} {round(value, 3):g}" for name, value in figures.items())
