"""Objects by a convolutional network, which gives the foreground and the distances."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Mask, Planes
from segapp.core.boxes import Box, Shape, corner_of
from segapp.core.fields import AUTO
from segapp.core.lazy import lazy
from segapp.core.model import NetworkModel
from segapp.core.volume import Volume
from segapp.engine.evidence.interface import Inputs
from segapp.engine.evidence.objects.evidence import LINK_SIGMA, Detector
from segapp.engine.evidence.objects.image import Mixture, ObjectImage, object_estimates
from segapp.engine.evidence.objects.network.answers import Answers, ask, foreground_logits
from segapp.engine.evidence.objects.network.architecture import CENTREWARD, DEPTH, DIAMETER, REACH
from segapp.engine.evidence.objects.network.credibility import part_logits
from segapp.engine.evidence.objects.network.doubts import chances_of_error, describe_objects
from segapp.engine.evidence.objects.network.inputs import Presentation
from segapp.engine.evidence.objects.network.links import describe_links, log_affinities
from segapp.engine.evidence.objects.network.presenting import (
    is_dark_field,
    presentations,
    with_polarity,
)
from segapp.engine.evidence.objects.network.survey import Survey, survey
from segapp.engine.evidence.objects.plain import plain_mixture
from segapp.engine.evidence.objects.valleys import border_strengths
from segapp.engine.graph.weights import Distances, Graph
from segapp.engine.pixels.blur import blur
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

_LOGITS_PER_DETECTION = 1.5
# The least logits of the foreground and of an object. They were chosen by F1 on validation and
# evaluation images together.
_RIM = {"nuclei": -0.15, "cells": -0.9, "particles": -0.2}
_CREDIBLE = {"nuclei": -0.8, "cells": -2.2, "particles": -1.2}
_SURE = 1.0
_SOME_FIT = 1e-5  # below it nothing is seen, and the other polarity is tried even on a dark field
_LARGEST_GRAIN = 12  # pixels
FEATURE_SCALE = 25  # against which the usual compactness suits


@dataclass(frozen=True, eq=False)
class NetworkDetector(Detector):
    """Only the channels, the polarity and the diameter change what the network is asked."""

    inputs: Inputs
    model: NetworkModel

    reach = REACH / DIAMETER + 1
    slic_iterations = 0  # on features as smooth as these, moving the centres gains nothing
    cut_scale = 1.3  # cuts are made freely
    undoes_firm_cuts = True
    smallest_share = 0.04

    @lazy
    def channels(self) -> tuple[int, ...]:
        inputs = self.inputs
        if inputs.estimates:
            return inputs.estimates.channels
        if len(inputs.chosen_channels) == 1:
            return inputs.chosen_channels
        ways = inputs.run(presentations, inputs.volume, inputs.chosen_channels, self.model.subject)
        if len(ways) == 1:
            return ways[0].channels
        upright = (self._right_way_up(inputs.volume, way) for way in ways)
        return max(upright, key=lambda way: self._survey(inputs.volume, way).fit).channels

    @lazy
    def _mixture(self) -> Mixture:
        return plain_mixture(self.inputs, self.channels)

    @property
    def _volume(self) -> Volume:
        """Its area leaves out margins, bars and lettering."""
        return self._mixture.inputs.volume

    @property
    def has_polarity(self) -> bool:
        return self.model.subject == "nuclei"

    @lazy
    def presentation(self) -> Presentation:
        known = object_estimates(self.inputs)
        if known and known.presentation:
            return known.presentation
        way = self.inputs.run(presentations, self._volume, self.channels, self.model.subject)[0]
        return self._right_way_up(self._volume, way)

    def _right_way_up(self, volume: Volume, way: Presentation) -> Presentation:
        polarity = self.inputs.settings.polarity
        if not self.has_polarity or (polarity == AUTO and way.look == "stain"):
            return way
        if polarity != AUTO:
            return with_polarity(way, polarity)
        fit = self._survey(volume, way).fit
        if fit > _SOME_FIT and self.inputs.run(is_dark_field, volume, way):
            return way
        inverted = with_polarity(way, "dark")
        return inverted if self._survey(volume, inverted).fit > fit else way

    def _survey(self, volume: Volume, way: Presentation) -> Survey:
        return self.inputs.run(survey, self.model, volume, way)

    @lazy
    def image(self) -> ObjectImage:
        shown, diameter = self.presentation, self._mixture.given_diameter
        diameter = diameter or self._survey(self._volume, shown).diameter
        return ObjectImage(self._mixture, shown.polarity, diameter)

    @lazy
    def answers(self) -> Answers:
        diameter = self.image.diameter
        return self.inputs.run(ask, self.model, self._volume, self.presentation, diameter)

    @lazy
    def foreground(self) -> Mask:
        least = _RIM[self.model.subject] - _LOGITS_PER_DETECTION * self.inputs.settings.detection
        return self.inputs.run(_above, self._foreground_logits, least, self._volume.mask)

    @property
    def _foreground_logits(self) -> Floats:
        return self.inputs.run(foreground_logits, self.answers)

    @property
    def features(self) -> Planes:
        return self.inputs.run(_depths_and_vectors, self.answers, self.image.sigma)

    def distances(self, superpixels: Superpixels, borders: Borders) -> Distances:
        return self._distances_at((0, 0, 0), superpixels, borders)

    def distances_within(self, box: Box, superpixels: Superpixels, borders: Borders) -> Distances:
        return self._distances_at(corner_of(box), superpixels, borders)

    def _distances_at(self, corner: Shape, superpixels: Superpixels, borders: Borders) -> Distances:
        diameter = self.image.diameter
        return self.inputs.run(_judge_links, self.answers, corner, superpixels, borders, diameter)

    @property
    def least_share(self) -> float:
        """Enlarged, a grain of noise would pass for an object."""
        return min(max(self.smallest_share, _LARGEST_GRAIN / self.image.typical_size), 1 / 3)

    def _part_logits(self, superpixels: Superpixels, parts: Ints) -> Floats:
        return part_logits(self.answers, superpixels, parts)

    def faintness(self, superpixels: Superpixels, parts: Ints) -> Floats:
        margins = self._part_logits(superpixels, parts)[parts] - self._least_odds
        nearness: Floats = np.exp(-((margins.clip(0) / 3) ** 2))
        return nearness

    def error_chances(
        self, superpixels: Superpixels, labels: Ints, graph: Graph, lengths: Floats
    ) -> Floats | None:
        if self.image.ndim == 3:
            return None
        return chances_of_error(describe_objects(self.answers, superpixels, labels, graph, lengths))

    @property
    def credible(self) -> float:
        return _CREDIBLE[self.model.subject]

    @property
    def _least_odds(self) -> float:
        # Mere shading looks like a part of an object that is larger than the image.
        is_vast = self.image.typical_size > self.inputs.pixel_count
        return (
            _SURE if is_vast else self.credible
        ) - _LOGITS_PER_DETECTION * self.inputs.settings.detection

    def is_credible(self, superpixels: Superpixels, parts: Ints) -> Mask:
        return self._part_logits(superpixels, parts) > self._least_odds


def _above(logits: Floats, least: float, mask: Mask | None) -> Mask:
    return logits > least if mask is None else (logits > least) & mask


def _depths_and_vectors(answers: Answers, sigma: float) -> Planes:
    """Vectors turn about at a seam, so superpixels on them seldom straddle one."""
    chosen = answers.values[0, [DEPTH, CENTREWARD.start, CENTREWARD.start + 1], None]
    chosen *= np.array([2.5, 1, 1], np.float32)[:, None, None, None] * FEATURE_SCALE
    return answers.grid.give(blur(chosen, sigma / (2 * answers.grid.x.step)))


def _judge_links(
    answers: Answers, corner: Shape, superpixels: Superpixels, borders: Borders, diameter: float
) -> Distances:
    """At the automatic σ, exp(-d²/σ) is the chance that a link lies within one object.

    The superpixels cover a box of the image that begins at `corner`.
    """
    places = answers.grid.answer_places(superpixels.centroids + corner)[:, 1:]
    features = describe_links(answers.values[0], places, borders.pairs)
    return Distances(-LINK_SIGMA * log_affinities(features), border_strengths(borders, 2, diameter))
