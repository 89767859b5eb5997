"""The forms of a layer's labels, each thing worked out when first asked for."""

from dataclasses import dataclass

import numpy as np

from segapp.analysis.blocks import Block, Blocks
from segapp.analysis.stitching import Seams, cut_seams, group_across_seams
from segapp.core.arrays import Floats, Ints, Labels, Table
from segapp.core.lazy import lazy
from segapp.engine.measure.hulls import Hulls, find_corners, measure_hulls
from segapp.engine.measure.surface import find_surfaces
from segapp.engine.measure.tables import Units, ellipse_of
from segapp.engine.measure.tallies import Shapes, merge_shapes, tally_shapes


@dataclass(frozen=True, eq=False)
class _Pieces:
    """The connected patches of the classes in a block."""

    owners: Ints
    seams: Seams | None


class Geometry:
    def __init__(self, blocks: Blocks, units: Units) -> None:
        self._blocks, self._units = blocks, units

    @lazy
    def shapes(self) -> Shapes:
        def tally(b: Block) -> Shapes:
            labels, strides = b.read_labels(), self._units.strides
            return tally_shapes(b.runs, b.around, labels, b.core, b.corner, b.ids, strides)

        return self._blocks.merged(tally, merge_shapes, with_margin=True)

    @lazy
    def ellipses(self) -> Table:
        return ellipse_of(self.shapes, self._units)

    @lazy
    def hulls(self) -> Hulls:
        corners = list(self._blocks.each(lambda b: find_corners(b.members, b.ids[1:], b.corner)))
        return measure_hulls(corners, self._blocks.count, self._units.strides, self._units.ndim)

    def surfaces(self) -> Floats:
        return self._blocks.merged(
            lambda b: find_surfaces(b.members, b.read_labels(), b.core, self._units.strides),
            lambda parts, rows, count: np.bincount(rows, np.concatenate(parts), count) * 1.0,
            with_margin=True,
        )

    def pieces(self) -> Ints:
        """How many connected patches each label has."""
        segmentation = self._blocks.segmentation
        parts = list(self._blocks.each(lambda block: _pieces(block, segmentation.is_tiled)))

        def of_one_class(first: int, second: int, ours: Labels, theirs: Labels) -> Ints:
            is_one = parts[first].owners[ours] == parts[second].owners[theirs]
            return np.unique(np.column_stack([ours[is_one], theirs[is_one]]), axis=0)

        seams, sizes = [part.seams for part in parts if part.seams], [len(p.owners) for p in parts]
        groups = np.concatenate(group_across_seams(segmentation.blocks, seams, sizes, of_one_class))
        owners = np.zeros(groups.max() + 1, int)
        owners[groups] = np.concatenate([part.owners for part in parts])
        return np.bincount(owners, minlength=self._blocks.count + 1)[1:]


def _pieces(block: Block, has_neighbours: bool) -> _Pieces:
    pieces, count = block.runs.pieces()
    owners = np.zeros(count + 1, np.int32)
    owners[pieces.labels] = block.ids[block.runs.labels]
    if not has_neighbours:
        return _Pieces(owners, None)
    return _Pieces(owners, cut_seams(pieces.paint(), block.core, inward=1, outward=0))
