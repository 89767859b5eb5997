"""Label TIFF as ImageJ writes it, so that it opens calibrated and in colour."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import tifffile

from segapp.io.writers.common import BAND_ROWS, MaskExport
from segapp.render.palette import COLOURS

_STRIP_ROWS = BAND_ROWS // 8
_CLASSIC_LIMIT = 2**32 - 2**25  # bytes; ImageJ itself reads no BigTIFF, and no tiles


def write(path: Path, mask: MaskExport) -> None:
    # napari takes only 32- and 64-bit integers as labels.
    dtype = mask.dtype(np.uint32) if mask.for_napari else mask.dtype(np.uint16, np.uint32)
    if math.prod(mask.shape) * dtype.itemsize < _CLASSIC_LIMIT:
        _write(path, mask, dtype, _strips(mask, dtype), is_big=False)
        return
    # Labels shrink so much that they nearly always fit, but that shows only afterwards.
    try:
        _write(path, mask, dtype, _within_limit(_strips(mask, dtype)), is_big=False)
    except OverflowError:
        _write(path, mask, dtype, _strips(mask, dtype), is_big=True)


def _strips(mask: MaskExport, dtype: np.dtype[Any]) -> Iterator[bytes]:
    for *_, band in mask.blocks(dtype.newbyteorder("<")):
        for top in range(0, len(band), _STRIP_ROWS):
            yield bytes(imagecodecs.deflate_encode(band[top : top + _STRIP_ROWS].tobytes(), 3))


def _within_limit(strips: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for strip in strips:
        size += len(strip) + 32  # and its share of the directories
        if size > _CLASSIC_LIMIT:
            raise OverflowError
        yield strip


def _write(
    path: Path, mask: MaskExport, dtype: np.dtype[Any], strips: Iterator[bytes], is_big: bool
) -> None:
    shape, axes = mask.stored_shape, mask.axes
    # ImageJ spreads min..max over the 256 colours of the table.
    metadata: dict[str, Any] = {"min": 0.0, "max": float(max(mask.largest, 255))}
    z, y, x = mask.pixel_size_um
    options: dict[str, Any] = {}
    if x and y:
        metadata["unit"], options["resolution"] = "um", (1 / x, 1 / y)
    if x and z and "Z" in axes:
        metadata["spacing"] = z
    if mask.frame_interval_s and "T" in axes:
        metadata["finterval"] = mask.frame_interval_s
    table = np.vstack([[0, 0, 0], np.resize(COLOURS, (255, 3))]).T.astype(np.uint8)
    tags = tifffile.imagej_metadata_tag({"Info": mask.record, "LUTs": [table]}, "<")
    colour_map = 320, "H", table.size, (table.astype(np.uint16) * 257).ravel().tolist(), True
    with tifffile.TiffWriter(path, byteorder="<", bigtiff=is_big) as file:
        file.write(
            strips,
            shape=shape,
            dtype=dtype,
            rowsperstrip=_STRIP_ROWS,
            photometric="minisblack",
            compression="zlib",
            description=tifffile.imagej_description(shape, axes, **metadata),
            metadata=None,
            resolutionunit="none",
            extratags=[*tags, colour_map],
            **options,
        )
