"""Objects without a model: a local threshold, parted at valleys and necks."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Mask
from segapp.core.boxes import Box
from segapp.core.fields import AUTO
from segapp.core.lazy import lazy
from segapp.engine.evidence.interface import Inputs
from segapp.engine.evidence.objects.evidence import Detector
from segapp.engine.evidence.objects.grain import LARGEST_GRAIN, is_grain
from segapp.engine.evidence.objects.haze import is_haze
from segapp.engine.evidence.objects.image import ObjectImage
from segapp.engine.evidence.objects.levels import least_contrast, threshold_foreground
from segapp.engine.evidence.objects.plain import plain_image
from segapp.engine.evidence.objects.rims import trim_rims
from segapp.engine.evidence.objects.specks import SPECK_LEVEL
from segapp.engine.evidence.objects.valleys import (
    firmer_along_rods,
    valley_distances,
    valley_distances_within,
)
from segapp.engine.graph.weights import Distances
from segapp.engine.pixels.resample import values_on_grid
from segapp.engine.pixels.runs import Runs
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

# In square or cubic pixels; a smaller object has no shape to tell it from dirt. The second
# is a ball 10 pixels across.
_LEAST_SMALL_OBJECT = {2: 100, 3: 520}
_SMALL_CONTRAST = 0.7  # of the brightest objects'
_SMALL_MARGIN = 15.0  # noise deviations
_TINY_SPECK = 1.8  # times the brightest objects' contrast, where it has not set the scale
# Of the typical size. In a stack, what is larger and as brilliant is condensed chromatin.
_LARGEST_SPECK = {2: 0.5, 3: 0.13}


@dataclass(frozen=True, eq=False)
class ThresholdDetector(Detector):
    inputs: Inputs

    smallest_share = 0.15

    @property
    def channels(self) -> tuple[int, ...]:
        return self.inputs.chosen_channels

    @lazy
    def image(self) -> ObjectImage:
        return plain_image(self.inputs, self.channels)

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
        distances = valley_distances(self.image, superpixels, borders)
        return self.inputs.run(
            firmer_along_rods, distances, superpixels, borders, self.image.signal
        )

    def distances_within(self, box: Box, superpixels: Superpixels, borders: Borders) -> Distances:
        return valley_distances_within(self.image, box, superpixels, borders)

    def faintness(self, superpixels: Superpixels, parts: Ints) -> Floats:
        levels = self.image.levels
        contrasts = values_on_grid(levels.contrast, superpixels.centroids, self.inputs.volume.shape)
        least = least_contrast(levels.statistics, self.inputs.settings.detection)
        return least / np.maximum(contrasts, least)

    @property
    def least_share(self) -> float:
        """Lower than for a fragment, so that small nuclei are kept among large ones."""
        image = self.image
        share = _LEAST_SMALL_OBJECT[image.ndim] / (image.typical_size * image.spacing[0])
        return min(max(share, self.smallest_share / 3), self.smallest_share)

    @property
    def is_blank(self) -> bool:
        image = self.image
        if image.diameter > LARGEST_GRAIN * image.finest_step or self.inputs.settings.detection > 0:
            return False
        return self.inputs.run(is_grain, image.inputs.volume, self.channels, image.signal)

    def is_credible(self, superpixels: Superpixels, parts: Ints) -> Mask | bool:
        """What is far smaller than usual must be about as bright as the rest: no less, no more."""
        image, brightness = self.image, superpixels.means[:, 0]
        if self.inputs.settings.min_size != AUTO or not len(parts):
            return True
        levels, shape = image.levels, self.inputs.volume.shape
        shares = np.bincount(parts, superpixels.areas) / image.typical_size
        peaks, heights = np.zeros((2, len(shares)))
        floors = values_on_grid(levels.background, superpixels.centroids, shape)
        np.maximum.at(peaks, parts, brightness)
        np.maximum.at(heights, parts, brightness - floors)
        statistics = levels.statistics
        is_clear = heights > max(
            _SMALL_CONTRAST * statistics.top_contrast, _SMALL_MARGIN * statistics.noise
        )
        is_speck = (peaks > SPECK_LEVEL) & (heights > _TINY_SPECK * statistics.top_contrast)
        is_speck |= image.signal.mixing.has_specks & (peaks > 0.9 * SPECK_LEVEL)
        is_credible: Mask = (shares >= self.smallest_share) | is_clear
        is_credible &= (shares >= _LARGEST_SPECK[image.ndim]) | ~is_speck
        return is_credible if image.ndim == 2 else is_credible & ~is_haze(image, superpixels, parts)

    def with_true_rims(self, runs: Runs) -> Runs:
        smoothed, detection = self.image.smoothed_signal, self.inputs.settings.detection
        return trim_rims(runs, smoothed.values, self.image.levels, smoothed.spacing, detection)
