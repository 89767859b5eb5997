"""Files with two axes of channels, such as several colour cameras, or detectors by wavelengths."""

from dataclasses import replace

import numpy as np

from segapp.core.arrays import Array
from segapp.core.scene import Level, Scene


def with_one_channel_axis(stored: Scene) -> Scene:
    """Join two axes of channels, neither of which should pass for Z or T."""
    shape = stored.levels[0].shape
    axes = [i for i, letter in enumerate(stored.axes) if letter == "C" and shape[i] > 1]
    if len(axes) < 2:
        return stored
    outer, inner = axes[-2:]
    parts = ("red", "green", "blue") if stored.is_rgb and shape[inner] == 3 else range(shape[inner])
    names = stored.channel_names if len(stored.channel_names) == shape[outer] else ()
    joined = replace(
        stored,
        axes=stored.axes[:outer] + stored.axes[outer + 1 :],
        levels=tuple(_joined(level, outer, inner) for level in stored.levels),
        is_rgb=False,
        channel_names=tuple(name and f"{name} {part}" for name in names for part in parts),
        channel_colours=(),
    )
    return with_one_channel_axis(joined)


def _joined(level: Level, outer: int, inner: int) -> Level:
    count = level.shape[outer]
    layers = [level.at(outer, index) for index in range(count)]
    axis, shape = inner - 1, list(layers[0].shape)
    whole = slice(0, shape[axis])
    shape[axis] *= count

    def read(key: tuple[slice, ...]) -> Array:
        blocks = [layer.read((*key[:axis], whole, *key[axis + 1 :])) for layer in layers]
        return np.concatenate(blocks, axis).take(range(shape[axis])[key[axis]], axis)

    return Level(tuple(shape), read)
