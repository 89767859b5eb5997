"""Read the number of clusters from the gap in a spectrum."""

import numpy as np

from segapp.core.arrays import Floats

_SPREAD = 0.35  # how far from the expected count a gap may lie, as a logarithm


def spectral_gap(values: Floats, plain: float) -> int:
    """How many eigenvalues lie before the gap.

    `plain` is about the second eigenvalue of a featureless image of the same size. Those below it
    belong to parts that stand out, and those above to waves across the image; the gap is the
    widest relative step near where the one kind gives way to the other.
    """
    if len(values) < 2:
        return 1
    counts = np.arange(1, len(values))
    expected = max(1, int((values < 0.7 * plain).sum()))
    steps = np.diff(np.log(values + 0.3 * plain)) + 1e-3
    nearness = np.exp(-0.5 * (np.log(counts / expected) / _SPREAD) ** 2)
    return int(counts[np.argmax(steps * nearness)])
