"""segapp beside its peers."""

import os
import sys
from functools import partial
from importlib.util import find_spec

import numpy as np
import tifffile

import segapp
from tests.benchmarks import peers
from tests.benchmarks.common import BOOK, SEGAPP, clock, nuclei, process, race, row, tissue, took
from tests.benchmarks.desk import Desk

_RECIPE = (
    "import sys, tifffile; from tests.benchmarks.peers import recipe; "
    "tifffile.imwrite(sys.argv[2], recipe(tifffile.imread(sys.argv[1])))"
)
_LAUNCH = """
import os, sys
from segapp.gui.canvas import canvas
paint = canvas.Canvas._paint_scale_bar
canvas.Canvas._paint_scale_bar = lambda *arguments: (paint(*arguments), os._exit(0))
from segapp.cli import start
start()
"""
_NAPARI = """
import os, sys, napari, tifffile
viewer = napari.Viewer()
viewer.add_image(tifffile.imread(sys.argv[1]))
viewer.screenshot(flash=False)
os._exit(0)
"""


def versus(name, ours, peer, show=took):
    row(name, show(ours), show(peer), f"{peer / ours:.3g}x")


def run(folder):
    row("Measure", "segapp", "Peer", "Ratio")
    row(*["---"] * 4)
    recipe_seconds = 0
    for name, make, method in (
        ("RGB, k-means", tissue, "kmeans"),
        ("RGB, normalized cuts", tissue, "ncut"),
        ("grey, k-means", nuclei, "kmeans"),
    ):
        ours = partial(segapp.segment, method=method, **BOOK)
        times = race(partial(make, 1024), ours, partial(peers.recipe, method=method))
        versus(f"Array to labels, 1 MP, {name}", *times)
        recipe_seconds = recipe_seconds or times[1]
    if find_spec("fast_slic"):
        from fast_slic.avx2 import SlicAvx2

        times = race(
            partial(tissue, 1024),
            lambda a: segapp.slic(a, 1000, 30),
            lambda a: SlicAvx2(1000, compactness=30).iterate(a),
            turns=15,
        )
        versus("SLIC, 1 MP, against fast-slic", *times)
    for name, settings in (
        ("Nuclei preset", "nuclei"),
        ("Objects mode", segapp.Settings(mode="objects")),
    ):
        times = race(
            partial(nuclei, 1024),
            partial(segapp.segment, settings=settings),
            peers.watershed,
            turns=5,
        )
        versus(f"{name}, 1 MP, against watershed", *times)
    _growth()
    tifffile.imwrite(folder / "1mp.tif", tissue(1024))
    _sliders(folder / "1mp.tif", recipe_seconds)

    tifffile.imwrite(folder / "small.tif", tissue(256))
    tifffile.imwrite(folder / "16mp.tif", tissue(4096))

    def both(name, turn):
        ours = process(*SEGAPP, "segment", folder / name, "-o", folder / f"{name}{turn}")
        return ours, process(sys.executable, "-c", _RECIPE, folder / name, folder / "peer.tif")

    versus(
        "`segapp segment`, 256 x 256, whole process",
        *np.median([both("small.tif", t) for t in range(11)], 0)[:, 0],
    )
    versus(
        "Peak memory, 4096 x 4096 RGB",
        *np.array(both("16mp.tif", 0))[:, 1],
        lambda mb: f"{mb:.0f} MB",
    )
    if napari := os.environ.get("NAPARI_PYTHON"):
        starts = (sys.executable, _LAUNCH), (napari, _NAPARI)
        times = [
            [process(python, "-c", code, folder / "16mp.tif")[0] for python, code in starts]
            for _ in range(3)
        ]
        versus("Launch to a drawn 4096 x 4096 image, against napari", *np.median(times, 0))


def _growth():
    ratios = []
    for make, settings in (
        (tissue, {"method": "kmeans"}),
        (tissue, {"method": "ncut"}),
        (nuclei, {"mode": "objects"}),
    ):
        times = []
        for side in (1024, 3238):
            count = {"n_segments": side**2 // 1000} if make is tissue else {"diameter": 25}
            turns = (make(side, turn) for turn in range(3))
            times.append(min(clock(segapp.segment, array, **settings, **count) for array in turns))
        ratios.append(times[1] / times[0])
    row("Time for ten times the pixels, worst mode", "", "", f"{max(ratios):.3g}x")


def _sliders(path, recipe_seconds):
    desk, times = Desk(), {}
    for method in ("kmeans", "ncut"):
        for name in (
            "n_segments",
            "compactness",
            "sigma",
            "weight_sigma",
            "boundary_weight",
            "embedding_dim",
            "n_clusters",
            "ncut_threshold",
        ):
            desk.open(path, method=method, **BOOK)
            control = desk.window.settings_panel.controls[name]
            if control.isVisible():
                slider = control.slider
                moves = [
                    slider.value() + step * max(1, slider.maximum() // 100) for step in range(1, 12)
                ]
                times[f"{name}, {method}"] = np.median(
                    [desk.painted(slider.setValue, m) for m in moves]
                )
    desk.close()
    for name, choose in ("slowest", max), ("quickest", min):
        key = choose(times, key=times.get)
        versus(f"Slider to painted overlay, 1 MP, {name} ({key})", times[key], recipe_seconds)
