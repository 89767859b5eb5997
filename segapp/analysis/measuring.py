"""A frame's table, merged from its blocks. A frame in one piece is one block."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from segapp.analysis.stitching import Seams, cut_seams, group_across_seams
from segapp.core.arrays import Ints, Labels, Table
from segapp.core.boxes import Box, corner_of, padded, whole_box, within
from segapp.core.layer import class_name
from segapp.engine.measure.perimeter import REACH
from segapp.engine.measure.tables import intensity_columns, shape_columns
from segapp.engine.measure.tallies import (
    Intensities,
    Shapes,
    merge_intensities,
    merge_shapes,
    tally_intensities,
    tally_shapes,
)
from segapp.engine.pixels.runs import Runs, encode

if TYPE_CHECKING:
    from segapp.analysis.result import Result


@dataclass(frozen=True, eq=False)
class _Pieces:
    """The connected patches of the classes in a block."""

    owners: Ints
    seams: Seams | None


@dataclass(frozen=True, eq=False)
class _Tally:
    ids: Ints
    """Of the rows."""
    intensities: Intensities
    shapes: Shapes | None
    pieces: _Pieces | None


@dataclass(frozen=True, eq=False)
class Measured:
    table: Table
    shapes: Shapes | None


def measure(result: "Result") -> Measured:
    segmentation, count = result.segmentation, result.row_count
    image, blocks = result.image, segmentation.blocks
    tallies = segmentation.workers.here.map(_tallier(result), blocks, f"Measuring {image.name}")
    intensities, shapes = tallies[0].intensities, tallies[0].shapes
    if len(tallies) > 1:
        rows = np.concatenate([tally.ids for tally in tallies]) - 1
        intensities = merge_intensities([tally.intensities for tally in tallies], rows, count)
        shapes = shapes and merge_shapes([t.shapes for t in tallies if t.shapes], rows, count)

    table: Table = {"label": np.arange(1, count + 1)}
    if shapes:
        table |= shape_columns(shapes, result.units)
    else:
        names = segmentation.spec.class_names
        table["class"] = np.array([class_name(names, c) for c in range(1, count + 1)], object)
        table["pieces"] = _count_pieces(blocks, [t.pieces for t in tallies if t.pieces], count)
        sizes = np.pad(result.sizes, (0, count - len(result.sizes)))
        table |= result.units.fractions(sizes, result.analysed_pixels)
    table |= intensity_columns(intensities, image.channel_names)
    if segmentation.spec.traits.has_background:
        table["doubt"] = result.doubts
    if shapes:
        table["edited"] = result.edited
    return Measured(table, shapes)


def _tallier(result: "Result") -> Callable[[Box], _Tally]:
    segmentation, units = result.segmentation, result.units

    def tally(block: Box) -> _Tally:
        if segmentation.is_tiled:
            reach = padded(block, REACH, segmentation.frame.shape)
            ids, around = encode(result.source[reach]).compacted()
            labels, core = around.paint(), within(block, reach)
            runs, data = encode(labels[core]), segmentation.frame.read(block).data
        else:
            ids, labels = np.arange(result.row_count + 1), result.stack
            runs = around = result.runs
            core, data = whole_box(labels.shape), segmentation.volume_in(block).data
        intensities = tally_intensities(runs, data, len(ids) - 1)
        if not segmentation.spec.traits.are_instances:
            return _Tally(ids[1:], intensities, None, _pieces(runs, ids, segmentation.is_tiled))
        shapes = tally_shapes(runs, around, labels, core, corner_of(block), ids, units.strides)
        return _Tally(ids[1:], intensities, shapes, None)

    return tally


def _pieces(runs: Runs, ids: Ints, has_neighbours: bool) -> _Pieces:
    pieces, count = runs.pieces()
    owners = np.zeros(count + 1, np.int32)
    owners[pieces.labels] = ids[runs.labels]
    if not has_neighbours:
        return _Pieces(owners, None)
    return _Pieces(owners, cut_seams(pieces.paint(), whole_box(runs.shape), inward=1, outward=0))


def _count_pieces(blocks: list[Box], parts: list[_Pieces], count: int) -> Ints:
    def of_one_class(first: int, second: int, ours: Labels, theirs: Labels) -> Ints:
        is_one = parts[first].owners[ours] == parts[second].owners[theirs]
        return np.unique(np.column_stack([ours[is_one], theirs[is_one]]), axis=0)

    seams, sizes = [part.seams for part in parts if part.seams], [len(p.owners) for p in parts]
    groups = np.concatenate(group_across_seams(blocks, seams, sizes, of_one_class))
    owners = np.zeros(groups.max() + 1, int)
    owners[groups] = np.concatenate([part.owners for part in parts])
    return np.bincount(owners, minlength=count + 1)[1:]
