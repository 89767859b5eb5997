"""Leica LIF. Each image, and each tile of a mosaic, is a scene."""

import threading
import weakref
from pathlib import Path
from typing import Any

import liffile
import numpy as np
from PIL import ImageColor

from segapp.core.arrays import Array
from segapp.core.errors import FileError
from segapp.core.image import Colour, Scene
from segapp.io.readers.common import by_frames, check_scene, micrometres

_LETTERS = {"S": "C", "λ": "C", "Λ": "C"} | {letter: letter for letter in "TZYXC"}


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

    def read_frame(index: tuple[int, ...], key: tuple[slice, ...]) -> Array:
        with lock:
            return np.asarray(image.frame(**dict(zip(outer, index, strict=True)))[key])

    level = by_frames(image.shape, len(outer), image.dtype, read_frame)
    if "M" in axes:
        level = level.at(axes.index("M"), tile)
        axes.remove("M")
    steps = {axis: _step(image.coords.get(axis, ())) for axis in "ZYX"}
    if "Y" not in axes and "Z" in axes:  # a vertical section is shown as a flat image
        axes[axes.index("Z")], steps["Y"] = "Y", steps["Z"]
    wavelengths = image.coords.get("λ", image.coords.get("Λ", ()))
    return Scene(
        "".join(_LETTERS.get(axis, "?") for axis in axes),
        (level,),
        image.dtype,
        is_rgb="S" in axes,
        pixel_size_um=(steps["Z"], steps["Y"], steps["X"]),
        channel_names=() if "C" in axes else tuple(f"{m * 1e9:.0f} nm" for m in wavelengths),
        channel_colours=tuple(
            _named_colour(channel.get("LUTName", ""))
            for channel in image.xml_element.iterfind("Data/Image/*/Channels/ChannelDescription")
        ),
        scene_names=tuple(f"{i.name}, tile {n}" if "M" in i.sizes else i.name for i, n in scenes),
    )


def _step(metres: Any) -> float | None:
    return (
        micrometres((metres[-1] - metres[0]) / (len(metres) - 1), "m") if len(metres) > 1 else None
    )


def _named_colour(name: str) -> Colour | None:
    name = {"green": "lime", "gray": "white"}.get(name.lower(), name.lower())
    return ImageColor.getrgb(name)[:3] if name in ImageColor.colormap else None
