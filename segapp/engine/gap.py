"""Read the number of clusters from the gap in a spectrum."""

import numpy as np

from segapp.core.arrays import Floats


def spectral_gap(values: Floats, plain: float) -> int:
    """How many eigenvalues lie before the gap.

    `plain` is about the second eigenvalue of a featureless image of the same size. Eigenvalues far
    below it are parts that stand out; those above it are mostly waves across the image.
    """
    if len(values) < 2:
        return 1
    counts = np.arange(1, len(values))
    rise = np.diff(np.log(values + 0.3 * plain))
    return int(counts[np.argmax(rise * np.sqrt(counts))])
