"""TIFF and its dialects: ImageJ, OME, LSM, SVS and NDPI."""

import logging
import math
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import PHOTOMETRIC

from segapp.core.arrays import Array
from segapp.core.errors import FileError
from segapp.core.image import Level, Scene
from segapp.io.readers import tiff_metadata
from segapp.io.readers.common import check_scene

_NOT_SCENES = {"thumbnail", "label", "macro", "map", "overview"}
_LETTERS = {"S": "C", "E": "C"} | {letter: letter for letter in "TZYXC"}
_POSITIONS = "PMR"  # axes of stage positions and tiles, whose steps are scenes


def read(path: Path, scene: int, as_labels: bool = False) -> Scene:
    """`as_labels` keeps stored values, whatever colours the file gives them."""
    with _complaints() as complaints:
        file = _open(path)
        try:
            scenes = _scenes(file)
            check_scene(path, scene, len(scenes) or scene + 1)
            _check_whole(path, file, scenes[scene][1] if scenes else None, complaints)
            stored = _describe(file, *scenes[scene], as_labels)
        except BaseException:
            file.close()
            raise
    return replace(stored, scene_names=tuple(series.name for _, series, _ in scenes))


def _open(path: Path) -> Any:
    """Open the file that describes the set, if this is one part of an OME set."""
    file = tifffile.TiffFile(path)
    name = tiff_metadata.describing_file(file)
    if name is None or name == path.name:
        return file
    file.close()
    describing = path.with_name(name)
    if not describing.exists():
        raise FileError(f"{path} is part of a set whose first file, {name}, is missing.")
    if describing.suffix.lower() == ".ome":
        return tifffile.TiffFile(path, omexml=describing.read_text("utf-8"))
    return tifffile.TiffFile(describing)


def _scenes(file: Any) -> list[tuple[int, Any, dict[int, int]]]:
    """Each scene's series with its number, and its index on each axis of positions."""
    scenes = []
    for number, series in enumerate(file.series):
        is_preview = series.name.lower().removesuffix(" image") in _NOT_SCENES
        if number and (is_preview or series.keyframe.is_reduced):
            continue
        axes = [i for i, letter in enumerate(series.axes) if letter in _POSITIONS]
        for place in np.ndindex(*(series.shape[i] for i in axes)):
            scenes.append((number, series, dict(zip(axes, place, strict=True))))
    return scenes


def _check_whole(path: Path, file: Any, series: Any, complaints: list[logging.LogRecord]) -> None:
    """tifffile reads what it can of a damaged file and fills the rest with zeros; we refuse."""
    if series is None:
        raise FileError(f"{path} is cut off or damaged: it holds no image.")
    if series.kind == "ome" and any("failed to read" in c.getMessage() for c in complaints):
        names = [n for n in tiff_metadata.member_files(file) if not path.with_name(n).exists()]
        part = f"{', '.join(names[:3])} is missing" if names else "a file is damaged"
        raise FileError(f"{path} is part of a set in which {part}.")
    for complaint in complaints:
        message = complaint.getMessage().split("> ", 1)[-1]
        if any(sign in message for sign in ("invalid page offset", "corrupt", "is missing")):
            raise FileError(f"{path} is cut off or damaged: {message.split('. ')[0]}.")
    if series.dataoffset is not None:
        end, size = series.dataoffset + series.nbytes, series.parent.filehandle.size
    else:
        page = series[len(series) - 1]
        end = max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=False)), default=0)
        size = page.parent.filehandle.size
    if end > size:
        raise FileError(f"{path} is cut off: it has {size:,} bytes and should have {end:,}.")


def _describe(
    file: Any, number: int, series: Any, position: dict[int, int], as_labels: bool
) -> Scene:
    source, page = _Source(file), series.keyframe
    axes = list(series.axes)
    levels = [source.level(resolution) for resolution in series.levels]
    for axis in sorted(position, reverse=True):
        levels = [level.at(axis, position[axis]) for level in levels]
        del axes[axis]

    has_samples = "S" in axes and levels[0].shape[axes.index("S")] > 1
    is_rgb = has_samples and page.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR)
    if file.is_lsm or (file.is_imagej and series.dtype != np.uint8):
        is_rgb = False  # both tag three channels of fluorescence as RGB
    if has_samples and page.samplesperpixel == 2 and page.extrasamples[0]:  # grey and alpha
        levels = [level.at(axes.index("S"), 0) for level in levels]
        axes.remove("S")
    stored = Scene("".join(_LETTERS.get(a, "?") for a in axes), tuple(levels), series.dtype, is_rgb)
    if series.axes == "QYX" and series.shape[2] <= 4 < min(series.shape[:2]):
        stored = replace(stored, axes="YXC")  # an array with channels last, written as pages
    # In ImageJ and OME files, a palette or an inverted scale is only a way to display the values.
    if not (as_labels or file.is_imagej or file.is_ome or file.is_lsm):
        stored = _as_displayed(stored, page)
    return tiff_metadata.annotate(stored, file, number)


def _as_displayed(stored: Scene, page: Any) -> Scene:
    """Resolve the kinds of picture whose stored values are not brightness."""
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        palette = (page.colormap >> 8 if page.colormap.max() > 255 else page.colormap).T
        palette = palette.astype(np.uint8)
        if page.bitspersample > 8 or (palette == np.arange(len(palette))[:, None]).all():
            return stored

        def coloured(level: Level) -> Level:
            return Level((*level.shape, 3), lambda key: palette[level.read(key[:-1])][..., key[-1]])

        levels = tuple(map(coloured, stored.levels))
        return Scene(stored.axes + "C", levels, palette.dtype, is_rgb=True)
    is_cmyk = page.photometric == PHOTOMETRIC.SEPARATED and stored.axes[-1] == "C"
    if (page.photometric == PHOTOMETRIC.MINISWHITE or is_cmyk) and stored.dtype.kind in "bu":
        white = 2**page.bitspersample - 1

        def inverted(level: Level) -> Level:
            def read_colour(key: tuple[slice, ...]) -> Array:
                light = 1 - level.read((*key[:-1], slice(0, 4))) / white
                return np.asarray(white * light[..., :3] * light[..., 3:] + 0.5)[..., key[-1]]

            if is_cmyk:
                return Level((*level.shape[:-1], 3), read_colour)
            return Level(level.shape, lambda key: white - level.read(key))

        return replace(stored, levels=tuple(map(inverted, stored.levels)), is_rgb=is_cmyk)
    return stored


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
                dtype = series.dtype.newbyteorder(series.parent.byteorder)
                path = series.parent.filehandle.path
                return np.array(np.memmap(path, dtype, "r", series.dataoffset, series.shape)[key])
            with self._lock:
                is_whole = math.prod(part.stop - part.start for part in key) == series.size
                block: Array = series.asarray(level=0) if is_whole else chunks()[key]
            return block

        return Level(series.shape, read)


@contextmanager
def _complaints() -> Iterator[list[logging.LogRecord]]:
    """Collect what tifffile logs on this thread, in place of printing it."""
    records, thread = [], threading.get_ident()

    def keep(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            records.append(record)
        return record.thread != thread

    tifffile.logger().addFilter(keep)
    try:
        yield records
    finally:
        tifffile.logger().removeFilter(keep)
