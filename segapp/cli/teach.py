"""Learn a model from images and masks of the same names.

For objects, masks are complete, with 0 as background. For classes they hold strokes 1..K, with 0
unmarked. Of a film, every frame is used whose mask is not empty.
"""

import argparse
import sys
from pathlib import Path

from segapp.batch.finding import find_images, pair_up
from segapp.cli.meter import showing_progress
from segapp.cli.options import chosen_method, chosen_source, define_reading, define_settings
from segapp.core.arrays import Labels
from segapp.core.errors import ImageError, SettingsError
from segapp.core.image import Image
from segapp.core.project import Project
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.io.labels import MaskFile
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
    images = find_images(arguments.images)
    for path, mask in pair_up(images, find_images(arguments.masks, masks=True)):
        examples += _examples(open_source(chosen_source(path, arguments)), MaskFile(mask))
    with showing_progress():
        save_model(arguments.output, teach_model(examples, settings))
    print(f"Learned {settings.mode} from {len(examples)} images, and wrote {arguments.output}")
    return 0


def _examples(image: Image, mask: MaskFile) -> list[tuple[Volume, Labels]]:
    times, shape = image.sizes["T"], tuple(image.sizes[axis] for axis in "ZYX")
    if image.n_scenes > 1:
        _tell(f"{image.name} has {image.n_scenes} scenes, and scene {image.scene} is used.")
    if mask.times > 1 and mask.times != times and not mask.covers(times, shape):
        raise ImageError(f"{mask.path} has {mask.times} frames, and {image.name} has {times}.")
    if times == 1:
        return [(image.volume(), mask.frame(0, shape))]
    if mask.times == 1 and not mask.covers(times, shape):
        _tell(f"{mask.path.name} has one frame, so only frame 0 of {image.name} is used.")
        return [(image.volume(), mask.frame(0, shape))]
    frames = ((t, mask.frame(t, shape, times)) for t in range(times))
    examples = [(image.volume(t), labels) for t, labels in frames if labels.any()]
    if not examples:
        raise ImageError(f"Every frame of {mask.path} is empty.")
    if len(examples) < times:
        _tell(f"{times - len(examples)} frames of {mask.path.name} are empty, and are left out.")
    return examples


def _tell(note: str) -> None:
    print(f"segapp: {note}", file=sys.stderr)
