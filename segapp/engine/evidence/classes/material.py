"""Classes without a model: a superpixel's material is its colour or stains, and its texture."""

import warnings
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats
from segapp.core.errors import SettingsError
from segapp.core.lazy import lazy
from segapp.core.settings import FIELDS
from segapp.engine.evidence.classes.affinity import affinity_links
from segapp.engine.evidence.colour import FINE_COMPACTNESS, Colours
from segapp.engine.evidence.interface import Evidence, Inputs, Links
from segapp.engine.graph.topology import Topology, connect
from segapp.engine.pixels.features import Features
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

_STAIN_UNITS = 50  # feature units in an optical density of 1


@dataclass(eq=False)
class MaterialEvidence(Evidence):
    """The graph also joins superpixels that look alike."""

    inputs: Inputs

    @lazy
    def pixels(self) -> Colours:
        scaling = self.inputs.scaling_of(self.channels)
        return Colours(self.inputs, scaling, self.inputs.compactness(FINE_COMPACTNESS))

    @property
    def n_segments(self) -> int:
        count = self.inputs.sampled_pixels
        return self.inputs.n_segments(min(max(count // 50, 100), 8000, count))

    def _touching(self, superpixels: Superpixels, borders: Borders) -> Topology:
        return self.inputs.run(connect, len(superpixels), borders.pairs)

    def node_features(self, superpixels: Superpixels, borders: Borders) -> Floats:
        run, settings, features = self.inputs.run, self.inputs.settings, self.pixels.features
        touching = self._touching(superpixels, borders)
        roughness = run(measure_roughness, features, superpixels, touching)
        return run(
            material_features, features, superpixels, roughness, settings.stains, settings.texture
        )

    def links(self, superpixels: Superpixels, borders: Borders) -> Links:
        features = self.node_features(superpixels, borders)
        return self.inputs.run(affinity_links, features, self._touching(superpixels, borders))

    def uses(self, name: str) -> bool:
        settings, volume = self.inputs.settings, self.inputs.volume
        is_idle = name == "stains" and settings.stains == "none" and not volume.is_rgb
        return FIELDS[name].applies(settings) and not is_idle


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
