"""Haematoxylin and DAB, by Ruifrok and Johnston's colour deconvolution."""

import numpy as np

from segapp.core.arrays import Floats

STAINS = "haematoxylin", "DAB"
_LEAST_LIGHT = 1 / 255  # of the glass's, since black has no logarithm


def optical_density(values: Floats, glass: float) -> Floats:
    """Of one colour. At 1 a tenth of the light passes."""
    densities: Floats = -np.log10(np.maximum(values / glass, _LEAST_LIGHT))
    return densities


def unmix(densities: Floats) -> Floats:
    """From rows of red, green and blue densities, a row for each of `STAINS`."""
    from skimage import color

    vectors = color.rgb_from_hed[[0, 2]]
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    stains: Floats = np.linalg.pinv(vectors).T @ densities
    return stains
