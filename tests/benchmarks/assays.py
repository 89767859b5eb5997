"""Derived layers beside scikit-image, and their sliders and gates in the window."""

from dataclasses import replace
from functools import partial

import numpy as np
import tifffile

import segapp
from segapp.core.edits import Delete
from segapp.core.gates import Gate
from segapp.workspace.layers import put_gate
from tests import assays
from tests.benchmarks import peers
from tests.benchmarks.common import race, row, took
from tests.benchmarks.desk import Desk

LAYERS = {
    "nuclei": {"model": "nuclei", "channels": [0]},
    "cells": {"around": "nuclei", "channels": [1]},
    "cytoplasm": {"of": "cells", "minus": "nuclei"},
    "foci": {"mode": "spots", "channels": [3], "within": "nuclei"},
}


def run(folder):
    def ours(image):
        analysis = segapp.analyze(image, {"layers": LAYERS}, axes="CYX")
        return analysis.measure("nuclei"), analysis.measure("foci")

    own, peer = race(lambda turn: assays.four_channels(1024, turn).image, ours, peers.assay)
    row("Assays", "Time")
    row("---", "---")
    row(
        "Nuclei, cells, cytoplasm, spots and their tables, 1 MP of four channels",
        f"{took(own)}; scikit-image {took(peer)} ({peer / own:.2g}x)",
    )
    desk = Desk()
    _sliders(desk, folder)
    _gates(desk, folder)
    desk.close()


def _sliders(desk, folder):
    workspace, path = desk.workspace, folder / "four.tif"
    tifffile.imwrite(path, assays.four_channels(1024).image, imagej=True, metadata={"axes": "CYX"})
    desk.open(path, {"layers": LAYERS})
    desk.settled(desk.window.details.bring_forward, "Plot")
    table = workspace.outcome.result.measure()
    points = np.column_stack([table["centroid_y_px"], table["centroid_x_px"]])[:7]
    deletions = [partial(desk.window.corrections.make, Delete(((0, y, x),))) for y, x in points]
    row("Deleting a nucleus, until all four layers have followed", _median(desk, deletions))
    for layer, name in ("nuclei", "splitting"), ("cells", "detection"), ("foci", "detection"):
        desk.settled(workspace.go_to_layer, layer)
        moves = [partial(workspace.change, **{name: value}) for value in np.linspace(-1, 1, 8)]
        workspace.hold(True)
        row(f"Slider: {name} of the {layer}, among four layers", _median(desk, moves))
        desk.settled(workspace.hold, False)


def _gates(desk, folder):
    rng, (y, x) = np.random.default_rng(0), np.ogrid[:12, :12]
    dot = np.hypot(y - 5.5, x - 5.5) < 4
    image = np.kron(rng.uniform(100, 250, (317, 317)), dot) + rng.normal(20, 2, (3804, 3804))
    tifffile.imwrite(folder / "many.tif", image.clip(0, 255).astype(np.uint8))
    workspace = desk.workspace
    desk.open(folder / "many.tif", mode="objects", diameter=8)
    count = workspace.outcome.counts["objects"]
    for text, drop in ("sorts", False), ("drops", True):
        gate = Gate("bright", "channel_0_mean", above=150, drop=drop)
        desk.settled(put_gate, workspace, "bright" if drop else None, gate)
        levels = [replace(gate, above=level) for level in range(160, 240, 10)]
        moves = [partial(put_gate, workspace, "bright", level) for level in levels]
        row(f"A gate that {text} {count:,} objects, to the painted overlay", _median(desk, moves))


def _median(desk, commands):
    return took(np.median([desk.painted(command) for command in commands]))
