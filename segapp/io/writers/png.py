"""16-bit grey PNG, whose values are the ids."""

from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from segapp.core.arrays import Array
from segapp.io.writers.common import MaskExport, Unfit


def write(path: Path, mask: MaskExport) -> None:
    if mask.axes != "YX":
        raise Unfit(f"a PNG holds one plane, and this mask has axes {mask.axes}. Use .tif.")
    write_pixels(path, mask.squeezed(np.uint16), mask.record)


def write_pixels(path: Path, pixels: Array, record: str) -> None:
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", record)
    Image.fromarray(pixels).save(path, "PNG", pnginfo=text, compress_level=3)
