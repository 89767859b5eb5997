"""The colours of stains, and the way back from CIELAB to the light that they let through."""

import numpy as np

from segapp.core.arrays import Floats

# Ruifrok and Johnston's optical densities in red, green and blue.
_VECTORS = {
    "haematoxylin": (0.65, 0.7, 0.29),
    "eosin": (0.07, 0.99, 0.11),
    "DAB": (0.27, 0.57, 0.78),
}
_XYZ_FROM_RGB = (
    (0.412453, 0.357580, 0.180423),
    (0.212671, 0.715160, 0.072169),
    (0.019334, 0.119193, 0.950227),
)
_D65 = 0.95047, 1.0, 1.08883


def stain_vectors(*names: str) -> Floats:
    """A row of unit length for each."""
    vectors = np.array([_VECTORS[name] for name in names])
    units: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return units


def lab_to_rgb(lab: Floats) -> Floats:
    """Rows of sRGB from 0 to 1. What lies outside the gamut is clipped."""
    y = (lab[..., 0] + 16) / 116
    roots = np.stack([y + lab[..., 1] / 500, y, np.maximum(y - lab[..., 2] / 200, 0)], axis=-1)
    xyz = np.where(roots > 0.2068966, roots**3, (roots - 16 / 116) / 7.787) * _D65
    linear = (xyz @ np.linalg.inv(_XYZ_FROM_RGB).T).clip(0, 1)
    rgb: Floats = np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
    return rgb
