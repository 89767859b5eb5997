"""The percentiles by which a distribution of particle sizes is reported."""

import numpy as np

from segapp.core.arrays import Ints
from segapp.engine.measure.tables import Units

_PERCENTS = 10, 50, 90


def size_percentiles(sizes: Ints, units: Units) -> dict[str, float]:
    """Of the equivalent diameter, by number."""
    unit_ball = np.pi / 4 if units.ndim == 2 else np.pi / 6
    diameters = (sizes * np.prod(units.strides[-units.ndim :]) / unit_ball) ** (1 / units.ndim)
    values = np.percentile(diameters, _PERCENTS) if len(sizes) else np.full(3, np.nan)
    return {f"d{p}_{units.length}": float(v) for p, v in zip(_PERCENTS, values, strict=True)}
