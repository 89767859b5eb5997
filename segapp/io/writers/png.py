"""16-bit grey PNG, whose values are the ids."""

import math
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from segapp.core.arrays import Array
from segapp.io.writers.common import MaskExport, Unfit

_MOST_PIXELS = 1_000_000_000


def write(path: Path, mask: MaskExport) -> None:
    if mask.axes != "YX":
        raise Unfit(f"a PNG holds one plane, and this mask has axes {mask.axes}. Use .tif.")
    dtype = mask.dtype(np.uint16)
    if math.prod(mask.shape) > _MOST_PIXELS:
        raise Unfit(f"a PNG holds up to {_MOST_PIXELS:,} pixels. Use .tif.")
    with tempfile.TemporaryFile(dir=path.parent) as scratch:  # Pillow takes only a whole plane
        scratch.writelines(band.data for *_, band in mask.blocks(dtype))
        scratch.flush()
        write_pixels(path, np.memmap(scratch, dtype, "r", shape=mask.stored_shape), mask.record)


def write_pixels(path: Path, pixels: Array, record: str) -> None:
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", record)
    Image.fromarray(pixels).save(path, "PNG", pnginfo=text, compress_level=3)
