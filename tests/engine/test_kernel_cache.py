import multiprocessing
import os

import numpy as np

from segapp.engine.graph.topology import connect
from segapp.engine.graph.weights import Graph
from segapp.engine.kernel_cache import compile_ahead, kernel_folder
from segapp.engine.spectral.ncut import grow_tree


def starts_a_process():
    before = set(multiprocessing.active_children())
    compile_ahead()
    started = set(multiprocessing.active_children()) - before
    for process in started:
        process.kill()
        process.join()
    return bool(started)


def test_nothing_is_compiled_ahead_once_a_graph_has_been_cut():
    grow_tree(Graph(connect(2, np.array([[0, 1]], np.int32)), np.ones(1)), "normalized").cut(1)
    assert not starts_a_process()


def test_kernels_are_compiled_ahead_on_the_first_launch_and_after_an_upgrade(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    assert starts_a_process()
    outdated = kernel_folder() / "spectral_0" / "lanczos.bisect-1.py311.nbi"
    outdated.parent.mkdir()
    outdated.touch()
    os.utime(outdated, (1, 1))
    assert starts_a_process()
