"""Join the labels of tiles into one numbering, without holding their pixels."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from segapp.batch.tiles import Found, Tile, Tiling
from segapp.core.arrays import Ints
from segapp.engine.scores import overlaps


@dataclass(frozen=True, eq=False)
class Stitched:
    ids: list[Ints]
    """For each tile, the final id of each of its labels."""
    bounds: Ints
    """(y, x) at which each final id starts and stops."""


def stitch(tiling: Tiling, tiles: list[Tile], found: list[Found]) -> Stitched:
    """Labels of neighbouring tiles are one where they mostly coincide across the seam."""
    offsets = np.cumsum([0] + [len(part.sizes) for part in found])
    sizes = np.concatenate([part.sizes for part in found])
    if tiling.project.settings.mode == "classes":
        ids = np.concatenate([np.arange(len(part.sizes)) for part in found])
    else:
        pairs = _matches(tiling, tiles, offsets)
        links = sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(len(sizes),) * 2)
        groups = csgraph.connected_components(links, directed=False)[1]
        sizes[offsets[:-1]] = 0
        is_present = np.bincount(groups, sizes) > 0  # not those seen only in a margin
        ids = (np.cumsum(is_present) * is_present)[groups]
    bounds = np.zeros((ids.max() + 1, 2, 2), np.int64)
    bounds[:, 0] = np.iinfo(np.int64).max
    boxes = np.concatenate([part.bounds for part in found])[sizes > 0]
    np.minimum.at(bounds[:, 0], ids[sizes > 0], boxes[:, 0])
    np.maximum.at(bounds[:, 1], ids[sizes > 0], boxes[:, 1])
    return Stitched(np.split(ids.astype(np.uint32), offsets[1:-1]), bounds)


def _matches(tiling: Tiling, tiles: list[Tile], offsets: Ints) -> Ints:
    def seam(index: int, side: str) -> Ints:
        with np.load(tiles[index].scratch(tiling, ".npz")) as stored:
            return np.asarray(stored[side])

    places = {(tile.t, tile.rows.start, tile.columns.start): i for i, tile in enumerate(tiles)}
    pairs = [np.empty((0, 2), int)]
    for i, tile in enumerate(tiles):
        for ours, theirs, place in [
            ("bottom", "top", (tile.t, tile.rows.stop, tile.columns.start)),
            ("right", "left", (tile.t, tile.rows.start, tile.columns.stop)),
        ]:
            if (j := places.get(place)) is not None:
                table = overlaps(seam(i, ours), seam(j, theirs))
                smaller = np.minimum(
                    table.first_sizes[table.firsts], table.second_sizes[table.seconds]
                )
                is_one = table.of_objects & (table.counts > smaller / 2) & (table.ious > 0.25)
                pairs.append(
                    np.column_stack([table.firsts + offsets[i], table.seconds + offsets[j]])[is_one]
                )
    return np.concatenate(pairs)
