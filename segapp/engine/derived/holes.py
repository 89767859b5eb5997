"""Tell the holes in particles from the matrix that particles enclose."""

import numpy as np

from segapp.core.arrays import Mask, Spacing
from segapp.engine.derived.necks import Bulges
from segapp.engine.evidence.objects.ellipses import fit_ellipses

# Fitted on drawn heaps of discs, with and without pores.
_SPECK = 3  # pixels; a hole this small has no shape
_ROUND = 0.85  # the fit to an ellipse; matrix between particles has cusps
_PORE = 0.1  # of the parts around it


def find_holes(bulges: Bulges, spacing: Spacing, *, ragged: bool) -> Mask | None:
    """The pixels of round holes, or of `ragged` ones too. `bulges` are the unfilled mask's."""
    parts = bulges.runs.relabelled(bulges.parts(0))
    part_count = int(parts.labels.max())
    gaps, count = parts.relabelled((np.arange(part_count + 1) == 0).astype(np.int32)).pieces()
    is_enclosed = np.arange(count + 1) > 0
    is_enclosed[gaps.labels[gaps.on_edge()]] = False
    if (depth := gaps.shape[0]) > 1:
        planes = gaps.bounds(count)[:, :, 0]
        is_enclosed &= (planes[:, 0] > 0) & (planes[:, 1] < depth)
    if not is_enclosed.any():
        return None

    gap, part = (runs.labels[runs.contacts].max(1).astype(np.int64) for runs in (gaps, parts))
    is_wall = is_enclosed[gap] & (part > 0)
    gap, part = np.divmod(
        np.unique(gap[is_wall] * (part_count + 1) + part[is_wall]), part_count + 1
    )
    walls = np.bincount(gap, minlength=count + 1)
    around, sizes = np.bincount(gap, parts.sizes(part_count)[part], count + 1), gaps.sizes(count)
    is_cut = np.zeros(part_count + 1, bool)
    is_cut[parts.labels[parts.on_edge()]] = True
    # What the image's edge cuts may be a continuous phase, whose large holes are other particles.
    is_open = np.bincount(gap, is_cut[part], count + 1) > 0
    is_small = sizes * walls < _PORE * around
    is_round = fit_ellipses(gaps, count, spacing).fits > _ROUND if depth == 1 else np.True_
    is_own = (walls < 3) & np.where(is_open, is_small, sizes < around)
    # Several pores make necks between them, so a pore too may lie between parts.
    is_hole = (is_round & is_small) | (is_own & (is_round | ragged)) | (sizes <= _SPECK)
    is_hole &= is_enclosed
    return gaps.relabelled(is_hole.astype(np.int32)).paint() > 0 if is_hole.any() else None
