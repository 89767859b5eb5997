"""Read the number of clusters from the gap in a spectrum."""

import numpy as np

from segapp.core.arrays import Floats

_SPREAD = 0.35  # how far short of the last candidate a gap may lie, as a logarithm


def spectral_gap(values: Floats, plain: float) -> int:
    """How many eigenvalues lie before the gap.

    `plain` is about the second eigenvalue of a featureless image of the same size. Those well below
    it belong to parts that stand out; the others are waves, which would cut up an even background.
    The gap is the widest relative step near the end of the first kind.
    """
    most = min(int((values < 0.5 * plain).sum()), len(values) - 1)
    if most < 2:
        return 1
    steps = np.diff(np.log(values[: most + 1] + 0.3 * plain)) + 1e-3
    nearness = np.exp(-0.5 * (np.log(np.arange(1, most + 1) / most) / _SPREAD) ** 2)
    return int(np.argmax(steps * nearness)) + 1
