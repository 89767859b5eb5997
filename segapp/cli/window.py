"""Segment microscopy images. With no command, this opens the window."""

import argparse
from pathlib import Path

from segapp.io.samples import sample_images


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", type=Path, metavar="IMAGE", help="what to open")
    parser.add_argument("--sample", choices=list(sample_images()), help="open a sample image")


def run(arguments: argparse.Namespace) -> int:
    from segapp.gui.app import run

    return run(arguments.path, arguments.sample)
