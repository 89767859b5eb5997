"""Segment a large image tile by tile, and write its mask without ever holding it."""

import itertools
import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import zarr

from segapp.batch import tiles as tasks
from segapp.batch.frames import Measured, frame_columns
from segapp.batch.slides import tile_side
from segapp.batch.stitching import Stitched, stitch
from segapp.batch.tiles import Tile, Tiling
from segapp.batch.workers import Workers
from segapp.core.arrays import Ints
from segapp.core.errors import FileError, ImageError
from segapp.core.image import Image
from segapp.core.progress import checkpoint
from segapp.core.project import Entry, Project, class_name
from segapp.engine.measure import Table, Units
from segapp.engine.objects.pipeline import ObjectPipeline
from segapp.io.atomic import writing
from segapp.io.masks import check_target
from segapp.io.methods import method_record
from segapp.io.writers import geojson, ome_zarr, tiff

T = TypeVar("T")
R = TypeVar("R")
_SUFFIXES = ".tif", ".tiff", ".zarr", ".geojson"


def segment_tiled(
    project: Project,
    entry: Entry,
    image: Image,
    path: Path,
    workers: Workers,
    side: int | None = None,
) -> Measured:
    """Write the mask to `path`, and return the measurements."""
    suffix = check_target(path)
    if suffix not in _SUFFIXES:
        raise FileError(
            f"Cannot write {path}: {image.name} is done in tiles, which go to "
            f"{', '.join(_SUFFIXES)}."
        )
    if entry.edits:
        raise ImageError(
            f"{image.name} has corrections, which tiles would lose. Run it in one piece."
        )
    side = side or tile_side(image)
    shape = tuple(image.sizes[axis] for axis in "TZYX")
    tiles = [
        Tile(t, range(y, min(y + side, shape[2])), range(x, min(x + side, shape[3])))
        for t, y, x in itertools.product(
            range(shape[0]), range(0, shape[2], side), range(0, shape[3], side)
        )
    ]

    def run(activity: str, task: Callable[[Tiling, T], R], items: Sequence[T]) -> list[R]:
        results: dict[int, R] = {}

        def receive(index: int, result: R) -> None:
            results[index] = result
            checkpoint(f"{activity} {image.name}", len(results) / len(items))

        workers.each(partial(task, tiling), items, receive)
        return [results[index] for index in range(len(items))]

    with (
        writing(path, [image.path]) as draft,
        tempfile.TemporaryDirectory(prefix=".segapp-", dir=path.parent) as folder,
    ):
        try:
            tiling = Tiling(project, entry, side, 0, Path(folder).absolute())
            first = tiling.pipeline(0, range(min(64, shape[2])), range(min(64, shape[3])))
            margin = round(2.5 * first.diameter) if isinstance(first, ObjectPipeline) else 64
            tiling = Tiling(project, entry, side, max(margin, 32), tiling.folder)
            found = run("Segmenting", tasks.segment_tile, tiles)
            stitched = stitch(tiling, tiles, found)
            chunks = 1, 1, *[math.gcd(side, 512) if side % 128 == 0 else side] * 2
            zarr.create_array(
                tiling.folder / "mask.zarr", shape=shape, chunks=chunks, dtype=np.uint32
            )
            run("Stitching", tasks.write_tile, list(zip(tiles, stitched.ids, strict=True)))
            windows = _windows(tiling, tiles, stitched, shape, with_outlines=suffix == ".geojson")
            tables = run("Measuring", tasks.measure_window, windows)
            _write(draft, tiling, image, tiles, len(stitched.bounds) - 1)
        finally:
            tasks.release()

    units, measured = Units(first.volume), Measured([], [], None)
    for t in range(shape[0]):
        ours = [i for i, tile in enumerate(tiles) if tile.t == t]
        table = {name: np.concatenate([tables[i][name] for i in ours]) for name in tables[0]}
        analysed = units.pixel * sum(found[i].analysed for i in ours)
        if project.settings.mode != "objects":
            table = _added_up(table, project, units, analysed)
        sizes = table[units.size_column]
        order = np.argsort(table["label"])
        place = frame_columns(image, t)
        measured.add(
            place,
            {name: column[order] for name, column in table.items()},
            units.summary(len(sizes), sizes.sum(), analysed),
        )
    return measured


def _windows(
    tiling: Tiling,
    tiles: list[Tile],
    stitched: Stitched,
    shape: tuple[int, ...],
    with_outlines: bool,
) -> list[tuple[Tile, Tile, Ints, bool]]:
    """Each object is measured by the first tile that has part of it, in a window that holds it."""
    jobs, is_taken = [], np.arange(len(stitched.bounds)) == 0
    for tile, ids in zip(tiles, stitched.ids, strict=True):
        window = tile
        if tiling.project.settings.mode == "objects":
            ids = np.unique(ids[~is_taken[ids]])
            is_taken[ids] = True
            bounds = stitched.bounds[ids] if len(ids) else np.zeros((1, 2, 2), int)
            start = np.maximum(bounds[:, 0].min(0) - 1, 0)
            stop = np.minimum(bounds[:, 1].max(0) + 1, shape[2:])
            if (stop - start).prod() > max(16 * tiling.side**2, 4096**2):
                raise ImageError(
                    "An object is many tiles wide. Set the diameter, or choose a coarser level."
                )
            window = Tile(tile.t, range(start[0], stop[0]), range(start[1], stop[1]))
        jobs.append((tile, window, ids[ids > 0], with_outlines))
    return jobs


def _added_up(parts: Table, project: Project, units: Units, analysed: float) -> Table:
    """One row per class or region, from its rows in each tile."""
    labels, rows = np.unique(parts.pop("label"), return_inverse=True)
    pixels = parts.pop("pixels")
    sizes = np.bincount(rows, pixels)
    table: Table = {"label": labels}
    if project.settings.mode == "classes":
        table["class"] = np.array(
            [class_name(project.class_names, label) for label in labels], object
        )
    table |= units.fractions(sizes * units.pixel, analysed)
    for name, values in parts.items():
        if name.endswith(("_min", "_max")):
            table[name] = np.full(len(labels), np.nan)
            (np.fmin if name.endswith("_min") else np.fmax).at(table[name], rows, values)
        else:
            is_mean = name.endswith("_mean")
            table[name] = (
                np.bincount(rows, values * pixels) / sizes if is_mean else np.bincount(rows, values)
            )
    return table


def _write(path: Path, tiling: Tiling, image: Image, tiles: list[Tile], largest: int) -> None:
    mask = tasks.whole_mask(tiling)
    record = method_record(tiling.project.settings, tiling.project.model)
    times, depth, height, width = mask.shape
    axes = "".join(axis for axis, size in zip("TZ", mask.shape, strict=False) if size > 1) + "YX"
    shape = tuple(mask.shape["TZYX".index(axis)] for axis in axes)

    def bands(rows: int) -> Iterator[tuple[tuple[int, ...], int, Any]]:
        for t, z, y in itertools.product(range(times), range(depth), range(0, height, rows)):
            checkpoint(f"Writing the mask of {image.name}", y / height)
            yield (
                tuple(i for i, size in ((t, times), (z, depth)) if size > 1),
                y,
                mask[t, z, y : y + rows],
            )

    if path.suffix.lower() == ".geojson":
        geojson.write_features(
            path,
            (line for tile in tiles for line in _lines(tile.scratch(tiling, ".lines"))),
            record,
        )
    elif path.suffix.lower() == ".zarr":
        levels = ome_zarr.create(path, shape, mask.dtype, axes, image.pixel_size, record)
        for place, y, band in bands(max(1024, 2 ** len(levels))):
            for number, level in enumerate(levels):
                part = band[:: 2**number, :: 2**number]
                level[(*place, slice(y >> number, (y >> number) + len(part)))] = part
    else:
        dtype = np.dtype(np.uint16 if largest < 2**16 else np.uint32)
        parts = (
            band[:, x : x + tiff.TILE].astype(dtype)
            for _, _, band in bands(tiff.TILE)
            for x in range(0, width, tiff.TILE)
        )
        tiff.write_tiff(path, parts, shape, dtype, largest, axes, image.pixel_size, record)


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8") as file:
        yield from file
