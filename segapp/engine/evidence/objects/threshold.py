"""Objects without a model: a local threshold, parted at valleys and necks."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Mask
from segapp.core.boxes import Box
from segapp.core.lazy import lazy
from segapp.engine.evidence.interface import Inputs
from segapp.engine.evidence.objects.evidence import Detector
from segapp.engine.evidence.objects.image import Mixture, ObjectImage
from segapp.engine.evidence.objects.levels import least_contrast, threshold_foreground
from segapp.engine.evidence.objects.rims import trim_rims
from segapp.engine.evidence.objects.valleys import valley_distances, valley_distances_within
from segapp.engine.graph.weights import Distances
from segapp.engine.pixels.resample import values_on_grid
from segapp.engine.pixels.runs import Runs
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels


@dataclass(frozen=True, eq=False)
class ThresholdDetector(Detector):
    inputs: Inputs

    @property
    def channels(self) -> tuple[int, ...]:
        return self.inputs.chosen_channels

    @lazy
    def image(self) -> ObjectImage:
        mixture = Mixture(self.inputs, self.channels)
        polarity = mixture.given_polarity or mixture.guess_polarity()
        diameter = mixture.given_diameter or mixture.guess_diameter(polarity)
        return ObjectImage(mixture, polarity, diameter)

    @lazy
    def foreground(self) -> Mask:
        image = self.image
        return self.inputs.run(
            threshold_foreground,
            image.signal,
            image.smoothed_signal.values,
            image.levels,
            image.diameter,
            self.inputs.settings.detection,
        )

    def distances(self, superpixels: Superpixels, borders: Borders) -> Distances:
        return valley_distances(self.image, superpixels, borders)

    def distances_within(self, box: Box, superpixels: Superpixels, borders: Borders) -> Distances:
        return valley_distances_within(self.image, box, superpixels, borders)

    def faintness(self, superpixels: Superpixels) -> Floats:
        levels = self.image.levels
        contrasts = values_on_grid(levels.contrast, superpixels.centroids, self.inputs.volume.shape)
        least = least_contrast(levels.statistics, self.inputs.settings.detection)
        return least / np.maximum(contrasts, least)

    @property
    def smallest_share(self) -> float:
        return 0.15 if self.image.signal.ndim == 2 else 0.05

    def with_true_rims(self, runs: Runs) -> Runs:
        smoothed, detection = self.image.smoothed_signal, self.inputs.settings.detection
        return trim_rims(runs, smoothed.values, self.image.levels, smoothed.spacing, detection)
