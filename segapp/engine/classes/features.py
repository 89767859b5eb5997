"""What a superpixel is made of: its colour or stains, and its texture."""

import warnings

import numpy as np

from segapp.core.arrays import Floats
from segapp.core.errors import SettingsError
from segapp.engine.features import Features
from segapp.engine.graph import Topology
from segapp.engine.superpixels import Superpixels

_STAIN_UNITS = 50  # feature units in an optical density of 1


def material_features(
    features: Features, superpixels: Superpixels, roughness: Floats, stains: str, texture: float
) -> Floats:
    means = superpixels.means
    if stains != "none":
        if not features.scaling.is_colour:
            raise SettingsError(
                "Stains can be separated only in an RGB image. Set stains to 'none'."
            )
        means = _STAIN_UNITS * separate_stains(means, stains)
    return np.column_stack([means, texture * roughness]) if texture else means


def separate_stains(lab: Floats, stains: str) -> Floats:
    """Optical densities of haematoxylin and of eosin or DAB, by Ruifrok and Johnston's vectors."""
    from skimage import color

    vectors = color.rgb_from_hed[[0, 1 if stains == "he" else 2]]
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    with warnings.catch_warnings(action="ignore"):  # a mean may lie just outside the gamut
        rgb = color.lab2rgb(lab)
    densities: Floats = -np.log10(np.maximum(rgb, 0.01)) @ np.linalg.pinv(vectors)
    return densities


def measure_roughness(features: Features, superpixels: Superpixels, topology: Topology) -> Floats:
    """The standard deviation within superpixels, as the median over each and its neighbours.

    The median keeps the superpixels along an edge from passing for a rough material.
    """
    squares = superpixels.runs.sums(features.planes**2, len(superpixels))[1:, 4:]
    variances = squares / superpixels.areas[:, None] - superpixels.means**2
    deviations = np.sqrt(np.maximum(variances, 0).sum(1))
    nodes, counts = np.arange(len(topology)), np.diff(topology.starts) + 1
    owners = np.append(nodes, nodes.repeat(counts - 1))
    values = np.append(deviations, deviations[topology.neighbours])
    middles = counts.cumsum() - counts + (counts - 1) // 2
    medians: Floats = values[np.lexsort((values, owners))[middles]]
    return medians
