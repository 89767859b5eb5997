"""Zeiss CZI."""

import threading
import weakref
from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from segapp.core.arrays import Array
from segapp.core.errors import FileError
from segapp.core.image import Level, Scene
from segapp.io.readers.absent import without_absent
from segapp.io.readers.channels import with_one_channel_axis
from segapp.io.readers.common import by_frames, check_scene, hex_colour, micrometres
from segapp.io.readers.czi_times import time_stamps
from segapp.io.readers.timing import seconds, timed

_DTYPES = {
    "Gray8": "u1", "Gray16": "u2", "Gray32Float": "f4", "Bgr24": "u1", "Bgr48": "u2",
    "Bgr96Float": "f4",
}  # fmt: skip
_SMALLEST_LEVEL = 2048
_SCENE_AXES = {"V": "view", "I": "illumination", "R": "rotation", "H": "phase", "B": "block"}

_Place = tuple[int, ...]
"""An index on each of `_SCENE_AXES`, and then Zeiss's own scene."""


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
    planes, kinds = _directory(file)
    if not planes:
        raise FileError(f"{path} holds no pixels: its acquisition ended before the first frame.")
    places = sorted(planes)
    check_scene(path, scene, len(places))
    place = places[scene]
    rectangles = file.scenes_bounding_rectangle_no_pyramid
    number = place[-1] if place[-1] in rectangles else None
    box = file.total_bounding_rectangle_no_pyramid if number is None else rectangles[number]

    # A subset keeps the indices that it had in the whole, so they need not start at 0.
    indices = np.array(list(planes[place]))
    firsts = np.array([*indices.min(axis=0)[:2], min(kinds)])
    present = np.zeros(np.array([*indices.max(axis=0)[:2], max(kinds)]) - firsts + 1, bool)
    present[tuple((indices - firsts).T)] = True
    if unknown := set(kinds.values()) - set(_DTYPES):
        raise FileError(f"{path} has pixels of a kind that segapp does not read: {min(unknown)}.")
    dtype = np.result_type(*(_DTYPES[kind] for kind in kinds.values()))
    samples = 3 if any(kind.startswith("Bgr") for kind in kinds.values()) else 1

    def level(step: int) -> Level:
        def read_frame(index: tuple[int, ...], key: tuple[slice, ...]) -> Array:
            y, x, colours = key
            height, width = y.stop - y.start, x.stop - x.start
            region = box.x + x.start * step, box.y + y.start * step, width * step, height * step
            if not present[index]:
                return np.zeros((height, width, samples), dtype)[..., colours]
            plane = dict(zip("TZC", (firsts + index).tolist(), strict=True))
            plane.update(zip(_SCENE_AXES, place, strict=False))
            with lock:
                frame = file.read(region, plane, number, 1 / step, kinds[plane["C"]])
            frame = np.broadcast_to(frame, (*frame.shape[:2], samples))
            return np.asarray(frame[..., ::-1][..., colours])  # stored as BGR

        shape = (*present.shape, box.h // step, box.w // step, samples)
        return by_frames(shape, 3, dtype, read_frame)

    steps = [1, *(4**i for i in range(1, 6) if min(box.h, box.w) >= _SMALLEST_LEVEL * 4 ** (i - 1))]
    metadata: Any = ElementTree.fromstring(file.raw_metadata)
    z, y, x = (
        micrometres(metadata.findtext(f".//Scaling/Items/Distance[@Id='{a}']/Value"), "m")
        for a in "ZYX"
    )
    channels = metadata.findall(".//Information/Image/Dimensions/Channels/Channel")
    displays = metadata.findall("Metadata/DisplaySetting/Channels/Channel")
    skipped = min(kinds) if len(channels) > max(kinds) else 0
    own = slice(skipped, skipped + present.shape[2])
    stored = Scene(
        "TZCYXC",
        tuple(map(level, steps)),
        dtype,
        is_rgb=samples == 3,
        pixel_size_um=(z, y, x),
        channel_names=tuple(channel.get("Name") for channel in channels[own]),
        channel_colours=tuple(hex_colour(c.findtext("Color")) for c in (displays or channels)[own]),
        scene_names=_names(places, metadata),
    )
    if len(present) > 1:
        count = 1 + max(t for of_scene in planes.values() for t, _, _ in of_scene)
        stamps = time_stamps(path, count)[firsts[0] : firsts[0] + len(present)]
        stated = metadata.findtext(".//Information/Image/Dimensions/T/Positions/Interval/Increment")
        stored = timed(stored, dict(enumerate(stamps)), seconds(stated, "s"))
    return with_one_channel_axis(without_absent(stored, present))


def _directory(file: Any) -> tuple[dict[_Place, set[tuple[int, ...]]], dict[int, str]]:
    """The T, Z and C of each scene's planes, and each channel's type of pixel."""
    planes: dict[_Place, set[tuple[int, ...]]] = defaultdict(set)
    kinds: dict[int, str] = {}

    def note(_: int, block: Any) -> bool:
        index = defaultdict(int, block.coordinate.to_dict())
        planes[tuple(index[a] for a in (*_SCENE_AXES, "S"))].add(tuple(index[a] for a in "TZC"))
        kinds[index["C"]] = block.pixelType.name
        return True

    file.enumerate_subblocks(note)
    return planes, kinds


def _names(places: list[_Place], metadata: Any) -> tuple[str, ...]:
    named = {}
    for scene in metadata.iterfind(".//Scenes/Scene"):
        shape = scene.find("Shape")
        well = shape.get("Name") if shape is not None else scene.findtext("ArrayName")
        named[scene.get("Index")] = list(dict.fromkeys(filter(None, [well, scene.get("Name")])))
    varied = [
        (axis, word)
        for axis, word in enumerate(_SCENE_AXES.values())
        if len({place[axis] for place in places}) > 1
    ]
    return tuple(
        ", ".join(named.get(str(place[-1]), []) + [f"{word} {place[a]}" for a, word in varied])
        for place in places
    )
