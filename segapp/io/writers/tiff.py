"""Label TIFF as ImageJ writes it, so that it opens calibrated and in colour."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from segapp.core.arrays import Ints
from segapp.core.volume import PixelSize
from segapp.io.writers.common import MaskExport
from segapp.render.palette import COLOURS

TILE = 512
_CLASSIC_LIMIT = 2**32 - 2**25  # bytes; ImageJ itself reads no BigTIFF


def write(path: Path, mask: MaskExport) -> None:
    # napari takes only 32- and 64-bit integers as labels.
    labels = mask.squeezed(np.uint32) if mask.for_napari else mask.squeezed(np.uint16, np.uint32)
    write_tiff(
        path,
        labels,
        labels.shape,
        labels.dtype,
        int(labels.max()),
        mask.axes,
        mask.pixel_size_um,
        mask.record,
    )


def write_tiff(
    path: Path,
    data: Ints | Iterator[Ints],
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    largest: int,
    axes: str,
    pixel_size_um: PixelSize,
    record: str,
) -> None:
    """`data` is the whole array, or else its tiles of `TILE` pixels, which ImageJ cannot read."""
    # ImageJ spreads min..max over the 256 colours of the table.
    metadata: dict[str, Any] = {"min": 0.0, "max": float(max(largest, 255))}
    z, y, x = pixel_size_um
    options: dict[str, Any] = {}
    if x and y:
        metadata["unit"], options["resolution"] = "um", (1 / x, 1 / y)
    if x and z and "Z" in axes:
        metadata["spacing"] = z
    table = np.vstack([[0, 0, 0], np.resize(COLOURS, (255, 3))]).T.astype(np.uint8)
    tags = tifffile.imagej_metadata_tag({"Info": record, "LUTs": [table]}, "<")
    colour_map = 320, "H", table.size, (table.astype(np.uint16) * 257).ravel().tolist(), True
    with tifffile.TiffWriter(
        path, byteorder="<", bigtiff=math.prod(shape) * dtype.itemsize > _CLASSIC_LIMIT
    ) as file:
        file.write(
            data,
            shape=shape,
            dtype=dtype,
            tile=None if isinstance(data, np.ndarray) else (TILE, TILE),
            photometric="minisblack",
            compression="zlib",
            compressionargs={"level": 3},
            description=tifffile.imagej_description(shape, axes, **metadata),
            metadata=None,
            resolutionunit="none",
            extratags=[*tags, colour_map],
            **options,
        )
