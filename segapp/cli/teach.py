"""Learn a model from images and masks of the same names.

For objects, masks are complete, with 0 as background. For classes they hold strokes 1..K, with 0
unmarked.
"""

import argparse
from pathlib import Path

from segapp.batch.finding import find_images, pair_up
from segapp.cli.meter import showing_progress
from segapp.cli.options import chosen_method, chosen_source, define_reading, define_settings
from segapp.core.errors import SettingsError
from segapp.core.project import Project
from segapp.core.settings import Settings
from segapp.io.labels import read_labels
from segapp.io.models import SUFFIX, save_model
from segapp.io.opening import open_source


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE", help="files or folders")
    parser.add_argument("--masks", nargs="+", type=Path, required=True, help="files or folders")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar=f"MODEL{SUFFIX}")
    define_reading(parser)
    define_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    from segapp.engine.learning.teaching import teach_model

    settings = chosen_method(arguments, Project(settings=Settings(mode="objects"))).settings
    if arguments.output.suffix != SUFFIX or not arguments.output.parent.is_dir():
        raise SettingsError(f"The output must end in {SUFFIX}, and be in a folder that exists.")
    examples = []
    for path, mask in pair_up(
        find_images(arguments.images), find_images(arguments.masks, masks=True)
    ):
        volume = open_source(chosen_source(path, arguments)).volume()
        examples.append((volume, read_labels(mask, volume.shape)))
    with showing_progress():
        save_model(arguments.output, teach_model(examples, settings))
    print(f"Learned {settings.mode} from {len(examples)} images, and wrote {arguments.output}")
    return 0
