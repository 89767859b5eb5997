"""PNG, JPEG and BMP. These hold no calibration: their dpi is for printers."""

import struct
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import BmpImagePlugin, ImageOps, JpegImagePlugin, PngImagePlugin

from segapp.core.arrays import Array
from segapp.core.errors import FileError
from segapp.core.scene import Level, Scene
from segapp.io.readers.common import by_frames, check_scene

MOST_PIXELS = 1_000_000_000
_TURNED = (5, 6, 7, 8)  # EXIF orientations that swap height and width

# Opened by class, so that our limit on size applies and not Pillow's far lower one.
_FORMATS: dict[bytes, Callable[[Path], Any]] = {
    b"\x89P": PngImagePlugin.PngImageFile,
    b"\xff\xd8": JpegImagePlugin.JpegImageFile,
    b"BM": BmpImagePlugin.BmpImageFile,
}


def read(path: Path, scene: int, as_labels: bool = False) -> Scene:
    """`as_labels` keeps the indices of a palette picture rather than its colours."""
    check_scene(path, scene, 1)
    with path.open("rb") as file:
        header = file.read(26)
    opener = _FORMATS[header[:2]]
    with opener(path) as picture:
        (width, height), mode, kind = picture.size, picture.mode, picture.format
        frames = getattr(picture, "n_frames", 1) if kind == "PNG" else 1
        if kind == "JPEG" and picture.getexif().get(0x0112) in _TURNED:
            width, height = height, width
    if frames * width * height > MOST_PIXELS:
        raise FileError(
            f"{path} claims {width:,} x {height:,} pixels; the limit for {kind} is {MOST_PIXELS:,}."
        )
    bits, colour_type = struct.unpack("BB", header[24:]) if kind == "PNG" else (8, None)
    is_grey = mode in ("1", "L", "LA", "I;16") or colour_type == 4 or (as_labels and mode == "P")

    @lru_cache(maxsize=1)
    def pixels(frame: int) -> Array:
        if bits == 16:  # Pillow would cut colour to 8 bits
            import imagecodecs

            data = path.read_bytes()
            deep = (
                imagecodecs.apng_decode(data)[frame] if frames > 1 else imagecodecs.png_decode(data)
            )
            return np.atleast_3d(deep)[..., 0] if is_grey else deep[..., :3]
        with opener(path) as picture:
            picture.seek(frame)
            picture.info.pop("transparency", None)
            if kind == "JPEG":
                ImageOps.exif_transpose(picture, in_place=True)
            if is_grey:
                return np.asarray(picture if mode == "P" else picture.convert("L"))
            return np.asarray(picture.convert("RGB"))

    shape = (height, width) if is_grey else (height, width, 3)
    dtype = np.dtype(np.uint16 if bits == 16 else np.uint8)
    if frames > 1:
        film = by_frames((frames, *shape), 1, dtype, lambda index, key: pixels(index[0])[key])
        return Scene("TYXC"[: len(film.shape)], (film,), dtype, is_rgb=not is_grey)
    level = Level(shape, lambda key: pixels(0)[key])
    return Scene("YXC"[: len(shape)], (level,), dtype, is_rgb=not is_grey)
