"""Images too large to hold: their overview, a sample that stands for the whole, and parts."""

import math
from typing import Any

import numpy as np

from segapp.core.arrays import Array
from segapp.core.image import Image
from segapp.core.progress import checkpoint
from segapp.core.project import Outline
from segapp.core.volume import Placement, Volume
from segapp.engine.area import area_mask

_MOST_PIXELS = 48_000_000  # of up to three channels, that are segmented in one piece
_SAMPLE_GRID = 12
_SAMPLE_PATCHES = 3  # along each side


def is_large(image: Image) -> bool:
    sizes = image.sizes
    return sizes["Z"] * sizes["Y"] * sizes["X"] * max(sizes["C"] / 3, 1) > _MOST_PIXELS


def tile_side(image: Image) -> int:
    """A multiple of 256 at which a tile, with all its planes, takes little memory."""
    weight = max(image.sizes["Z"] * max(image.sizes["C"] / 3, 1) / 4, 1)
    return max(1, int(2048 / math.sqrt(weight)) // 256) * 256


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


def read_sample(image: Image, outlines: tuple[Outline, ...] = ()) -> Volume:
    """The first frame if it fits, or else a mosaic of patches from it, from quiet to busy."""
    height, width = image.sizes["Y"], image.sizes["X"]
    if not is_large(image):
        return image.volume().within(area_mask(outlines, (height, width)))
    side = min(tile_side(image) // 4, height, width)
    corners = [
        (y, x)
        for y in np.unique(np.linspace(0, height - side, _SAMPLE_GRID, dtype=int)).tolist()
        for x in np.unique(np.linspace(0, width - side, _SAMPLE_GRID, dtype=int)).tolist()
    ]
    areas = {c: area_mask(outlines, (side // 8 + 1,) * 2, c, 8) for c in corners}
    corners = [c for c in corners if (area := areas[c]) is None or area.any()] or corners

    def busyness(corner: tuple[int, int]) -> float:
        y, x = (slice(start + side // 4, start + 3 * side // 4 + 1) for start in corner)
        pixels = image.plane(0, image.sizes["Z"] // 2, y, x)[::4, ::4]
        return float(np.nan_to_num(pixels.astype(float)).std((0, 1)).sum())

    corners.sort(key=busyness)
    # Most of a slide may be empty glass, so the ranks are drawn toward the busy end.
    ranks = ((len(corners) - 1) * np.linspace(0, 1, _SAMPLE_PATCHES**2) ** 0.4).round().astype(int)
    grid = np.array(corners)[ranks].reshape(_SAMPLE_PATCHES, _SAMPLE_PATCHES, 2).tolist()
    data = np.block(
        [
            [[image.read(0, y=slice(y, y + side), x=slice(x, x + side))] for y, x in row]
            for row in grid
        ]
    )
    placement = _placement(image, 0, 0)
    sample = Volume(data, image.channel_names, image.is_rgb, image.pixel_size, placement=placement)
    masks: Any = [[area_mask(outlines, (side, side), (y, x)) for y, x in row] for row in grid]
    return sample.within(np.block(masks) if outlines else None)


def read_part(
    image: Image, t: int, rows: range, columns: range, sample: Volume, outlines: tuple[Outline, ...]
) -> Volume:
    data = image.read(t, y=slice(rows.start, rows.stop), x=slice(columns.start, columns.stop))
    area = area_mask(outlines, (len(rows), len(columns)), (rows.start, columns.start))
    place = _placement(image, rows.start, columns.start)
    return Volume(data, image.channel_names, image.is_rgb, image.pixel_size, area, sample, place)


def _placement(image: Image, top: int, left: int) -> Placement:
    return Placement((0, top, left), (image.sizes["Z"], image.sizes["Y"], image.sizes["X"]))
