"""Segment a frame tile by tile. Tiles overlap, and all share what was estimated once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from segapp.analysis.frame import Frame
from segapp.analysis.parallel import Workers
from segapp.analysis.spool import Spool, SpooledLabels
from segapp.analysis.stitching import SEAM, Seams, cut_seams, stitch
from segapp.core.arrays import Floats, Ints, Labels
from segapp.core.boxes import Box, corner_of, padded, shape_of, within
from segapp.core.labels import PackedLabels
from segapp.core.progress import checkpoint
from segapp.core.settings import Traits
from segapp.engine.pixels.runs import Census, encode


class TileLabels(NamedTuple):
    labels: Labels
    doubts: Floats | None
    """For each label from 1."""
    used: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Stitched:
    """The labels of all tiles, in one numbering."""

    labels: SpooledLabels
    census: Census
    doubts: Floats
    used: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class _Found:
    """What a tile's own labels are. They count from 1, and some lie only in its margin."""

    labels: PackedLabels | None
    census: Census
    seams: Seams | None
    doubts: Floats
    used: Mapping[str, Any]
    ids: Ints
    """What they stand for, unless that is for the seams to say."""


def segment_in_tiles(
    frame: Frame, traits: Traits, margin: int, label: Callable[[Box], TileLabels], workers: Workers
) -> Stitched:
    """`label` is given each tile with its margin."""
    spool, tiles, found, stored = Spool(), frame.tiles, {}, {}
    task = partial(_segment_tile, frame, traits, margin, label)
    for index, part in workers.as_completed(task, tiles):
        assert part.labels
        stored[corner_of(tiles[index])] = spool.put_labels(part.labels)
        found[index] = replace(part, labels=None)
        checkpoint(f"Segmenting {frame.image.name}", len(found) / len(tiles))
    parts = [found[index] for index in range(len(tiles))]

    ids = [part.ids for part in parts]
    if seams := [part.seams for part in parts if part.seams]:
        ids = stitch(tiles, seams, [part.census.sizes for part in parts])
    labels = SpooledLabels(
        frame.shape, frame.side, stored, dict(zip(map(corner_of, tiles), ids, strict=True))
    )
    used = next((part.used for part in parts if part.used), {})
    return Stitched(labels, *_merged(parts, np.concatenate(ids)), used)


def _segment_tile(
    frame: Frame, traits: Traits, margin: int, label: Callable[[Box], TileLabels], tile: Box
) -> _Found:
    # Regions and classes have their ids from the estimates, and cells from their nuclei.
    has_own_ids = traits.has_background and not traits.shares_ids
    box = padded(tile, max(margin, SEAM), frame.shape)
    if (area := frame.area_in(box)) is not None and not area.any():
        labels, doubts, used = TileLabels(np.zeros(shape_of(box), np.int32), None, {})
    else:
        labels, doubts, used = label(box)
    core = within(tile, box)
    runs, inside = encode(labels[core]), labels[core]
    if traits.shares_ids:  # a tile has few of the frame's
        ids, runs = runs.compacted()
        inside = runs.paint()
    else:
        ids = np.arange(labels.max() + 1)
    count = len(ids) - 1
    census = Census(runs.sizes(count).astype(np.int64), runs.bounds(count) + corner_of(tile))
    seams = cut_seams(labels, core) if has_own_ids else None
    doubts = np.append(0, np.full(count, np.nan) if doubts is None else doubts)
    return _Found(PackedLabels.of(inside), census, seams, doubts, used, ids)


def _merged(parts: list[_Found], ids: Ints) -> tuple[Census, Floats]:
    sizes = np.concatenate([part.census.sizes for part in parts])
    boxes = np.concatenate([part.census.bounds for part in parts])[sizes > 0]
    doubts = np.concatenate([part.doubts for part in parts])
    totals = np.bincount(ids, sizes).astype(np.int64)
    bounds = np.zeros((len(totals), 2, 3), np.int32)
    bounds[:, 0] = np.iinfo(np.int32).max
    np.minimum.at(bounds[:, 0], ids[sizes > 0], boxes[:, 0])
    np.maximum.at(bounds[:, 1], ids[sizes > 0], boxes[:, 1])
    return Census(totals, bounds), (np.bincount(ids, sizes * doubts) / np.maximum(totals, 1))[1:]
