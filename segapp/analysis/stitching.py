"""Tell which labels of neighbouring tiles are one, without holding the tiles."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from segapp.core.arrays import Ints, Labels
from segapp.core.boxes import Box, neighbouring_tiles
from segapp.core.labels import PackedLabels
from segapp.engine.measure.scores import overlaps

SEAM = 8  # pixels on either side of a tile's border in which its labels meet its neighbour's

Seams = dict[int, tuple[PackedLabels, PackedLabels]]
"""Along each of the axes Y and X, the strips at a tile's start and at its end."""


def cut_seams(labels: Labels, core: Box, inward: int = SEAM, outward: int = SEAM) -> Seams:
    """`labels` are those of a tile, which is their `core`, and of any margin around it."""

    def strip(axis: int, start: int, stop: int) -> PackedLabels:
        box = *core[:axis], slice(max(start, 0), stop), *core[axis + 1 :]
        return PackedLabels.of(labels[box])

    return {
        axis: (
            strip(axis, core[axis].start - outward, core[axis].start + inward),
            strip(axis, core[axis].stop - inward, core[axis].stop + outward),
        )
        for axis in (1, 2)
    }


def stitch(tiles: Sequence[Box], seams: Sequence[Seams], sizes: Sequence[Ints]) -> list[Ints]:
    """For each tile, the frame's id of each of its labels. `sizes` are those within the tile."""

    def coinciding(first: int, second: int, ours: Labels, theirs: Labels) -> Ints:
        table = overlaps(ours, theirs)
        smaller = np.minimum(table.first_sizes[table.firsts], table.second_sizes[table.seconds])
        is_one = table.of_objects & (table.counts > smaller / 2) & (table.ious > 0.25)
        return np.column_stack([table.firsts, table.seconds])[is_one]

    groups = group_across_seams(tiles, seams, [len(part) for part in sizes], coinciding)
    inside = np.concatenate([np.append(0, part[1:]) for part in sizes])
    is_present = np.bincount(np.concatenate(groups), inside) > 0  # not if only in a margin
    ids = (np.cumsum(is_present) * is_present).astype(np.int32)
    return [ids[part] for part in groups]


def group_across_seams(
    tiles: Sequence[Box],
    seams: Sequence[Seams],
    counts: Sequence[int],
    match: Callable[[int, int, Labels, Labels], Ints],
) -> list[Ints]:
    """For each tile, the group of each of its `counts` labels.

    `match` gets two tiles' indices and their facing strips, and gives pairs of labels that are one.
    """
    offsets = np.cumsum([0, *counts])
    pairs = [np.empty((0, 2), int)]
    for first, second, axis in neighbouring_tiles(tiles):
        strips = seams[first][axis][1].unpack(), seams[second][axis][0].unpack()
        pairs.append(match(first, second, *strips) + offsets[[first, second]])
    ends = np.concatenate(pairs).T
    links = sparse.coo_array((np.ones(ends.shape[1]), ends), shape=(offsets[-1],) * 2)
    return np.split(csgraph.connected_components(links, directed=False)[1], offsets[1:-1])
