"""MRC and CCP4 maps, as electron microscopes write them."""

import warnings
from pathlib import Path

import mrcfile
import numpy as np

from segapp.core.arrays import Array
from segapp.core.errors import FileError
from segapp.core.image import Level, Scene
from segapp.io.readers.common import check_scene, micrometres


def read(path: Path, scene: int) -> Scene:
    check_scene(path, scene, 1)
    # Many microscopes leave out the format's stamps, which only a permissive reading forgives.
    with (
        warnings.catch_warnings(action="ignore"),
        mrcfile.open(path, permissive=True, header_only=True) as file,
    ):
        header, voxel, is_series = file.header, file.voxel_size, file.header.ispg == 0
    dtype = mrcfile.utils.data_dtype_from_header(header)
    shape = int(header.nz), int(header.ny), int(header.nx)
    offset = header.nbytes + int(header.nsymbt)
    size, end = path.stat().st_size, offset + shape[0] * shape[1] * shape[2] * dtype.itemsize
    if size < end or min(shape) < 0:
        raise FileError(f"{path} is cut off: it has {size:,} bytes and should have {end:,}.")

    def read_block(key: tuple[slice, ...]) -> Array:
        return np.array(np.memmap(path, dtype, "r", offset, shape)[key])

    # The header says which axis of the specimen the sections, rows and columns run along.
    order = [int(header.maps), int(header.mapr), int(header.mapc)]
    order = order if sorted(order) == [1, 2, 3] else [3, 2, 1]
    z, y, x = (micrometres(float(voxel.item()[axis - 1]), "angstrom") for axis in order)
    axes = "?YX" if is_series else "ZYX"
    return Scene(axes, (Level(shape, read_block),), dtype, pixel_size_um=(z, y, x))
