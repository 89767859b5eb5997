"""OME-Zarr 0.4, the version that most viewers are written for.

The labels are in `labels/segapp`. The root describes the same arrays as an image, because readers
open a root only if it is one.
"""

from pathlib import Path
from typing import Any

import numpy as np
import zarr

from segapp.io.writers.common import BAND_ROWS, MaskExport

NAME = "segapp"
CHUNK = BAND_ROWS


def write(path: Path, mask: MaskExport) -> None:
    dtype = mask.dtype(np.uint32, np.uint64)
    levels = _create(path, mask, dtype)
    for t, z, rows, band in mask.blocks(dtype):
        plane = [index for axis, index in (("T", t), ("Z", z)) if axis in mask.axes]
        for number, level in enumerate(levels):
            step = 2**number
            part, top = band[-rows.start % step :: step, ::step], -(-rows.start // step)
            level[(*plane, slice(top, top + len(part)))] = part


def _create(path: Path, mask: MaskExport, dtype: np.dtype[Any]) -> list[Any]:
    """Lay out an empty pyramid, each level half the last in Y and X, and return its arrays."""
    shape, axes = mask.stored_shape, mask.axes
    root = zarr.open_group(path, mode="w", zarr_format=2)
    group = root.create_group("labels", attributes={"labels": [NAME]}).create_group(NAME)
    count = 1 + max(0, (max(shape[-2:]) - 1).bit_length() - CHUNK.bit_length())
    levels = [
        group.create_array(
            str(number),
            shape=(*shape[:-2], *(-(-side // 2**number) for side in shape[-2:])),
            chunks=(1,) * (len(shape) - 2) + (CHUNK, CHUNK),
            dtype=dtype,
            chunk_key_encoding={"name": "v2", "separator": "/"},
            fill_value=0,
        )
        for number in range(count)
    ]
    steps = dict(zip("TZYX", (mask.frame_interval_s, *mask.pixel_size_um), strict=True))
    label_metadata: Any = {"version": "0.4", "source": {"image": "../../"}}
    group.attrs.update(
        {"multiscales": _pyramid(axes, steps, count, ""), "image-label": label_metadata}
    )
    root.attrs.update(
        {"multiscales": _pyramid(axes, steps, count, f"labels/{NAME}/"), NAME: mask.record}
    )
    return levels


def _pyramid(axes: str, steps: dict[str, float | None], count: int, prefix: str) -> list[Any]:
    described = [
        {"name": axis.lower(), "type": "time" if axis == "T" else "space"}
        | ({"unit": "second" if axis == "T" else "micrometer"} if steps[axis] else {})
        for axis in axes
    ]
    datasets = []
    for number in range(count):
        scale = [(steps[axis] or 1.0) * (2**number if axis in "YX" else 1) for axis in axes]
        transform = {"type": "scale", "scale": scale}
        datasets.append({"path": f"{prefix}{number}", "coordinateTransformations": [transform]})
    return [{"version": "0.4", "name": NAME, "axes": described, "datasets": datasets}]
