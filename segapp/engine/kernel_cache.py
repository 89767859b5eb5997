"""Where compiled kernels are kept, and a head start on making them. This imports nothing slow."""

import gc
import multiprocessing
import os
from pathlib import Path

from platformdirs import user_cache_path

_SLOWEST = Path(__file__).with_name("spectral") / "lanczos.py"


def kernel_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("segapp") / "kernels")


def compile_ahead() -> None:
    """Have another process compile the kernels that are needed last, and take longest.

    Numba compiles one function at a time per process. The result arrives through its cache.
    """
    indices = kernel_folder().glob("*/lanczos.bisect-*.nbi")
    if not any(index.stat().st_mtime > _SLOWEST.stat().st_mtime for index in indices):
        multiprocessing.get_context("spawn").Process(target=_cut_a_graph, daemon=True).start()


def _cut_a_graph() -> None:
    gc.disable()  # this process is short, and compiling makes a great many objects
    import numpy as np

    from segapp.engine.graph.topology import connect
    from segapp.engine.graph.weights import Graph
    from segapp.engine.spectral.ncut import grow_tree

    grow_tree(Graph(connect(2, np.array([[0, 1]], np.int32)), np.ones(1)), "normalized").cut(1)
