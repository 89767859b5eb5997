"""Inputs and clocks for the benchmarks."""

import os
import subprocess
import sys
import time

import numpy as np

import segapp
from segapp.io.samples import sample_images

BOOK = {
    "n_segments": 1000,
    "compactness": 30,
    "embedding_dim": 40,
    "n_clusters": 30,
    "laplacian": "weighted",
}
SEGAPP = sys.executable, "-m", "segapp"


def picture(name, side, turn=0):
    """A sample mirrored out to any size, shifted on each turn so that no cache can answer."""
    plane = segapp.open_image(sample_images()[name]).plane().squeeze()
    places = (np.arange(side) + 41 * turn) % 1024
    places = np.minimum(places, 1023 - places)
    return np.ascontiguousarray(plane[places][:, places])


def tissue(side, turn=0):
    return picture("immunohistochemistry", side, turn)


def nuclei(side, turn=0):
    return picture("nuclei", side, turn)


def clock(function, *arguments, **keywords):
    start = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - start


def race(make, *functions, turns=5):
    """The median seconds of each function, taken in turn after one round that is not counted."""
    rounds = []
    for turn in range(turns + 1):
        argument = make(turn)
        rounds.append([clock(function, argument) for function in functions])
        time.sleep(0.2)  # idle BLAS threads spin for a moment
    return np.median(rounds[1:], axis=0)


def process(*words, **environment):
    """The seconds and the peak megabytes of a whole process."""
    start = time.perf_counter()
    # Started by a small Python, since a child's peak begins at its parent's.
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=-3); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    environment["PYTHONDONTWRITEBYTECODE"] = ""  # an installed package has its bytecode
    peak = subprocess.check_output(
        [sys.executable, "-S", "-c", script, *map(str, words)], env=os.environ | environment
    )
    return time.perf_counter() - start, int(peak) / 1024


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def took(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
