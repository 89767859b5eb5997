"""Nikon ND2. Each stage position is a scene."""

import threading
import weakref
from pathlib import Path
from typing import Any

import nd2
import numpy as np

from segapp.core.arrays import Array
from segapp.core.image import Scene
from segapp.io.readers.common import by_frames, check_scene


def read(path: Path, scene: int) -> Scene:
    file: Any = nd2.ND2File(path)
    lock = threading.Lock()
    weakref.finalize(lock, file.close)
    axes, shape = list(file.sizes), tuple(file.sizes.values())
    outer = sum(axis not in "CYXS" for axis in axes)

    def read_frame(index: tuple[int, ...], key: tuple[slice, ...]) -> Array:
        number = int(np.ravel_multi_index(index, shape[:outer])) if outer else 0
        with lock:
            frame = file.read_frame(number).reshape(shape[outer:])
            return np.array((frame[..., ::-1] if file.is_rgb else frame)[key])  # stored as BGR

    level, count = by_frames(shape, outer, file.dtype, read_frame), file.sizes.get("P", 1)
    check_scene(path, scene, count)
    names = [""] * count
    if "P" in axes:
        level = level.at(axes.index("P"), scene)
        axes.remove("P")
        loop = next(loop for loop in file.experiment if loop.type == "XYPosLoop")
        names = [point.name or "" for point in loop.parameters.points[:count]]

    channels = getattr(file.metadata, "channels", None) or []
    x = y = z = None
    if channels:  # an axis that is not calibrated still reports a step of 1
        steps = zip(
            channels[0].volume.axesCalibration, channels[0].volume.axesCalibrated, strict=True
        )
        x, y, z = (step if is_calibrated else None for step, is_calibrated in steps)
    return Scene(
        "".join("C" if axis == "S" else axis if axis in "TZCYX" else "?" for axis in axes),
        (level,),
        file.dtype,
        is_rgb=file.is_rgb,
        pixel_size_um=(z, y, x),
        channel_names=tuple(c.channel.name for c in channels),
        channel_colours=tuple(tuple(c.channel.color[:3]) for c in channels),
        scene_names=tuple(names),
    )
