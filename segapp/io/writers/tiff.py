"""Label TIFF as ImageJ writes it, so that it opens calibrated and in colour."""

from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from segapp.io.writers.common import MaskExport
from segapp.render.palette import COLOURS

_CLASSIC_LIMIT = 2**32 - 2**25  # bytes; ImageJ itself reads no BigTIFF


def write(path: Path, mask: MaskExport) -> None:
    # napari takes only 32- and 64-bit integers as labels.
    labels = mask.squeezed(np.uint32) if mask.for_napari else mask.squeezed(np.uint16, np.uint32)
    # ImageJ spreads min..max over the 256 colours of the table.
    metadata: dict[str, Any] = {"min": 0.0, "max": float(max(labels.max(), 255))}
    z, y, x = mask.pixel_size_um
    options: dict[str, Any] = {}
    if x and y:
        metadata["unit"], options["resolution"] = "um", (1 / x, 1 / y)
    if x and z and "Z" in mask.axes:
        metadata["spacing"] = z
    table = np.vstack([[0, 0, 0], np.resize(COLOURS, (255, 3))]).T.astype(np.uint8)
    tags = tifffile.imagej_metadata_tag({"Info": mask.record, "LUTs": [table]}, "<")
    colour_map = 320, "H", table.size, (table.astype(np.uint16) * 257).ravel().tolist(), True
    with tifffile.TiffWriter(path, byteorder="<", bigtiff=labels.nbytes > _CLASSIC_LIMIT) as file:
        file.write(
            labels,
            photometric="minisblack",
            compression="zlib",
            compressionargs={"level": 3},
            description=tifffile.imagej_description(labels.shape, mask.axes, **metadata),
            metadata=None,
            resolutionunit="none",
            extratags=[*tags, colour_map],
            **options,
        )
