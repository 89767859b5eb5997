"""Have the kernels ready before they are waited for. This imports nothing slow until it is used."""

import multiprocessing
from collections.abc import Callable
from functools import partial

from segapp.core.progress import checkpoint
from segapp.engine.kernel_folders import kernel_folders


def warm_up() -> None:
    for step in steps():
        checkpoint()
        step()


def steps() -> list[Callable[[], None]]:
    """Together they run every kernel. Those that are likely to be needed first come first."""
    from segapp.engine import warm_up as engine
    from segapp.io.models import preset

    return [
        _overlay,
        engine.regions,
        _cuts,
        engine.columns,
        partial(engine.objects, preset("nuclei")),
        engine.tracks,
        engine.classes,
        engine.spots,
        partial(engine.cells, preset("cells")),
        engine.pieces,
    ]


def compile_ahead() -> None:
    """If no kernels fit this Numba, have another process compile those that take longest.

    Numba compiles one function at a time per process. The result arrives through the cache.
    """
    if not any(any(folder.glob("lanczos.bisect.*")) for folder in kernel_folders()):
        multiprocessing.get_context("spawn").Process(target=_cuts, daemon=True).start()


def _cuts() -> None:
    import numpy as np

    from segapp.engine.graph.topology import connect
    from segapp.engine.graph.weights import Graph
    from segapp.engine.spectral.ncut import grow_tree

    grow_tree(Graph(connect(2, np.array([[0, 1]], np.int32)), np.ones(1)), "normalized").cut(1)


def _overlay() -> None:
    import numpy as np

    from segapp.engine.pixels.runs import encode
    from segapp.render.colouring import colour_labels

    labels = np.array([[[1, 2]]], np.int32)
    colour_labels(encode(labels), labels, None)
