"""Classes without a model: a superpixel's material is its colour or stains, and its texture."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.core.errors import SettingsError
from segapp.core.lazy import lazy
from segapp.core.settings import FIELDS
from segapp.engine.evidence.classes.affinity import affinity_links
from segapp.engine.evidence.classes.rims import refine_rims
from segapp.engine.evidence.classes.shading import without_shading
from segapp.engine.evidence.classes.texture import measure_roughness
from segapp.engine.evidence.colour import FINE_COMPACTNESS, Colours
from segapp.engine.evidence.interface import Evidence, Inputs, Links
from segapp.engine.graph.topology import Topology, connect
from segapp.engine.graph.weights import Graph
from segapp.engine.pixels.features import Features
from segapp.engine.pixels.runs import Runs
from segapp.engine.pixels.stains import lab_to_rgb, stain_vectors
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

_STAIN_UNITS = 50  # feature units in an optical density of 1
# Fitted on drawn phases, the alloy and half of the blood images.
_LIGHTNESS = 0.4  # against hue, because it also varies with a specimen's thickness
_TEXTURE_UNITS = 40  # feature units in a factor of e in roughness
_SMOOTH = 2.0  # the roughness below which differences fade
_EDGES = 1.0, 2.0  # in looks and in texture, as multiples of the mean step between neighbours
_EVENING_STEPS = 10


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
        looks = run(material_looks, features, superpixels, borders, settings.stains)
        return run(material_features, looks, roughness, settings.texture, touching, borders)

    def outlined(self, labels: Ints, superpixels: Superpixels, borders: Borders) -> Runs:
        return self.inputs.run(refine_rims, labels, superpixels, borders, self.pixels.planes)

    def links(self, superpixels: Superpixels, borders: Borders) -> Links:
        features = self.node_features(superpixels, borders)
        return self.inputs.run(affinity_links, features, self._touching(superpixels, borders))

    def uses(self, name: str) -> bool:
        settings, volume = self.inputs.settings, self.inputs.volume
        is_idle = name == "stains" and settings.stains == "none" and not volume.is_rgb
        return FIELDS[name].applies(settings) and not is_idle


def material_looks(
    features: Features, superpixels: Superpixels, borders: Borders, stains: str
) -> Floats:
    """Each superpixel's colour or stains, as under even light."""
    means, is_colour = without_shading(superpixels, borders), features.scaling.is_colour
    if stains == "none":
        return means * [_LIGHTNESS, 1, 1] if is_colour else means
    if not is_colour:
        raise SettingsError("Stains can be separated only in an RGB image. Set stains to 'none'.")
    return _STAIN_UNITS * separate_stains(means, stains)


def material_features(
    looks: Floats, roughness: Floats, texture: float, touching: Topology, borders: Borders
) -> Floats:
    """Looks and texture, evened out between the image's edges but not across them."""
    grain = texture * _TEXTURE_UNITS * np.log1p(roughness / _SMOOTH)
    parts = [looks, grain[:, None]] if texture else [looks]
    features = np.hstack(parts)
    if not len(borders.pairs):
        return features
    openness = np.ones(len(borders.pairs))
    for part, edge in zip(parts, _EDGES, strict=False):
        steps = np.linalg.norm(np.subtract(*part[borders.pairs.T]), axis=1)
        openness *= np.exp(-((steps / max(edge * steps.mean(), 1)) ** 2))
    links = Graph(touching, 2 * openness * borders.lengths / borders.lengths.mean()).matrix()
    totals = 1 + links.sum(1)[:, None]
    for _ in range(_EVENING_STEPS):
        features = (features + links @ features) / totals
    return features


def separate_stains(lab: Floats, stains: str) -> Floats:
    """Optical densities of haematoxylin and of eosin or DAB, by Ruifrok and Johnston's vectors."""
    vectors = stain_vectors("haematoxylin", "eosin" if stains == "he" else "DAB")
    densities: Floats = -np.log10(np.maximum(lab_to_rgb(lab), 0.01)) @ np.linalg.pinv(vectors)
    return densities
