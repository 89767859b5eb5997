"""OME-Zarr 0.4 and 0.5: one image, or the several of a plate or of bioformats2raw's layout."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import zarr

from segapp.core.errors import FileError
from segapp.core.scene import Level, Scene
from segapp.io.readers.common import check_scene, hex_colour, micrometres
from segapp.io.readers.timing import seconds

_TYPES = {"time": "T", "channel": "C"}


def read(path: Path, scene: int) -> Scene:
    with warnings.catch_warnings(action="ignore"):  # about files that are no part of the hierarchy
        root = zarr.open_group(path, mode="r")
        images = list(_images(root))
    if not images:
        raise FileError(f"{path} holds no OME-Zarr image: its metadata has no 'multiscales'.")
    check_scene(path, scene, len(images))
    group = images[scene]
    pyramid = _metadata(group)["multiscales"][0]
    missing = [dataset["path"] for dataset in pyramid["datasets"] if dataset["path"] not in group]
    if missing:
        raise FileError(f"{path} is incomplete: its array '{missing[0]}' is missing.")
    arrays = [group[dataset["path"]] for dataset in pyramid["datasets"]]

    listed = pyramid.get("axes") or "tczyx"[-arrays[0].ndim :]
    axes = [axis if isinstance(axis, dict) else {"name": axis} for axis in listed]
    letters = _letters(axes)
    scales = [_scale(dataset, len(axes)) for dataset in pyramid["datasets"]]
    scale = scales[0] * _scale(pyramid, len(axes))
    steps = {
        letter: micrometres(step, axis.get("unit"))
        for letter, step, axis in zip(letters, scale, axes, strict=True)
    }
    time = letters.index("T") if "T" in letters else None
    channels = _metadata(group).get("omero", {}).get("channels", [])
    colours = tuple(hex_colour(channel.get("color")) for channel in channels)
    primaries = (255, 0, 0), (0, 255, 0), (0, 0, 255)
    names = tuple(None if c.get("label") is None else str(c["label"]) for c in channels)
    return Scene(
        "".join(letters),
        tuple(Level(array.shape, array.__getitem__) for array in arrays),
        arrays[0].dtype,
        is_rgb=colours == primaries and [(n or "")[:1].upper() for n in names] == list("RGB"),
        pixel_size_um=(steps.get("Z"), steps.get("Y"), steps.get("X")),
        channel_names=names,
        channel_colours=colours,
        scene_names=tuple(_name(image, "plate" in _metadata(root)) for image in images),
        level_scales=tuple(_relative(letters, scale, scales[0]) for scale in scales),
        frame_interval_s=None if time is None else seconds(scale[time], axes[time].get("unit")),
    )


def _letters(axes: list[dict[str, Any]]) -> list[str]:
    """An axis has a type, and a name that is free but is usually its letter."""
    names = [axis["name"].upper() for axis in axes]
    letters = [
        _TYPES.get(axis.get("type", ""), name if name in tuple("TCZYX") else "?")
        for axis, name in zip(axes, names, strict=True)
    ]
    free = [letter for letter in "ZYX" if letter not in letters]
    for i in reversed(range(len(axes))):
        if letters[i] == "?" and axes[i].get("type") == "space" and free:
            letters[i] = free.pop()
    return letters


def _relative(letters: list[str], scale: Any, first: Any) -> tuple[float, float, float]:
    ratios = {a: float(s / f) for a, s, f in zip(letters, scale, first, strict=True) if f}
    return ratios.get("Z", 1), ratios.get("Y", 1), ratios.get("X", 1)


def _name(image: Any, is_on_plate: bool) -> str:
    match image.path.split("/"):
        case [row, column, field] if is_on_plate:
            return f"{row}{column}, field {field}"
    name = str(_metadata(image)["multiscales"][0].get("name") or "").strip("/")
    # bioformats2raw numbers its groups, and keeps their names in the metadata.
    return name if name and (not image.path or image.path.isdecimal()) else str(image.path)


def _metadata(group: Any) -> Any:
    return group.attrs.get("ome", group.attrs)


def _images(group: Any) -> Iterator[Any]:
    if "multiscales" in _metadata(group):
        yield group
        return
    for name in sorted(group.group_keys(), key=lambda name: (len(name), name)):
        yield from _images(group[name])


def _scale(owner: dict[str, Any], ndim: int) -> Any:
    scales = [t["scale"] for t in owner.get("coordinateTransformations", []) if "scale" in t]
    return np.prod([np.ones(ndim), *scales], axis=0)
