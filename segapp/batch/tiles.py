"""The tasks that segment and measure one tile of a large image."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import zarr

from segapp.batch.slides import read_part, read_sample
from segapp.core.arrays import Ints, frozen
from segapp.core.image import Image
from segapp.core.project import Entry, Project
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.measure import Table, measure_intensities, measure_shapes
from segapp.engine.modes import make_pipeline
from segapp.engine.pipeline import Pipeline
from segapp.engine.runs import encode
from segapp.io.opening import open_source
from segapp.io.writers import geojson

SEAM = 8
"""Pixels on either side of a tile's border in which its labels are matched with its neighbour's."""


@dataclass(frozen=True)
class Tiling:
    """One run over one image. Plain values, so that it can travel to another machine."""

    project: Project
    entry: Entry
    side: int
    margin: int
    folder: Path
    """Scratch space that all workers share."""

    def pipeline(self, t: int, rows: range, columns: range) -> Pipeline:
        image, sample, shared = _opened(self)
        volume = read_part(image, t, rows, columns, sample, self.entry.area)
        return make_pipeline(volume, self.project.settings, self.project.model, shared.fork())

    def __hash__(self) -> int:
        return hash(self.folder)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tiling) and self.folder == other.folder


@lru_cache(maxsize=1)
def _opened(tiling: Tiling) -> tuple[Image, Volume, StageCache]:
    """Each worker opens the image and studies its sample once, by segmenting a corner of it."""
    image, cache = open_source(tiling.entry.source), StageCache()
    sample = read_sample(image, tiling.entry.area)
    corner = read_part(
        image, 0, range(min(64, image.sizes["Y"])), range(min(64, image.sizes["X"])), sample, ()
    )
    make_pipeline(corner, tiling.project.settings, tiling.project.model, cache).runs  # noqa: B018
    return image, sample, cache


def release() -> None:
    _opened.cache_clear()


@dataclass(frozen=True)
class Tile:
    t: int
    rows: range
    columns: range

    @property
    def box(self) -> tuple[Any, ...]:
        return (
            self.t,
            slice(None),
            slice(self.rows.start, self.rows.stop),
            slice(self.columns.start, self.columns.stop),
        )

    def scratch(self, tiling: Tiling, suffix: str) -> Path:
        return tiling.folder / f"{self.t}-{self.rows.start}-{self.columns.start}{suffix}"


@dataclass(frozen=True, eq=False)
class Found:
    """What stitching needs to know of a tile. Its labels are on disk."""

    sizes: Ints
    """Pixels of each label within the tile."""
    bounds: Ints
    """(y, x) at which each label starts and stops, in the whole image."""
    analysed: int


def segment_tile(tiling: Tiling, tile: Tile) -> Found:
    image = _opened(tiling)[0]
    rows, columns = (
        range(max(0, part.start - tiling.margin), min(image.sizes[axis], part.stop + tiling.margin))
        for part, axis in ((tile.rows, "Y"), (tile.columns, "X"))
    )
    pipeline = tiling.pipeline(tile.t, rows, columns)
    area = pipeline.volume.area
    is_empty = area is not None and not area.any()
    labels = np.zeros(pipeline.volume.shape, np.int32) if is_empty else pipeline.labels
    top, left = tile.rows.start - rows.start, tile.columns.start - columns.start
    ys, xs = slice(top, top + len(tile.rows)), slice(left, left + len(tile.columns))
    seams: dict[str, Any] = {
        "top": labels[:, max(ys.start - SEAM, 0) : ys.start + SEAM, xs],
        "bottom": labels[:, max(ys.stop - SEAM, 0) : ys.stop + SEAM, xs],
        "left": labels[:, ys, max(xs.start - SEAM, 0) : xs.start + SEAM],
        "right": labels[:, ys, max(xs.stop - SEAM, 0) : xs.stop + SEAM],
    }
    runs, count = encode(labels[:, ys, xs]), int(labels.max())
    np.savez(
        tile.scratch(tiling, ".npz"),
        labels=runs.labels,
        lengths=np.diff(runs.spans[:, 1:])[:, 0],
        **seams,
    )
    bounds = runs.bounds(count)[:, :, 1:] + (tile.rows.start, tile.columns.start)
    analysed = int(np.prod(runs.shape)) if area is None else len(labels) * int(area[ys, xs].sum())
    return Found(runs.sizes(count).astype(np.int64), bounds, analysed)


def write_tile(tiling: Tiling, job: tuple[Tile, Ints]) -> None:
    """Give a tile's labels their final ids, in the scratch array of the whole mask."""
    tile, ids = job
    with np.load(tile.scratch(tiling, ".npz")) as stored:
        labels = ids[stored["labels"]].repeat(stored["lengths"])
    whole_mask(tiling, "r+")[tile.box] = labels.reshape(-1, len(tile.rows), len(tile.columns))


def whole_mask(tiling: Tiling, mode: Any = "r") -> Any:
    return zarr.open_array(tiling.folder / "mask.zarr", mode=mode)


def measure_window(tiling: Tiling, job: tuple[Tile, Tile, Ints, bool]) -> Table:
    """Measure the labels `ids` that a tile is to report, within a window that holds them.

    Classes and regions span many tiles, so for them only what adds up is measured.
    """
    tile, window, ids, with_outlines = job
    image, sample, _ = _opened(tiling)
    volume = read_part(image, window.t, window.rows, window.columns, sample, ())
    runs = encode(whole_mask(tiling)[window.box].astype(np.int32))
    present = np.union1d(0, runs.labels)
    local = replace(runs, labels=frozen(present.searchsorted(runs.labels).astype(np.int32)))
    count, corner = len(present) - 1, (window.rows.start, window.columns.start)
    table: Table = {"label": present[1:], "pixels": local.sizes(count)[1:]}
    if tiling.project.settings.mode == "objects":
        table = {"label": present[1:], **measure_shapes(local, local.paint(), volume, corner)}
    table |= measure_intensities(local, volume, count)
    is_ours = np.isin(present, ids)
    table = {name: column[is_ours[1:]] for name, column in table.items()}
    if with_outlines:
        project = tiling.project
        names = project.class_names if project.settings.mode == "classes" else None
        shown = table if project.settings.mode == "objects" else {}
        with tile.scratch(tiling, ".lines").open("w", encoding="utf-8") as file:
            for z, plane in enumerate(local.relabelled(present * is_ours).paint()):
                features = geojson.plane_features(
                    plane, shown, names, z, tile.t, corner, image.zoom
                )
                file.writelines(map(geojson.as_line, features))
    return table
