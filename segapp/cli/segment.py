"""Segment images, and write a mask for each with the recipe that was used."""

import argparse
import sys
from pathlib import Path

from segapp.batch.frames import segment_frames
from segapp.batch.naming import output_stems
from segapp.cli.options import chosen_settings, chosen_source, define_reading, define_settings
from segapp.core.errors import SegappError
from segapp.io.atomic import make_folder
from segapp.io.masks import WRITERS, write_mask
from segapp.io.opening import open_source
from segapp.io.recipe import save_recipe


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR")
    parser.add_argument("--format", default="tif", choices=[s[1:] for s in WRITERS])
    define_reading(parser)
    define_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    settings, folder, status = chosen_settings(arguments), arguments.output, 0
    make_folder(folder)
    for path, stem in output_stems(arguments.inputs).items():
        try:
            image = open_source(chosen_source(path, arguments))
            mask = segment_frames(image, settings).mask()
            write_mask(folder / f"{stem}_masks.{arguments.format}", mask, arguments.inputs)
        except SegappError as error:
            print(f"segapp: {error}", file=sys.stderr)
            status = 1
    save_recipe(folder / "recipe.toml", settings)
    return status
