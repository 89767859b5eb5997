"""Compare masks with true masks of the same names.

Given the image and settings too, it says whether the superpixels or the clustering limit the score.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np

from segapp.batch.finding import find_images, pair_up
from segapp.cli.options import chosen_method, chosen_source, define_reading, define_settings
from segapp.core.errors import FileError, ImageError
from segapp.engine.scores import compare, what_limits
from segapp.io.labels import read_labels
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
            labels = read_labels(path)
            truth = read_labels(true_path, labels.shape)
            figures = compare(truth, labels).figures()
            print(f"{path.name}: {_in_words(figures)}")
            rows.append({"mask": path.name, **figures})
            if path in images:
                from segapp.engine.modes import make_pipeline

                volume = open_source(chosen_source(images[path], arguments)).volume()
                superpixels = make_pipeline(volume, method.settings, method.model).superpixel_labels
                print("  " + what_limits(truth, labels, superpixels, method.settings.mode))
        except (FileError, ImageError) as error:
            print(f"segapp: {error}", file=sys.stderr)
    if len(rows) > 1:
        means = {name: np.mean([row[name] for row in rows]) for name in list(rows[0])[1:]}
        print(f"mean of {len(rows)}: {_in_words(means)}")
    if arguments.output and rows:
        save_table(arguments.output, rows, list(rows[0]), masks + truths)
    return int(len(rows) < len(masks))


def _in_words(figures: dict[str, Any]) -> str:
    return ", ".join(f"{name} {round(value, 3):g}" for name, value in figures.items())
