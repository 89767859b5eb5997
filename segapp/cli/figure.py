"""Draw one image of a folder of results under its masks, as PNG, SVG or PDF."""

import argparse
from pathlib import Path

from segapp.cli.meter import showing_progress
from segapp.io.figures.figure import USUAL_DPI, USUAL_WIDTH_MM, Format, check_name, write_figure


def define(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the results of 'segapp segment' or of Run all")
    add("image", nargs="?", metavar="IMAGE", help="its name or its mask's, if there are several")
    add("-o", "--output", required=True, type=Path, metavar="FILE", help=".png, .svg or .pdf")
    add("--crop", nargs=4, type=int, metavar=("TOP", "LEFT", "HEIGHT", "WIDTH"), help="in pixels")
    add("--width", type=float, metavar="MM", help=f"on paper; default {USUAL_WIDTH_MM}")
    add("--dpi", type=float, help=f"default {USUAL_DPI} with --width, or else every pixel")
    add("--bar", type=float, metavar="UM", help="its length, in pixels if uncalibrated; 0 for none")
    add("-t", type=int, help="the frame, counted from 0; default the first")
    add("-z", type=int, help="the plane, counted from 0; default the middle one")


def run(arguments: argparse.Namespace) -> int:
    from segapp.report.overlays import Masked
    from segapp.report.run import Run

    check_name(arguments.output)
    form, results = Format(arguments.width, arguments.dpi, arguments.bar), Run(arguments.folder)
    with showing_progress():
        masked = Masked(results, results.image_named(arguments.image), {})
        figure = masked.figure(arguments.crop, arguments.t, arguments.z)
        write_figure(arguments.output, figure, form, results.inputs())
    print(f"Saved {arguments.output}")
    return 0
