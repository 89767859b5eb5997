"""NumPy's format. The record follows as a second array, which one `numpy.load` never reaches."""

from pathlib import Path

import numpy as np

from segapp.io.writers.common import MaskExport


def write(path: Path, mask: MaskExport) -> None:
    with path.open("wb") as file:
        np.save(file, mask.squeezed(np.int32, np.uint64), allow_pickle=False)
        np.save(file, np.array(mask.record), allow_pickle=False)
