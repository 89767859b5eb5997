"""Small stand-ins for a frame that is too large to hold: an overview, and a mosaic of patches."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from segapp.analysis.frame import Frame, is_large, tile_side
from segapp.core.arrays import Array
from segapp.core.boxes import Box, box_at
from segapp.core.image import Image
from segapp.core.progress import checkpoint
from segapp.core.volume import Placement, Volume
from segapp.engine.pixels.area import area_mask

_SAMPLE_GRID = 12
_SAMPLE_PATCHES = 3  # along each side
_OVERVIEW_PIXELS = 4_000_000


def read_reduced(image: Image, t: int, z: int, rows: range, columns: range, side: int) -> Array:
    """A region at about `side` pixels across or a few times that, from the nearest level."""
    shapes, wanted = image.level_shapes, max(len(rows), len(columns)) / side
    level = max(
        i for i, (_, width) in enumerate(shapes) if i == 0 or shapes[0][1] / width <= 2 * wanted
    )
    top, bottom = (round(y * shapes[level][0] / shapes[0][0]) for y in (rows.start, rows.stop))
    left, right = (
        round(x * shapes[level][1] / shapes[0][1]) for x in (columns.start, columns.stop)
    )
    bottom, right = max(bottom, top + 1), max(right, left + 1)
    step = max(1, max(bottom - top, right - left) // side)
    band = max(1, 1024 // step) * step
    bands = []
    for y in range(top, bottom, band):
        checkpoint()
        ys, xs = slice(y, min(y + band, bottom), step), slice(left, right, step)
        bands.append(image.plane(t, z, ys, xs, level).copy())  # a view would keep the whole band
    return np.concatenate(bands)


def read_overview(frame: Frame) -> Volume:
    """The frame if it fits, or else all of it with fewer rows and columns."""
    image, (depth, height, width) = frame.image, frame.shape
    if not is_large(image):
        return frame.read(frame.box)
    side = round(max(height, width) * math.sqrt(_OVERVIEW_PIXELS / math.prod(frame.shape)))
    whole = range(height), range(width)
    data = np.array([read_reduced(image, frame.t, z, *whole, max(side, 64)) for z in range(depth)])
    down, across = height / data.shape[1], width / data.shape[2]
    z, y, x = image.spacing
    overview = Volume(data, image.channel_names, image.is_rgb, (z, y * down, x * across))
    if isinstance(frame.area, np.ndarray):
        rows, columns = np.ogrid[: data.shape[1], : data.shape[2]]
        return overview.within(
            frame.area[(rows * down).astype(int), (columns * across).astype(int)]
        )
    return overview.within(area_mask(frame.area, data.shape[1:3], step=(down, across)))


def read_sample(frame: Frame) -> Volume:
    """The frame if it fits, or else a mosaic of patches from it, from quiet to busy."""
    image, (depth, height, width) = frame.image, frame.shape
    if not is_large(image):
        return frame.read(frame.box)
    side = min(tile_side(image) // 4, height, width)
    boxes = [
        box_at((0, y, x), (depth, side, side))
        for y in np.unique(np.linspace(0, height - side, _SAMPLE_GRID, dtype=int)).tolist()
        for x in np.unique(np.linspace(0, width - side, _SAMPLE_GRID, dtype=int)).tolist()
    ]
    boxes = _analysed(frame, boxes) or _analysed(frame, replace(frame, tile=max(side, 128)).tiles)
    boxes = [_patch_at(box, side, frame) for box in boxes]

    def busyness(box: Box) -> float:
        y, x = (slice(part.start + side // 4, part.start + 3 * side // 4 + 1) for part in box[1:])
        pixels = image.plane(frame.t, depth // 2, y, x)[::4, ::4]
        return float(np.nan_to_num(pixels.astype(float)).std((0, 1)).sum())

    boxes.sort(key=busyness)
    # Most of a slide may be empty glass, so the ranks are drawn toward the busy end.
    ranks = (len(boxes) - 1) * np.linspace(0, 1, _SAMPLE_PATCHES**2) ** 0.4
    grid = ranks.round().astype(int).reshape(_SAMPLE_PATCHES, _SAMPLE_PATCHES).tolist()
    patches = [[frame.read(boxes[rank]) for rank in row] for row in grid]
    data = np.block([[[patch.data] for patch in row] for row in patches])
    areas: Any = [[patch.area for patch in row] for row in patches]
    sample = replace(image.as_volume(data), placement=Placement((0, 0, 0), frame.shape))
    return sample.within(None if areas[0][0] is None else np.block(areas))


def _analysed(frame: Frame, boxes: list[Box]) -> list[Box]:
    return [box for box in boxes if (area := frame.area_in(box)) is None or area.any()]


def _patch_at(box: Box, side: int, frame: Frame) -> Box:
    """A square that begins where a box does, or as near as the image allows."""
    top, left = (min(box[axis].start, frame.shape[axis] - side) for axis in (1, 2))
    return box_at((0, top, left), (frame.shape[0], side, side))
