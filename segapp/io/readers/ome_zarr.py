"""OME-Zarr 0.4 and 0.5: one image, or the several of a plate or of bioformats2raw's layout."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import zarr

from segapp.core.errors import FileError
from segapp.core.image import Level, Scene
from segapp.io.readers.common import check_scene, hex_colour, micrometres


def read(path: Path, scene: int) -> Scene:
    with warnings.catch_warnings(action="ignore"):  # about files that are no part of the hierarchy
        images = list(_images(zarr.open_group(path, mode="r")))
    if not images:
        raise FileError(f"{path} holds no OME-Zarr image: its metadata has no 'multiscales'.")
    check_scene(path, scene, len(images))
    group = images[scene]
    pyramid = _metadata(group)["multiscales"][0]
    missing = [dataset["path"] for dataset in pyramid["datasets"] if dataset["path"] not in group]
    if missing:
        raise FileError(f"{path} is incomplete: its array '{missing[0]}' is missing.")
    arrays = [group[dataset["path"]] for dataset in pyramid["datasets"]]

    axes = [a if isinstance(a, dict) else {"name": a} for a in pyramid.get("axes", "tczyx")]
    letters = [a["name"].upper() if a["name"].upper() in list("TCZYX") else "?" for a in axes]
    scale = _scale(pyramid["datasets"][0], len(axes)) * _scale(pyramid, len(axes))
    steps = {
        letter: micrometres(step, axis.get("unit"))
        for letter, step, axis in zip(letters, scale, axes, strict=True)
    }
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
        scene_names=tuple(image.path for image in images),
    )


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
