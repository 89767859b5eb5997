"""This version beside 0.1.0, in turn.

RELEASE_PYTHON names a Python that has 0.1.0's dependencies; its code is taken from git.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
import tifffile

from tests.benchmarks.common import nuclei, process, row, tissue, took

RELEASE = "979ddb7"
_FIRST_RESULT = """
import os, sys
from segapp.workspace.workspace import Workspace
Workspace._show = lambda *_: os._exit(0)
from segapp.cli import start
start()
"""
_WINDOW = """
import json, os, sys
from functools import partial
from pathlib import Path
from statistics import median
from tests.benchmarks.desk import Desk
desk, times = Desk(), {}
for path, settings, changes, name, values in json.loads(sys.argv[1]):
    desk.open(Path(path), settings, **changes)
    moves = [partial(desk.workspace.change, **{name: value}) for value in values]
    times[name] = median(desk.painted(move) for move in moves)
    times["sheet"] = desk.settled(desk.window.sheet.begin) if name == "detection" else 0
    desk.window.sheet.reject()
print(json.dumps(times), flush=True)
os._exit(0)
"""


def run(folder):
    archive = subprocess.check_output(["git", "archive", RELEASE])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / "release", filter="data")
    versions = (Path.cwd(), sys.executable), (folder / "release", os.environ["RELEASE_PYTHON"])

    def both(measure):
        figures = []
        for code, python in versions:
            with chdir(code):  # Python imports from here first
                figures.append(measure(python, folder / f"out{len(figures)}"))
        return figures

    def versus(name, now, before):
        row(name, took(now), took(before), f"{before / now:.3g}x")

    row("Measure", "Now", "0.1.0", "Ratio")
    row(*["---"] * 4)
    for side in (1024, 4096):
        tifffile.imwrite(folder / f"tissue{side}.tif", tissue(side))
        tifffile.imwrite(folder / f"nuclei{side}.tif", nuclei(side))
    now, before = both(partial(_window, folder, 4096))
    for name in ("n_segments", "compactness", "n_clusters", "splitting", "detection"):
        versus(f"Slider to painted overlay, 16 MP: `{name}`", now[name], before[name])
    versus("Contact sheet, 16 MP", now["sheet"], before["sheet"])
    versus("Contact sheet, 1 MP", *(x["sheet"] for x in both(partial(_window, folder, 1024))))

    tifffile.imwrite(folder / "small.tif", tissue(256))
    turns = [both(partial(_command, folder / "small.tif", turn)) for turn in range(5)]
    versus("`segapp segment`, 256 x 256, whole process", *np.median(turns, 0))
    versus("Very first launch to a result, nuclei", *both(_first_launch))


def _window(folder, side, python, _):
    rgb, grey = (str(folder / f"{name}{side}.tif") for name in ("tissue", "nuclei"))
    regions = {"mode": "regions", "n_segments": 1000, "n_clusters": 20}
    moves = [
        (rgb, None, regions, "n_segments", [1100, 1200, 1300]),
        (rgb, None, regions, "compactness", [21, 22, 23]),
        (rgb, None, regions, "n_clusters", [21, 22, 23]),
        (grey, "nuclei", {}, "splitting", [0.1, 0.2, 0.3]),
        (grey, "nuclei", {}, "detection", [0.1, 0.2, 0.3]),
    ]
    printed = subprocess.check_output([python, "-c", _WINDOW, json.dumps(moves)])
    return json.loads(printed.splitlines()[-1])


def _command(image, turn, python, out):
    return process(python, "-m", "segapp", "segment", image, "-o", out / str(turn))[0]


def _first_launch(python, out):
    empty = str(out / "kernels")
    return process(python, "-c", _FIRST_RESULT, "--sample", "nuclei", NUMBA_CACHE_DIR=empty)[0]
