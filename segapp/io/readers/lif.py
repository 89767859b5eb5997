"""Leica LIF. Each image, and each tile of a mosaic, is a scene."""

import math
import threading
import weakref
from pathlib import Path
from typing import Any

import liffile
import numpy as np
from PIL import ImageColor

from segapp.core.arrays import Array
from segapp.core.errors import FileError
from segapp.core.scene import Colour, Scene
from segapp.io.readers.absent import without_absent
from segapp.io.readers.channels import with_one_channel_axis
from segapp.io.readers.common import by_frames, check_scene, micrometres
from segapp.io.readers.timing import seconds

_LETTERS = {"S": "C", "λ": "C", "Λ": "C", "C0": "C", "C1": "C"} | {
    letter: letter for letter in "TZYXC"
}
_DESCRIPTION = "Data/Image/ImageDescription"


def read(path: Path, scene: int) -> Scene:
    file = liffile.LifFile(path)
    lock = threading.Lock()
    weakref.finalize(lock, file.close)
    images: list[Any] = [image for image in file.images if not image.is_flim]
    scenes = [(image, tile) for image in images for tile in range(image.sizes.get("M", 1))]
    check_scene(path, scene, len(scenes))
    image, tile = scenes[scene]
    if image.memory_block.offset + image.memory_block.size > path.stat().st_size:
        raise FileError(f"{path} is cut off: the pixels of '{image.name}' are incomplete.")
    axes = list(image.dims)
    outer = axes[: len(axes) - len(image.frames.frame_sizes)]

    # The block of an acquisition that was stopped holds fewer frames than its description.
    is_stored = np.zeros(image.shape[: len(outer)], bool)
    frame_bytes = math.prod(image.shape[len(outer) :]) * image.dtype.itemsize
    is_stored.flat[: image.memory_block.size // frame_bytes] = True

    def read_frame(index: tuple[int, ...], key: tuple[slice, ...]) -> Array:
        if not is_stored[index]:
            return np.zeros(image.shape[len(outer) :], image.dtype)[key]
        with lock:
            return np.asarray(image.frame(**dict(zip(outer, index, strict=True)))[key])

    level, present = by_frames(image.shape, len(outer), image.dtype, read_frame), is_stored
    if "M" in axes:
        level, present = level.at(axes.index("M"), tile), present.take(tile, axes.index("M"))
        axes.remove("M")
    if not present.any():
        raise FileError(f"{path} holds no pixels for scene {scene}: it was never acquired.")
    steps = {axis: micrometres(*_step(image, number)) for number, axis in enumerate("XYZ", 1)}
    if "Y" not in axes and "Z" in axes:  # a vertical section is shown as a flat image
        axes[axes.index("Z")], steps["Y"] = "Y", steps["Z"]
    wavelengths = image.coords.get("λ", image.coords.get("Λ", ()))
    channels = sorted(  # as they are stored, which need not be as they are listed
        image.xml_element.iterfind(f"{_DESCRIPTION}/Channels/ChannelDescription"),
        key=lambda channel: int(channel.get("BytesInc", 0)),
    )
    stored = Scene(
        "".join(_LETTERS.get(axis, "?") for axis in axes),
        (level,),
        image.dtype,
        is_rgb="S" in axes,
        pixel_size_um=(steps["Z"], steps["Y"], steps["X"]),
        channel_names=() if "C" in axes else tuple(f"{m * 1e9:.0f} nm" for m in wavelengths),
        channel_colours=tuple(_named_colour(channel.get("LUTName", "")) for channel in channels),
        scene_names=tuple(f"{i.path}, tile {n}" if "M" in i.sizes else i.path for i, n in scenes),
        frame_interval_s=seconds(*_step(image, 4)),
    )
    if len(images) < len(file.images):
        stored = stored.noting("The file's FLIM images are skipped.")
    return with_one_channel_axis(without_absent(stored, present))


def _step(image: Any, dimension: int) -> tuple[float | None, str | None]:
    """With its unit."""
    found = image.xml_element.find(f"{_DESCRIPTION}/Dimensions/*[@DimID='{dimension}']")
    if found is None or (count := int(found.get("NumberOfElements"))) < 2:
        return None, None
    return float(found.get("Length")) / (count - 1), found.get("Unit")


def _named_colour(name: str) -> Colour | None:
    name = {"green": "lime", "gray": "white"}.get(name.lower(), name.lower())
    return ImageColor.getrgb(name)[:3] if name in ImageColor.colormap else None
