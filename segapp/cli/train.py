"""Train a preset's network, or tune one on your own masks. This needs segapp[train].

With --data it makes a preset from the public sets and from drawn images. With images and --masks it
tunes the preset on those; 'segapp teach' does that in seconds, and this takes it further. A run
that is stopped goes on when the same command is given again.
"""

import argparse
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

from segapp.batch.finding import find_images, pair_up
from segapp.cli.meter import tell
from segapp.cli.options import chosen_source, define_reading
from segapp.core.errors import SegappError, SettingsError
from segapp.core.model import NetworkModel, Subject
from segapp.io.methods import load_method
from segapp.io.models import SUFFIX, save_model
from segapp.io.opening import open_source


def define(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("preset", choices=get_args(Subject), help="what the network finds")
    add("images", nargs="*", type=Path, metavar="IMAGE", help="files or folders to tune on")
    add("--masks", nargs="+", type=Path, help="complete masks of the same names")
    add("--data", type=Path, metavar="DIR", help="holds nuclei_training and training")
    add("--start", metavar="X", help="a preset, a model or a checkpoint to start from")
    add("--minutes", type=float, default=10, help="how long to train in all; default 10")
    add("-o", "--output", required=True, type=Path, metavar=f"MODEL{SUFFIX}")
    define_reading(parser)


def run(arguments: argparse.Namespace) -> int:
    if bool(arguments.data) == bool(arguments.images) or bool(arguments.images) != bool(
        arguments.masks
    ):
        raise SettingsError("Give either --data, or images and --masks.")
    if arguments.output.suffix != SUFFIX or not arguments.output.parent.is_dir():
        raise SettingsError(f"The output must end in {SUFFIX}, and be in a folder that exists.")
    if not 0 < arguments.minutes < 1e6:
        raise SettingsError("--minutes must be a positive number.")
    if find_spec("torch") is None:
        raise SegappError('Training needs PyTorch. Install segapp with its extra: ".[train]".')

    from segapp.analysis.samples import samples_from_file
    from segapp.training.runs import CHECKPOINT, train_preset, tune

    def on_save(model: NetworkModel, done: float, error: float) -> None:
        save_model(arguments.output, model)
        print(f"{done:4.0%} error {error:.4f}", flush=True)

    state, seconds = arguments.output.with_suffix(CHECKPOINT), 60 * arguments.minutes
    if arguments.data:
        start = arguments.start and Path(arguments.start)
        train_preset(arguments.preset, arguments.data, start, seconds, state, on_save)
    else:
        model = load_method(arguments.start or arguments.preset).model
        if not isinstance(model, NetworkModel):
            raise SettingsError(f"{arguments.start} holds no network to start from.")
        samples = []
        masks = find_images(arguments.masks, masks=True)
        for path, mask in pair_up(find_images(arguments.images), masks):
            samples += samples_from_file(open_source(chosen_source(path, arguments)), mask, tell)
        tune(model, samples, seconds, state, on_save)
    print(f"Wrote {arguments.output}. Delete {state.name} to start again.")
    return 0
