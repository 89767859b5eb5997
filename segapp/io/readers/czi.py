"""Zeiss CZI."""

from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from segapp.core.arrays import Array
from segapp.core.errors import FileError
from segapp.core.scene import Level, Scene
from segapp.io.readers import czi_file
from segapp.io.readers.absent import without_absent
from segapp.io.readers.channels import with_one_channel_axis
from segapp.io.readers.common import by_frames, check_scene, hex_colour, micrometres
from segapp.io.readers.czi_file import Block
from segapp.io.readers.timing import seconds, timed

_SMALLEST_LEVEL = 2048
_SCENE_AXES = {"V": "view", "I": "illumination", "R": "rotation", "H": "phase", "B": "block"}

_Place = tuple[int, ...]
"""An index on each of `_SCENE_AXES`, and then Zeiss's own scene."""


def read(path: Path, scene: int) -> Scene:
    blocks = czi_file.blocks(path)
    planes: dict[_Place, dict[tuple[int, ...], list[Block]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for block in sorted(blocks, key=lambda block: block.starts.get("M", 0)):  # later tiles on top
        planes[_index(block, *_SCENE_AXES, "S")][_index(block, *"TZC")].append(block)
    if not planes:
        raise FileError(f"{path} holds no pixels: its acquisition ended before the first frame.")
    places = sorted(planes)
    check_scene(path, scene, len(places))
    place = places[scene]
    corner, (height, width) = _bounds([b for b in blocks if b.starts.get("S", 0) == place[-1]])

    # A subset keeps the indices that it had in the whole, so they need not start at 0.
    indices, numbers = np.array(list(planes[place])), {b.starts.get("C", 0) for b in blocks}
    firsts = np.array([*indices.min(axis=0)[:2], min(numbers)])
    present = np.zeros(np.array([*indices.max(axis=0)[:2], max(numbers)]) - firsts + 1, bool)
    present[tuple((indices - firsts).T)] = True
    dtype = np.result_type(*{block.dtype for block in blocks})
    samples = max(block.shape[2] for block in blocks)

    whereabouts = path.absolute()  # it is opened for each read, so that Windows holds no lock

    def level(step: int) -> Level:
        def read_frame(index: tuple[int, ...], key: tuple[slice, ...]) -> Array:
            ys, xs = (
                c + step * np.arange(k.start, k.stop) for c, k in zip(corner, key, strict=False)
            )
            frame = np.zeros((len(ys), len(xs), samples), dtype)
            _stitch(whereabouts, planes[place].get(tuple(firsts + index), []), ys, xs, step, frame)
            return frame[..., key[2]]

        shape = (*present.shape, height // step, width // step, samples)
        return by_frames(shape, 3, dtype, read_frame)

    steps = [
        1,
        *(4**i for i in range(1, 6) if min(height, width) >= _SMALLEST_LEVEL * 4 ** (i - 1)),
    ]
    metadata: Any = ElementTree.fromstring(czi_file.metadata(path))
    z, y, x = (
        micrometres(metadata.findtext(f".//Scaling/Items/Distance[@Id='{a}']/Value"), "m")
        for a in "ZYX"
    )
    channels = metadata.findall(".//Information/Image/Dimensions/Channels/Channel")
    displays = metadata.findall("Metadata/DisplaySetting/Channels/Channel")
    skipped = min(numbers) if len(channels) > max(numbers) else 0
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
        stamps = czi_file.time_stamps(path, count)[firsts[0] : firsts[0] + len(present)]
        stated = metadata.findtext(".//Information/Image/Dimensions/T/Positions/Interval/Increment")
        stored = timed(stored, dict(enumerate(stamps)), seconds(stated, "s"))
    return with_one_channel_axis(without_absent(stored, present))


def _index(block: Block, *letters: str) -> tuple[int, ...]:
    return tuple(block.starts.get(letter, 0) for letter in letters)


def _bounds(blocks: list[Block]) -> tuple[list[int], list[int]]:
    """The corner and the size of what blocks cover. Those of a pyramid may reach beyond it."""
    finest = [block for block in blocks if block.shrink <= 1] or blocks
    corners = np.array([_index(block, *"YX") for block in finest])
    ends = corners + [block.size for block in finest]
    return corners.min(axis=0).tolist(), (ends.max(axis=0) - corners.min(axis=0)).tolist()


def _stitch(path: Path, blocks: list[Block], ys: Array, xs: Array, step: int, frame: Array) -> None:
    """Fill `frame` with the pixels at those places, from the coarsest layer that is fine enough."""
    if not blocks:
        return
    shrinks = [block.shrink for block in blocks]
    best = max((shrink for shrink in shrinks if shrink <= 1.05 * step), default=min(shrinks))
    with path.open("rb") as file:
        for block, shrink in zip(blocks, shrinks, strict=True):
            top, left, (height, width) = block.starts["Y"], block.starts["X"], block.size
            is_apart = (
                top > ys[-1] or left > xs[-1] or top + height <= ys[0] or left + width <= xs[0]
            )
            if is_apart or not 0.7 < shrink / best < 1.4:  # layers differ by a factor of 2 or more
                continue
            y, x = (
                slice(*ys.searchsorted([top, top + height])),
                slice(*xs.searchsorted([left, left + width])),
            )
            rows = (ys[y] - top) * block.shape[0] // height
            columns = (xs[x] - left) * block.shape[1] // width
            if rows.size and columns.size:
                band = czi_file.pixels(file, block, rows[0], rows[-1] + 1)
                if block.size == block.shape[:2]:
                    frame[y, x] = band[::step, columns[0] : columns[-1] + 1 : step]
                else:
                    frame[y, x] = band[rows - rows[0]][:, columns]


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
