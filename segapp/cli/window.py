"""Segment microscopy images. With no command, this opens the window."""

import argparse
from pathlib import Path

from segapp.io.samples import sample_images


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", type=Path, metavar="IMAGE", help="images, a folder or a project"
    )
    parser.add_argument("--settings", metavar="X", help="a recipe, a model or a preset")
    parser.add_argument("--sample", choices=list(sample_images()), help="open a sample image")


def run(arguments: argparse.Namespace) -> int:
    from segapp.gui.system import check_system
    from segapp.workspace.warm_up import compile_ahead

    check_system()
    compile_ahead()
    from segapp.gui.app import run

    return run(arguments.paths, arguments.sample, arguments.settings)
