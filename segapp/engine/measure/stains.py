"""Haematoxylin and DAB, by Ruifrok and Johnston's colour deconvolution."""

import numpy as np

from segapp.core.arrays import Floats
from segapp.engine.pixels.stains import stain_vectors

STAINS = "haematoxylin", "DAB"
_LEAST_LIGHT = 1 / 255  # of the glass's, since black has no logarithm


def optical_density(values: Floats, glass: float) -> Floats:
    """Of one colour, in place. At 1 a tenth of the light passes."""
    values /= glass
    np.log10(np.maximum(values, _LEAST_LIGHT, out=values), out=values)
    values *= -1
    return values


def unmix(densities: Floats) -> Floats:
    """From rows of red, green and blue densities, a row for each of `STAINS`."""
    stains: Floats = np.linalg.pinv(stain_vectors(*STAINS)).T @ densities
    return stains
