"""Nikon ND2. Each stage position is a scene."""

import threading
import weakref
from pathlib import Path
from typing import Any

import nd2
import numpy as np

from segapp.core.arrays import Array, Mask
from segapp.core.errors import FileError
from segapp.core.scene import Scene
from segapp.io.readers.absent import without_absent
from segapp.io.readers.channels import with_one_channel_axis
from segapp.io.readers.common import by_frames, check_scene
from segapp.io.readers.timing import seconds, timed


def read(path: Path, scene: int) -> Scene:
    file: Any = nd2.ND2File(path)
    lock = threading.Lock()
    weakref.finalize(lock, file.close)
    axes, shape = list(file.sizes), tuple(file.sizes.values())
    outer = sum(axis not in "CYXS" for axis in axes)
    layout = -1, file.attributes.heightPx, file.attributes.widthPx, file.components_per_channel

    def read_frame(index: tuple[int, ...], key: tuple[slice, ...]) -> Array:
        number = int(np.ravel_multi_index(index, shape[:outer])) if outer else 0
        with lock:
            frame = file.read_frame(number).reshape(layout)
            # Three components are stored as BGR; any other number are channels of their own.
            frame = frame[..., ::-1] if "S" in file.sizes else np.moveaxis(frame, 3, 1)
            return np.array(frame.reshape(shape[outer:])[key])

    level, present = by_frames(shape, outer, file.dtype, read_frame), _present(file, shape[:outer])
    if not present.any():
        raise FileError(f"{path} holds no pixels: its acquisition ended before the first frame.")
    names, notes = [""], []
    numbers = np.arange(present.size).reshape(present.shape)
    if "P" in axes:
        axis = axes.index("P")
        points = next(
            loop for loop in file.experiment if loop.type == "XYPosLoop"
        ).parameters.points
        visited = [p for p in range(shape[axis]) if present.take(p, axis).any()]
        check_scene(path, scene, len(visited))
        level, present = (
            level.at(axis, visited[scene]),
            np.asarray(present.take(visited[scene], axis)),
        )
        numbers = np.asarray(numbers.take(visited[scene], axis))
        names = [points[p].name or "" for p in visited]
        if len(visited) < shape[axis]:
            notes.append(f"Only {len(visited)} of the {shape[axis]} planned positions were stored.")
        del axes[axis]
    check_scene(path, scene, len(names))

    channels = getattr(file.metadata, "channels", None) or []
    x = y = z = None
    if channels:  # an axis that is not calibrated still reports a step of 1
        steps = zip(
            channels[0].volume.axesCalibration, channels[0].volume.axesCalibrated, strict=True
        )
        x, y, z = (step if is_calibrated else None for step, is_calibrated in steps)
    stored = Scene(
        "".join("C" if axis == "S" else axis if axis in "TZCYX" else "?" for axis in axes),
        (level,),
        file.dtype,
        is_rgb="S" in axes,
        pixel_size_um=(z, y, x),
        channel_names=tuple(c.channel.name for c in channels),
        channel_colours=tuple(tuple(c.channel.color[:3]) for c in channels),
        scene_names=tuple(names),
        notes=tuple(notes),
    )
    if "T" in axes:
        firsts = tuple(slice(None) if axis == "T" else 0 for axis in axes[: present.ndim])
        times = _times(file, numbers[firsts].tolist(), present[firsts])
        stored = timed(stored, times, _period(file))
    return with_one_channel_axis(without_absent(stored, present))


def _times(file: Any, numbers: list[int], present: Mask) -> dict[int, float]:
    """Of the frames with these numbers. The public way builds all of each frame's metadata."""
    if file.is_legacy or b"CustomData|AcqTimesCache!" not in file._rdr.chunkmap:
        return {}
    stamps = file._rdr._cached_frame_times()
    return {t: stamps[n] / 1000 for t, n in enumerate(numbers) if present[t] and n < len(stamps)}


def _period(file: Any) -> float | None:
    """Of the time loop, or of its longest phase: as it turned out, or else as it was planned."""
    for loop in file.experiment:
        if loop.type in ("TimeLoop", "NETimeLoop"):
            phases = getattr(loop.parameters, "periods", None)
            phase = max(phases, key=lambda phase: phase.count) if phases else loop.parameters
            if hasattr(phase, "periodMs"):
                return seconds(phase.periodDiff.avg or phase.periodMs, "ms")
    return None


def _present(file: Any, shape: tuple[int, ...]) -> Mask:
    """Which frames were stored. The library gives zeros for the others, and no public list."""
    present = np.zeros(shape, bool)
    if file.is_legacy:
        present.flat[: file.attributes.sequenceCount] = True
    else:
        present.flat[[n for n in file._rdr._frame_offsets if n < present.size]] = True
    return present
