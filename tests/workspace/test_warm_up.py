import gc
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numba.core.dispatcher import Dispatcher

import segapp
from segapp.core.edits import Paint
from segapp.workspace.shown import show
from segapp.workspace.warm_up import warm_up
from tests import assays
from tests.pictures import CENTRES, discs


def compiled():
    return {
        (kernel.py_func.__name__, signature)
        for kernel in gc.get_objects()
        if type(kernel).__mro__[1:2] == (Dispatcher,)
        for signature in kernel.signatures
    }


def use_everything():
    grey, truth = discs([*CENTRES, (35, 68)])
    arrays = [grey.astype(kind) for kind in ("u1", ">u2", "i2", "u4", "f4", "f8")]
    arrays += [grey > 99, grey.T, np.dstack([grey, grey // 2, 255 - grey]), np.dstack([grey] * 2)]
    for array, axes in [*((array, None) for array in arrays), (np.stack([grey] * 5), "ZYX")]:
        for settings in ({"method": "ncut"}, {"n_clusters": 3}, {"mode": "classes"}):
            segapp.segment(array, axes=axes, **settings).measure()
        segapp.segment(array, "nuclei", axes=axes).measure()
    layers = {
        "nuclei": {"model": "nuclei", "channels": [0]},
        "cells": {"around": "nuclei", "channels": [1]},
        "wide": {"around": "nuclei"},
        "foci": {"mode": "spots", "channels": [3], "within": "nuclei"},
        "phases": {"mode": "classes"},
        "grains": {"of": "phases", "class": 2},
    }
    for drawn in assays.four_channels(128), assays.stack():
        analysis = segapp.analyze(drawn.image, {"layers": layers}, axes=drawn.axes)
        assert all(analysis.measure(name) for name in layers)
    wand = Paint(((0, *CENTRES[0]),), tool="wand", radius=70)
    found = segapp.segment(grey, "nuclei").delete(CENTRES[2])
    found.add(CENTRES[2]).split(CENTRES[1]).after(wand)
    objects = segapp.segment(grey, mode="objects")
    show(objects.delete(CENTRES[0]), show(objects, None, 0), 0)
    result = segapp.segment(grey, model=segapp.teach([grey], [1 + (truth > 0)], "classes"))
    with tempfile.TemporaryDirectory() as folder:
        segapp.save_labels(Path(folder, "a.geojson"), result)


def test_nothing_is_left_to_compile_whatever_the_image():
    # In a process of its own, where no other test has called a kernel.
    command = [sys.executable, "-m", "tests.workspace.test_warm_up"]
    assert subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True) == ""


if __name__ == "__main__":
    warm_up()
    before = compiled()
    assert before
    use_everything()
    for late in compiled() - before:
        print(late)
