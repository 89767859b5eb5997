"""Load or compile the kernels of derived layers."""

import numpy as np

from segapp.core.model import NetworkModel
from segapp.core.progress import checkpoint
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.derived.cells import grow_cells
from segapp.engine.derived.pieces import part_pieces
from segapp.engine.derived.spots import find_spots


def warm_up_derived(cells: NetworkModel) -> None:
    y, x = np.indices((1, 72, 72))[1:]
    away = np.hypot(y % 24 - 12, x % 24 - 12)
    noise = np.random.default_rng(0).integers(0, 30, y.shape)
    bodies, dots = (
        Volume((200 * (away < radius) + noise)[..., None].astype(np.uint16), ("",))
        for radius in (13, 2)
    )
    seeds = ((away < 4) * (1 + y // 24 * 3 + x // 24)).astype(np.int32)
    grow_cells(bodies, seeds, Settings(mode="around"), cells, StageCache())
    checkpoint()
    find_spots(dots, None, Settings(mode="spots"), StageCache())
    checkpoint()
    part_pieces(bodies, away < 13, Settings(mode="pieces"), StageCache())
