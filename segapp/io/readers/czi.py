"""Zeiss CZI."""

import threading
import weakref
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from segapp.core.arrays import Array
from segapp.core.errors import FileError
from segapp.core.image import Level, Scene
from segapp.io.readers.common import by_frames, check_scene, hex_colour, micrometres

_DTYPES = {
    "Gray8": "u1", "Gray16": "u2", "Gray32Float": "f4", "Bgr24": "u1", "Bgr48": "u2",
    "Bgr96Float": "f4",
}  # fmt: skip
_SMALLEST_LEVEL = 2048


def read(path: Path, scene: int) -> Scene:
    try:
        from pylibCZIrw import czi
    except ImportError:
        raise FileError(
            f"{path} is a CZI file. Reading it needs pylibCZIrw, which is not installed and has no "
            "build for Python 3.14 or newer. Use segapp with Python 3.11 to 3.13, or export the "
            "image from ZEN as OME-TIFF."
        ) from None

    file = czi.CziReader(str(path))
    lock = threading.Lock()
    weakref.finalize(lock, file.close)
    rectangles = file.scenes_bounding_rectangle_no_pyramid
    numbers: list[int | None] = [*sorted(rectangles)] or [None]
    check_scene(path, scene, len(numbers))
    number = numbers[scene]
    box = file.total_bounding_rectangle_no_pyramid if number is None else rectangles[number]
    bounds = [file.total_bounding_box[axis] for axis in "TZC"]
    kinds = list(file.pixel_types.values())
    dtype = np.result_type(*(_DTYPES[kind] for kind in kinds))
    samples = 3 if kinds[0].startswith("Bgr") else 1

    def level(step: int) -> Level:
        def read_frame(index: tuple[int, ...], key: tuple[slice, ...]) -> Array:
            y, x, colours = key
            height, width = y.stop - y.start, x.stop - x.start
            region = box.x + x.start * step, box.y + y.start * step, width * step, height * step
            plane = {a: first + i for a, (first, _), i in zip("TZC", bounds, index, strict=True)}
            with lock:
                frame = file.read(region, plane, number, zoom=1 / step)
            return np.asarray(frame[..., ::-1][..., colours])  # stored as BGR

        shape = (*(stop - first for first, stop in bounds), box.h // step, box.w // step, samples)
        return by_frames(shape, 3, dtype, read_frame)

    steps = [1, *(4**i for i in range(1, 6) if min(box.h, box.w) >= _SMALLEST_LEVEL * 4 ** (i - 1))]
    metadata: Any = ElementTree.fromstring(file.raw_metadata)
    z, y, x = (
        micrometres(metadata.findtext(f".//Scaling/Items/Distance[@Id='{a}']/Value"), "m")
        for a in "ZYX"
    )
    channels = metadata.findall(".//Information/Image/Dimensions/Channels/Channel")
    displays = metadata.findall("Metadata/DisplaySetting/Channels/Channel")
    names = {s.get("Index"): s.get("Name", "") for s in metadata.iterfind(".//Scenes/Scene")}
    return Scene(
        "TZCYXC",
        tuple(map(level, steps)),
        dtype,
        is_rgb=samples == 3,
        pixel_size_um=(z, y, x),
        channel_names=tuple(channel.get("Name") for channel in channels),
        channel_colours=tuple(hex_colour(c.findtext("Color")) for c in displays or channels),
        scene_names=tuple(names.get(str(n), "") for n in numbers),
    )
