"""Write one HTML file about a folder of results: plots, outliers, overlays, values and methods."""

import argparse
from pathlib import Path

from segapp.cli.meter import showing_progress


def define(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the results of 'segapp segment' or of Run all")
    add("-o", "--output", type=Path, metavar="FILE", help="default DIR/report.html")
    add(
        "--column",
        action="append",
        default=[],
        metavar="NAME",
        help="what to plot: a column of images.csv, or LAYER:COLUMN; may be repeated",
    )
    add("--by", metavar="CONDITION", help="what to group images by: a condition, well or image")
    add("--overlays", type=int, metavar="N", help="the most images to show; default 24")


def run(arguments: argparse.Namespace) -> int:
    from segapp.report.page import write_report

    path = arguments.output or arguments.folder / "report.html"
    limit = {} if arguments.overlays is None else {"overlays": arguments.overlays}
    with showing_progress():
        write_report(arguments.folder, path, columns=arguments.column, by=arguments.by, **limit)
    print(f"Saved {path}")
    return 0
