"""NumPy's format. The record follows as a second array, which one `numpy.load` never reaches."""

from pathlib import Path

import numpy as np

from segapp.io.writers.common import MaskExport


def write(path: Path, mask: MaskExport) -> None:
    dtype = mask.dtype(np.int32, np.uint64)
    header = {"descr": dtype.str, "fortran_order": False, "shape": mask.stored_shape}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(band.data for *_, band in mask.blocks(dtype))
        np.save(file, np.array(mask.record), allow_pickle=False)
