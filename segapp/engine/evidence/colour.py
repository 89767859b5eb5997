"""Colour and texture as evidence: neighbours belong together unless a salient border parts them."""

from dataclasses import dataclass

from segapp.core.arrays import Floats, Planes
from segapp.core.fields import AUTO
from segapp.core.lazy import lazy
from segapp.engine.evidence.interface import Evidence, Inputs, Links
from segapp.engine.graph.salience import border_salience
from segapp.engine.graph.topology import connect
from segapp.engine.graph.weights import (
    SALIENCE_SIGMA,
    automatic_sigma,
    neighbour_distances,
    round_figures,
    salient_distances,
)
from segapp.engine.pixels.blur import blur
from segapp.engine.pixels.features import Features, extract_features
from segapp.engine.pixels.scaling import Scaling
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels
from segapp.engine.threads import meanwhile

FINE_COMPACTNESS = 5.0
"""For small superpixels, which must bend further to follow a border."""
_SMALL_SIDE = 12  # pixels across a superpixel; about a small nucleus


@dataclass(frozen=True, eq=False)
class Colours:
    """The chosen channels on one scale, which is Lab for a colour image."""

    inputs: Inputs
    scaling: Scaling
    compactness: float

    @lazy
    def features(self) -> Features:
        return self.inputs.run(extract_features, self.inputs.volume, self.scaling)

    @property
    def planes(self) -> Planes:
        return self.features.planes

    @property
    def sigma(self) -> float:
        if self.inputs.settings.sigma != AUTO:
            return self.inputs.settings.sigma
        noise = self.scaling.noise
        frays_borders = noise > self.compactness / 5
        return round(min(0.5 + noise / 6, 2.0), 1) if frays_borders else 0.0

    @lazy
    def smoothed(self) -> Planes:
        if not self.sigma:
            return self.planes
        return self.inputs.run(blur, self.planes, self.sigma, self.features.spacing)


@dataclass(eq=False)
class ColourEvidence(Evidence):
    inputs: Inputs

    @lazy
    def pixels(self) -> Colours:
        inputs = self.inputs
        return Colours(inputs, inputs.scaling_of(self.channels), inputs.compactness(20.0))

    @property
    def n_segments(self) -> int:
        count = self.inputs.sampled_pixels
        usual = min(max(round(1.5 * count**0.5, -2), self.fewest_segments), 8000, -(-count // 16))
        return self.inputs.n_segments(usual)

    @property
    def slic_iterations(self) -> int:
        """Borders are refined afterwards, so few do, unless a thing may be just one superpixel."""
        return 6 if self.inputs.pixel_count < _SMALL_SIDE**2 * self.n_segments else 2

    @property
    def fewest_segments(self) -> int:
        return 800

    def links(self, superpixels: Superpixels, borders: Borders) -> Links:
        run, weight = self.inputs.run, self.inputs.settings.boundary_weight
        plain = run(neighbour_distances, superpixels, borders, 0)
        sigma = run(automatic_sigma, plain)
        if weight == 0 or not len(borders.pairs):
            return Links(plain, sigma)
        topology = meanwhile(run, connect, len(superpixels), borders.pairs)
        levels, share = self.salience(superpixels, borders), min(weight, 1)
        return Links(
            run(salient_distances, plain, levels, borders.lengths, weight),
            round_figures((1 - share) * sigma + share * SALIENCE_SIGMA),
            topology(),
        )

    def salience(self, superpixels: Superpixels, borders: Borders) -> Floats:
        """As a logarithm, for each border."""
        is_lab = self.pixels.scaling.is_colour
        return self.inputs.run(border_salience, superpixels, borders, self.planes, is_lab)


def colour_links(inputs: Inputs, superpixels: Superpixels, borders: Borders) -> Links:
    """From each pair of neighbours alone, which comes out the same in any tile."""
    run, estimates = inputs.run, inputs.estimates
    distances = run(neighbour_distances, superpixels, borders, inputs.settings.boundary_weight)
    if estimates and estimates.weight_sigma:
        return Links(distances, estimates.weight_sigma)
    return Links(distances, run(automatic_sigma, distances))
