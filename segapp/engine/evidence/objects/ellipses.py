"""How long the pieces of a flat foreground are, and how nearly each is an ellipse."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Spacing
from segapp.engine.pixels.runs import ROW, START, STOP, Runs


@dataclass(frozen=True, eq=False)
class Ellipses:
    """For labels 0..count, from their second moments."""

    diameters: Floats
    """Of a disc of the same area, in pixels along X."""
    aspects: Floats
    """Length over width."""
    fits: Floats
    """Area over that of the ellipse: 1 for an ellipse, 0.95 for a box, 0.89 for two discs."""


def fit_ellipses(runs: Runs, count: int, spacing: Spacing) -> Ellipses:
    start, stop, y = (runs.spans[:, column].astype(np.float64) for column in (START, STOP, ROW))
    lengths, x = stop - start, (start + stop) / 2
    areas = np.maximum(np.bincount(runs.labels, lengths, count + 1), 1)

    def mean(values: Floats) -> Floats:
        return np.bincount(runs.labels, lengths * values, count + 1) / areas

    x, y = x - mean(x)[runs.labels], (y - mean(y)[runs.labels]) * spacing[1]
    xx, yy, xy = mean(x * x + lengths**2 / 12), mean(y * y + spacing[1] ** 2 / 12), mean(x * y)
    product = np.sqrt(np.maximum(xx * yy - xy**2, 1e-9))
    major = (xx + yy) / 2 + np.hypot((xx - yy) / 2, xy)
    areas = areas * spacing[1]
    return Ellipses(2 * np.sqrt(areas / np.pi), major / product, areas / (4 * np.pi * product))
