"""Learn a model from images and masks of the same names.

For objects, masks are complete, with 0 as background. For classes they hold strokes 1..K, with 0
unmarked. Of a film, every frame is used whose mask is not empty.
"""

import argparse
from pathlib import Path

from segapp.batch.finding import find_images, pair_up
from segapp.cli.meter import showing_progress, tell
from segapp.cli.options import chosen_method, chosen_source, define_reading, define_settings
from segapp.core.errors import SettingsError
from segapp.core.layer import LayerSpec
from segapp.core.settings import Settings
from segapp.io.models import SUFFIX, save_model
from segapp.io.opening import open_source


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE", help="files or folders")
    parser.add_argument("--masks", nargs="+", type=Path, required=True, help="files or folders")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar=f"MODEL{SUFFIX}")
    define_reading(parser)
    define_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    from segapp.analysis.samples import samples_from_file
    from segapp.analysis.teaching import teach_model

    settings = chosen_method(arguments, LayerSpec(settings=Settings(mode="objects"))).settings
    if arguments.output.suffix != SUFFIX or not arguments.output.parent.is_dir():
        raise SettingsError(f"The output must end in {SUFFIX}, and be in a folder that exists.")
    samples = []
    images = find_images(arguments.images)
    for path, mask in pair_up(images, find_images(arguments.masks, masks=True)):
        samples += samples_from_file(open_source(chosen_source(path, arguments)), mask, tell)
    with showing_progress():
        save_model(arguments.output, teach_model(samples, settings))
    print(f"Learned {settings.mode} from {len(samples)} images, and wrote {arguments.output}")
    return 0
