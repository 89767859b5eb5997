"""Segment a frame tile by tile. Tiles overlap, and all share what was estimated once."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from segapp.analysis.frame import Frame
from segapp.analysis.parallel import Workers
from segapp.analysis.spool import Spool, SpooledLabels
from segapp.analysis.stitching import Seams, cut_seams, stitch
from segapp.core.arrays import Floats, Ints
from segapp.core.boxes import Box, corner_of, padded, shape_of, within
from segapp.core.labels import PackedLabels
from segapp.core.layer import LayerSpec
from segapp.core.progress import checkpoint
from segapp.engine.modes import Estimates, make_pipeline
from segapp.engine.pixels.runs import Census, encode


@dataclass(frozen=True, eq=False)
class Stitched:
    """The labels of all tiles, in one numbering."""

    labels: SpooledLabels
    census: Census
    doubts: Floats
    used: dict[str, Any]


@dataclass(frozen=True, eq=False)
class _Found:
    """What a tile's own labels are. They count from 1, and some lie only in its margin."""

    labels: PackedLabels | None
    census: Census
    seams: Seams | None
    doubts: Floats
    used: dict[str, Any]


def segment_in_tiles(
    frame: Frame, spec: LayerSpec, estimates: Estimates, workers: Workers
) -> Stitched:
    spool, tiles, found, stored = Spool(), frame.tiles, {}, {}
    task = partial(_segment_tile, frame, spec, estimates)
    for index, part in workers.as_completed(task, tiles):
        assert part.labels
        stored[corner_of(tiles[index])] = spool.put_labels(part.labels)
        found[index] = replace(part, labels=None)
        checkpoint(f"Segmenting {frame.image.name}", len(found) / len(tiles))
    parts = [found[index] for index in range(len(tiles))]

    ids: list[Ints] = [np.arange(len(part.census.sizes)) for part in parts]
    if spec.traits.has_background:  # regions and classes have their ids from the estimates
        seams = [part.seams for part in parts if part.seams]
        ids = stitch(tiles, seams, [part.census.sizes for part in parts])
    labels = SpooledLabels(
        frame.shape, frame.side, stored, dict(zip(map(corner_of, tiles), ids, strict=True))
    )
    used = next(part.used for part in parts if part.used)
    return Stitched(labels, *_merged(parts, np.concatenate(ids)), used)


def _segment_tile(frame: Frame, spec: LayerSpec, estimates: Estimates, tile: Box) -> _Found:
    box = padded(tile, estimates.margin, frame.shape)
    doubts: Floats
    if (area := frame.area_in(box)) is not None and not area.any():
        labels, doubts, used = np.zeros(shape_of(box), np.int32), np.zeros(0), {}
    else:
        pipeline = make_pipeline(frame.read(box), spec.settings, spec.model, estimates=estimates)
        labels, doubts, used = pipeline.labels, pipeline.doubts(), pipeline.used
    core, count = within(tile, box), int(labels.max())
    runs = encode(labels[core])
    census = Census(runs.sizes(count).astype(np.int64), runs.bounds(count) + corner_of(tile))
    seams = cut_seams(labels, core) if spec.traits.has_background else None
    doubts = np.append(0, doubts) if spec.traits.has_background else np.full(count + 1, np.nan)
    return _Found(PackedLabels.of(labels[core]), census, seams, doubts, used)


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
