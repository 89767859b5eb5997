"""Other ways of taking an image: at a coarser resolution, plane by plane, or projected."""

from dataclasses import replace
from functools import reduce

import numpy as np

from segapp.core.arrays import Array
from segapp.core.errors import ImageError, SettingsError
from segapp.core.image import Image, Stack
from segapp.core.scene import Level

_LONGEST_NAME = 60


def as_channel_names(names: object) -> tuple[str, ...]:
    """Accept a list, or one text with commas. An empty name leaves that channel's own."""
    listed = names.split(",") if isinstance(names, str) else () if names is None else names
    if not isinstance(listed, list | tuple) or not all(isinstance(name, str) for name in listed):
        raise SettingsError(f'Channel names are a list such as ["DAPI", "GFP"], not {names!r}.')
    stripped = tuple(name.strip() for name in listed)
    for name in filter(None, stripped):
        # Each of these would mean something else in the setting `channels`.
        is_taken = name.isdecimal() or name.lower() == "all" or "," in name
        if is_taken or len(name) > _LONGEST_NAME or not name.isprintable():
            raise SettingsError(
                f"A channel cannot be called {name[:80]!r}. Use up to {_LONGEST_NAME} characters "
                "without a comma, and neither a bare number nor 'all'."
            )
    return stripped if any(stripped) else ()


def with_channel_names(image: Image, names: tuple[str, ...]) -> Image:
    if names == image.stored.given_names:
        return image
    return Image(replace(image.stored, given_names=names), image.path, image.scene)


def at_level(image: Image, level: int) -> Image:
    shapes = image.level_shapes
    if not 0 <= level < len(shapes):
        raise ImageError(
            f"{image.name} has no level {level}: it has {len(shapes)}, counted from 0."
        )
    if level == 0:
        return image
    scales, z_step = _scales(image, level), image.stored.z_step
    z, y, x = (step and step * scale for step, scale in zip(image.pixel_size, scales, strict=True))
    stored = replace(
        image.stored,
        levels=image.stored.levels[level:],
        pixel_size_um=(z, y, x),
        z_step=z_step and z_step * scales[0] / scales[2],
        level_scales=(),
        finer_shapes=tuple(shapes[:level]),
    )
    return Image(stored, image.path, image.scene)


def _scales(image: Image, level: int) -> list[float]:
    """How many pixels of the finest level one of this level's spans, along Z, Y and X."""
    fine, coarse = ((image.depth_at(n), *image.level_shapes[n]) for n in (0, level))
    stated = image.stored.level_scales[level] if image.stored.level_scales else (1, 1, 1)
    # A stated scale is exact where sizes are rounded, but some writers repeat the first level's.
    return [
        scale if scale > 0 and abs(length / scale - shrunk) < 1 else length / shrunk
        for length, shrunk, scale in zip(fine, coarse, stated, strict=True)
    ]


def flattened(image: Image, stack: Stack) -> Image:
    """A stack as frames of one plane each."""
    if stack not in ("3d", "planes", "projection"):
        raise ImageError(f"A stack is taken as '3d', 'planes' or 'projection', not {stack!r}.")
    times, depth = image.sizes["T"], image.sizes["Z"]
    if stack == "3d" or depth == 1:
        return image
    planes = depth if stack == "planes" else 1

    def level(number: int, shape: tuple[int, int]) -> Level:
        def read(key: tuple[slice, ...]) -> Array:
            frame, y, x, channels = key
            t, z = divmod(frame.start, planes)
            zs = [z] if stack == "planes" else range(depth)
            return reduce(np.fmax, (image.plane(t, z, y, x, number) for z in zs))[
                None, ..., channels
            ]

        return Level((times * planes, *shape, image.sizes["C"]), read)

    levels = tuple(level(*item) for item in enumerate(image.level_shapes))
    stored = replace(
        image.stored, axes="TYXC", levels=levels, planes_per_time=planes, assumed_axis=""
    )
    return Image(stored, image.path, image.scene)
