"""One class as particles: holes filled, and touching ones parted at their necks."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Mask, Spacing
from segapp.core.fields import AUTO
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.derived.found import Found
from segapp.engine.derived.holes import find_holes
from segapp.engine.derived.necks import Bulges, find_bulges
from segapp.engine.pixels.runs import Runs

_CRUMB = 0.001  # of the typical size, so that a particle a tenth as wide is well above it
_CRUMB_SIDES = 3, 6  # pixels, at least and at most
_MARGINS = 16, 512


@dataclass(frozen=True)
class PieceEstimates:
    min_size: int
    """The automatic one."""
    extent: int
    """The longest side of the largest particles, in pixels."""


def part_pieces(
    volume: Volume,
    mask: Mask,
    settings: Settings,
    run: StageCache,
    estimates: PieceEstimates | None = None,
) -> Found[PieceEstimates]:
    """Make objects of the (Z, Y, X) `mask`. For the same array, only the cuts are redone."""
    bulges = run(_filled_bulges, mask, volume.mask, volume.spacing)
    estimates = estimates or run(_estimate, bulges)
    min_size = estimates.min_size if settings.min_size == AUTO else settings.min_size
    runs, count = run(_parted, bulges, settings.splitting)
    sizes = runs.sizes(count)
    is_kept = (sizes >= min_size) & (sizes <= (settings.max_size or np.inf))
    is_kept[0] = False
    if settings.edge_objects == "drop":
        is_kept[runs.labels[runs.on_edge(volume.area)]] = False
    used = {name: getattr(settings, name) for name in ("splitting", "max_size", "edge_objects")}
    labels = runs.relabelled(np.cumsum(is_kept, dtype=np.int32) * is_kept).paint()
    margin = int(np.clip(1.5 * estimates.extent, *_MARGINS))
    return Found(labels, used | {"min_size": min_size}, estimates, margin)


def _filled_bulges(mask: Mask, area: Mask | None, spacing: Spacing) -> Bulges:
    mask = mask if area is None else mask & area
    bulges = find_bulges(mask, spacing)
    # Pores hide a particle's necks. Only without them can a ragged hole be told from the matrix.
    for ragged in False, True:
        if (holes := find_holes(bulges, spacing, ragged=ragged)) is not None:
            mask = mask | (holes if area is None else holes & area)
            bulges = find_bulges(mask, spacing)
    return bulges


def _parted(bulges: Bulges, splitting: float) -> tuple[Runs, int]:
    return bulges.runs.relabelled(bulges.parts(splitting)).pieces()


def _estimate(bulges: Bulges) -> PieceEstimates:
    runs, _ = _parted(bulges, 0)
    census, ndim = runs.census(), 3 if runs.shape[0] > 1 else 2
    least, most = (side**ndim for side in _CRUMB_SIDES)
    sizes, sides = census.sizes[1:], np.diff(census.bounds[1:, :, 1:], axis=1)
    if not len(sizes):
        return PieceEstimates(least, 0)
    typical = np.quantile(sizes, 0.5, weights=sizes, method="inverted_cdf")
    return PieceEstimates(int(np.clip(_CRUMB * typical, least, most)), int(sides.max()))
