"""One image from a file for each channel, plane or time point."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from segapp.core.arrays import Array
from segapp.core.errors import FileError
from segapp.core.image import Image
from segapp.core.scene import AXES, Level, Scene
from segapp.core.source import Group
from segapp.io.readers.timing import some_frames, timed

_KEPT_OPEN = 16


def joined(group: Group, open_file: Callable[[Path], Image]) -> Scene:
    """Only the files of the first plane are opened now. The rest are checked as they are read."""
    times, depth, count = group.shape
    firsts = [open_file(path) for path in group.paths[:count]]
    first = firsts[0]
    for axis, length in ("T", times), ("Z", depth):
        if length > 1 and first.sizes[axis] > 1:
            raise FileError(
                f"{first.path} has {first.sizes[axis]} steps along {axis} of its own, so files "
                f"cannot be stacked along {axis}."
            )
    for image in firsts:
        _check_fit(image, first, "TZYX")
    # Many programs save a channel as a picture in that channel's colour.
    is_tinted = [count > 1 and image.is_rgb for image in firsts]
    widths = [1 if tinted else i.sizes["C"] for i, tinted in zip(firsts, is_tinted, strict=True)]
    dtype = np.result_type(*(image.dtype for image in firsts))
    level_count = min(_shared_levels(image, first) for image in firsts)

    @lru_cache(_KEPT_OPEN)
    def member(number: int) -> Image:
        if number < count:
            return firsts[number]
        image, like = open_file(group.paths[number]), firsts[number % count]
        _check_fit(image, like, "TZYXC")
        if not np.can_cast(image.dtype, dtype) or _shared_levels(image, like) < level_count:
            raise FileError(
                f"{image.path} does not fit {like.name}, with which it forms one image: its type "
                f"of values ({image.dtype}) or its resolutions differ."
            )
        return image

    def level(number: int) -> Level:
        def block(t: int, plane: int, z: slice, y: slice, x: slice) -> Array:
            start = ((t if times > 1 else 0) * depth + plane) * count
            parts = []
            for c, tinted in enumerate(is_tinted):
                part = member(start + c).read(0 if times > 1 else t, z, y, x, number)
                parts.append(part.max(axis=-1, keepdims=True) if tinted else part)
            return np.concatenate(parts, axis=-1)

        def read(key: tuple[slice, ...]) -> Array:
            t, z, y, x, c = key
            whole = np.empty([max(part.stop - part.start, 0) for part in key], dtype)
            for i, time in enumerate(range(t.start, t.stop)):
                if depth == 1:
                    whole[i] = block(time, 0, z, y, x)[..., c]
                for j, plane in enumerate(range(z.start, z.stop) if depth > 1 else ()):
                    whole[i, j] = block(time, plane, slice(1), y, x)[0, ..., c]
            return whole

        frames, planes = times * first.sizes["T"], depth * first.depth_at(number)
        return Level((frames, planes, *first.level_shapes[number], sum(widths)), read)

    stored = replace(
        first.stored,
        axes=AXES,
        levels=tuple(map(level, range(level_count))),
        dtype=dtype,
        notes=tuple(dict.fromkeys(note for image in firsts for note in image.stored.notes)),
        level_scales=first.stored.level_scales[:level_count],
        files=group.paths,
    )
    if times > 1:
        stored = timed(stored, _times(group), stored.frame_interval_s)
    if count == 1:
        return stored
    if any(is_tinted):
        stored = stored.noting("A channel's file is in colour. Its brightest colour is taken.")
    names = _channel_names(group, firsts, widths)
    return replace(stored, is_rgb=False, channel_names=names, channel_colours=())


def _times(group: Group) -> dict[int, float | None]:
    """Of a few time points, if their files say when they were taken."""
    from segapp.io.readers.tiff_times import time_of_file  # tifffile is slow to import

    firsts = group.paths[:: len(group.paths) // group.shape[0]]
    if time_of_file(firsts[0]) is None:
        return {}
    return {t: time_of_file(firsts[t]) for t in some_frames(len(firsts))}


def _check_fit(image: Image, like: Image, axes: str) -> None:
    if differing := [axis for axis in axes if image.sizes[axis] != like.sizes[axis]]:
        own, wanted = (", ".join(f"{a} = {i.sizes[a]}" for a in differing) for i in (image, like))
        raise FileError(
            f"{image.path} does not fit {like.name}, with which it forms one image: it has {own}, "
            f"not {wanted}."
        )


def _shared_levels(image: Image, like: Image) -> int:
    ours, theirs = (
        [(i.depth_at(n), shape) for n, shape in enumerate(i.level_shapes)] for i in (image, like)
    )
    pairs = zip(ours, theirs, strict=False)
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _channel_names(group: Group, firsts: list[Image], widths: list[int]) -> tuple[str, ...]:
    """Those in the files' names, or else the files' own if they tell the channels apart."""
    if group.channel_names:
        return tuple(
            name if width == 1 else f"{name} {c}"
            for name, width in zip(group.channel_names, widths, strict=True)
            for c in range(width)
        )
    own = [name for image in firsts for name in image.stored.channel_names if name]
    return tuple(own) if len(own) == len(set(own)) == sum(widths) else ()
