"""MRC and CCP4 maps, as electron microscopes write them."""

import math
import warnings
from pathlib import Path
from typing import Any

import mrcfile
import numpy as np

from segapp.core.arrays import Array
from segapp.core.errors import FileError
from segapp.core.scene import Level, Scene
from segapp.io.readers.common import check_scene, micrometres

_IMOD_STAMP, _STAMP_OFFSET, _SIGNED_FLAG = 1146047817, 152, 1
_RGB_MODE = 16
_VOLUME_STACKS = range(401, 631)  # space groups
_ROW_ORDER = (
    "Rows are in the file's order. Fiji and IMOD draw an MRC file from the bottom up, so flip the "
    "mask vertically to lay it over the image there."
)


def read(path: Path, scene: int) -> Scene:
    check_scene(path, scene, 1)
    # Many microscopes leave out the format's stamps, which only a permissive reading forgives.
    with (
        warnings.catch_warnings(action="ignore"),
        mrcfile.open(path, permissive=True, header_only=True) as file,
    ):
        header, voxel, is_series = file.header, file.voxel_size, file.header.ispg == 0
    dtype = _dtype(path, header)
    axes, shape = "?YX" if is_series else "ZYX", [int(header.nz), int(header.ny), int(header.nx)]
    if int(header.ispg) in _VOLUME_STACKS and header.mz > 0 and header.nz % header.mz == 0:
        axes, shape[:1] = "TZYX", [int(header.nz // header.mz), int(header.mz)]
    if header.mode == _RGB_MODE:
        axes, shape = axes + "C", [*shape, 3]
    offset = header.nbytes + int(header.nsymbt)
    size, end = path.stat().st_size, offset + math.prod(shape) * dtype.itemsize
    if size < end or min(shape) < 0:
        raise FileError(f"{path} is cut off: it has {size:,} bytes and should have {end:,}.")

    def read_block(key: tuple[slice, ...]) -> Array:
        return np.array(np.memmap(path, dtype, "r", offset, tuple(shape))[key])

    # The header says which axis of the specimen the sections, rows and columns run along.
    order = [int(header.maps), int(header.mapr), int(header.mapc)]
    order = order if sorted(order) == [1, 2, 3] else [3, 2, 1]
    z, y, x = (micrometres(float(voxel.item()[axis - 1]), "angstrom") for axis in order)
    levels = (Level(tuple(shape), read_block),)
    return Scene(axes, levels, dtype, "C" in axes, (z, y, x), notes=(_ROW_ORDER,))


def _dtype(path: Path, header: Any) -> np.dtype[np.generic]:
    if header.mode == _RGB_MODE:
        return np.dtype(np.uint8)
    if header.mode in (3, 101):
        kind = "complex numbers" if header.mode == 3 else "values packed in 4 bits"
        raise FileError(f"{path} holds {kind} (mode {header.mode}), which segapp does not read.")
    dtype: np.dtype[np.generic] = mrcfile.utils.data_dtype_from_header(header)
    if dtype.kind == "i" and _is_unsigned(header, np.iinfo(dtype.str).max):
        return np.dtype(dtype.str.replace("i", "u"))
    return dtype


def _is_unsigned(header: Any, most_signed: int) -> bool:
    """The standard of 2014 calls whole numbers signed. Earlier bytes were not, nor are IMOD's."""
    stamp, flags = np.frombuffer(header.tobytes(), header.mode.dtype, 2, _STAMP_OFFSET)
    if header.mode == 0 and stamp == _IMOD_STAMP:
        return not flags & _SIGNED_FLAG
    if header.dmin < header.dmax and (header.dmin < 0 or header.dmax > most_signed):
        return bool(header.dmin >= 0)
    return bool(header.mode == 0 and header.nversion // 10 != 2014)
