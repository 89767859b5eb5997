"""TIFF and its dialects: ImageJ, OME, LSM, SVS, NDPI and more."""

import math
import threading
import weakref
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from segapp.core.arrays import Array
from segapp.core.errors import FileError
from segapp.core.scene import Level, Scene
from segapp.io.readers import micromanager, tiff_damage, tiff_metadata, tiff_samples
from segapp.io.readers.absent import without_absent
from segapp.io.readers.common import check_scene
from segapp.io.readers.tiff_ome import OmeDescription
from segapp.io.readers.tiff_sets import open_set

_PREVIEWS = {"thumbnail", "label", "macro", "map", "overview"}
_LETTERS = {"S": "C", "E": "C"} | {letter: letter for letter in "TZYXC"}
_POSITIONS = "PMR"  # axes of stage positions and tiles, whose steps are scenes


@dataclass(frozen=True)
class _Place:
    """Where a scene is in a file."""

    series_number: int
    position: dict[int, int]
    """The index on each of the series' axes of positions."""
    name: str


def read(path: Path, scene: int, as_labels: bool = False) -> Scene:
    """`as_labels` keeps stored values, whatever colours the file gives them."""
    with tiff_damage.complaints() as messages:
        if micromanager.is_stack(path):
            return micromanager.read(path, scene)
        file = open_set(path)
        try:
            tiff_damage.check_structure(path, file, messages)
            ome = OmeDescription(file) if file.series[0].kind == "ome" else None
            places = _places(file, ome)
            check_scene(path, scene, len(places))
            place = places[scene]
            series = file.series[place.series_number]
            stored = _pixels(path, file, series, place.position, as_labels)
            tiff_damage.check_structure(path, file, messages)  # some pages are read only now
            if ome:
                stored = ome.annotate(stored, place.series_number)
            else:
                stored = tiff_metadata.annotate(stored, file, series)
        except BaseException:
            file.close()
            raise
    return replace(stored, scene_names=tuple(place.name for place in places))


def _places(file: Any, ome: OmeDescription | None) -> list[_Place]:
    places = []
    for number, series in enumerate(file.series):
        if number and _is_preview(series, file.series[0]):
            continue
        axes = [i for i, letter in enumerate(series.axes) if letter in _POSITIONS]
        name = ome.name(number) if ome else series.name
        for count, indices in enumerate(np.ndindex(*(series.shape[i] for i in axes))):
            words = [name, f"position {count}" if axes else ""]
            position = dict(zip(axes, indices, strict=True))
            places.append(_Place(number, position, ", ".join(filter(None, words))))
    return places


def _is_preview(series: Any, first: Any) -> bool:
    if series.keyframe.is_reduced:
        return True
    name = series.name.lower().removesuffix(" image")
    if series.kind in ("ome", "shaped") and name != "thumbnail":
        # Users name these series, so the name counts only for a photograph of another size.
        is_photograph = "S" in series.axes and series.keyframe.shape != first.keyframe.shape
        return is_photograph and name in _PREVIEWS
    return name in _PREVIEWS


def _pixels(path: Path, file: Any, series: Any, position: dict[int, int], as_labels: bool) -> Scene:
    source, page = _Source(file), series.keyframe
    has_gaps = series.kind in ("ome", "ndtiff")
    for resolution in series.levels:
        if has_gaps and len({p.parent.filehandle.path for p in resolution if p is not None}) > 1:
            resolution.dataoffset = None  # tifffile compares offsets as if they were in one file
        tiff_damage.check_pixels(path, resolution)
    axes = list(series.axes)
    levels = [source.level(resolution) for resolution in series.levels]
    for axis in sorted(position, reverse=True):
        levels = [level.at(axis, position[axis]) for level in levels]
        del axes[axis]
    stored = Scene("".join(_LETTERS.get(a, "?") for a in axes), tuple(levels), series.dtype)

    if has_gaps and any(p is None for p in series):
        outer = series.shape[: series.ndim - page.ndim]
        present = np.reshape([p is not None for p in series], outer)
        present = present[tuple(position.get(i, slice(None)) for i in range(len(outer)))]
        if not present.any():
            raise FileError(f"{path} holds no pixels for this scene: it was never acquired.")
        stored = without_absent(stored, present)
    if "S" in axes and page.samplesperpixel > 1:
        stored = tiff_samples.interpreted(stored, file, page, axes.index("S"))
    if series.axes == "QYX" and series.shape[2] <= 4 < min(series.shape[:2]):
        stored = replace(stored, axes="YXC")  # an array with channels last, written as pages
    # In ImageJ and OME files, a palette or an inverted scale is only a way to display the values.
    if as_labels or file.is_imagej or file.is_ome or file.is_lsm:
        return stored
    return tiff_samples.as_displayed(stored, page)


class _Source:
    """Keeps a file open for as long as any of its levels is in use."""

    def __init__(self, file: Any) -> None:
        self._lock = threading.Lock()
        weakref.finalize(self, file.close)

    def level(self, series: Any) -> Level:
        @cache
        def chunks() -> Any:
            import zarr  # slow to import, and whole images do without it
            from tifffile.zarr import ZarrTiffStore

            return zarr.open(ZarrTiffStore(series, level=0, multiscales=False), mode="r")

        def read(key: tuple[slice, ...]) -> Array:
            if series.dataoffset is not None and series.transform is None:
                holder = series.keyframe.parent  # in a set, not the file that was opened
                dtype, path = series.dtype.newbyteorder(holder.byteorder), holder.filehandle.path
                return np.array(np.memmap(path, dtype, "r", series.dataoffset, series.shape)[key])
            with self._lock:
                is_whole = math.prod(part.stop - part.start for part in key) == series.size
                block: Array = series.asarray(level=0) if is_whole else chunks()[key]
            return block

        return Level(series.shape, read)
