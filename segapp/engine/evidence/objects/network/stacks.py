"""Objects in a stack, which a network sees in sections along all three axes."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Planes
from segapp.core.boxes import Shape
from segapp.core.lazy import lazy
from segapp.engine.evidence.estimates import ObjectEstimates
from segapp.engine.evidence.objects.image import object_estimates
from segapp.engine.evidence.objects.levels import Levels
from segapp.engine.evidence.objects.network.answers import foreground_logits
from segapp.engine.evidence.objects.network.architecture import DEPTH
from segapp.engine.evidence.objects.network.detector import FEATURE_SCALE, NetworkDetector
from segapp.engine.evidence.objects.network.sections import (
    CENTREWARD_3D,
    StackAnswers,
    ask_sections,
    section_step,
)
from segapp.engine.evidence.objects.network.stack_links import judge_stack_links
from segapp.engine.evidence.objects.network.stack_parts import stack_part_logits
from segapp.engine.evidence.objects.rims import trim_rims
from segapp.engine.graph.weights import Distances
from segapp.engine.pixels.blur import blur
from segapp.engine.pixels.resample import resize
from segapp.engine.pixels.runs import Runs
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

# What a nucleus's brightness adds to its logits, by its share of the nearest peak's. They were
# chosen on drawn stacks, and as generous as those allow, because people outline generously.
_RIM_SHARE, _BRIGHT_SHARE, _LOGITS_PER_SHARE = 0.24, 0.37, 30.0
_SUREST = 3.0  # logits; a halo may look sure, so dimness must be able to overrule it
_LEAST_PEAK = 5.0  # noise deviations


@dataclass(frozen=True, kw_only=True)
class StackEstimates(ObjectEstimates):
    section_share: float
    """Of the Z step: how far apart the network is shown the planes."""


@dataclass(frozen=True, eq=False)
class StackDetector(NetworkDetector):
    credible = 1.3  # chosen on drawn stacks and two embryos, where it leaves out dim granules

    @lazy
    def answers(self) -> StackAnswers:
        shown, diameter, step = self.presentation, self.image.diameter, self._section_step
        return self.inputs.run(ask_sections, self.model, self._volume, shown, diameter, step)

    @property
    def _section_step(self) -> float:
        known = object_estimates(self.inputs)
        if isinstance(known, StackEstimates):
            return known.section_share * self._volume.spacing[0]
        return self.inputs.run(section_step, self._volume, self.presentation.main)

    def completed(self, estimates: ObjectEstimates) -> ObjectEstimates:
        share = self._section_step / self._volume.spacing[0]
        return StackEstimates(**vars(estimates), section_share=share)

    @property
    def _foreground_logits(self) -> Floats:
        if self.model.subject != "nuclei":
            return super()._foreground_logits
        smoothed, levels = self.image.smoothed_signal.values, self.image.levels
        return self.inputs.run(_logits_with_brightness, self.answers, smoothed, levels)

    @property
    def features(self) -> Planes:
        return self.inputs.run(_depths_and_vectors, self.answers, self.image.sigma)

    def _distances_at(self, corner: Shape, superpixels: Superpixels, borders: Borders) -> Distances:
        run, diameter = self.inputs.run, self.image.diameter
        return run(judge_stack_links, self.answers, corner, superpixels, borders, diameter)

    def _part_logits(self, superpixels: Superpixels, parts: Ints) -> Floats:
        return stack_part_logits(self.answers, superpixels, parts, self.image.typical_size)

    def with_true_rims(self, runs: Runs) -> Runs:
        if self.model.subject != "nuclei":
            return runs
        smoothed, detection = self.image.smoothed_signal, self.inputs.settings.detection
        return trim_rims(runs, smoothed.values, self.image.levels, smoothed.spacing, detection)


def _logits_with_brightness(answers: StackAnswers, smoothed: Floats, levels: Levels) -> Floats:
    """In a section, the blur above a nucleus looks like a nucleus. Its brightness tells."""
    peaks = np.maximum(levels.contrast, np.float32(_LEAST_PEAK * levels.statistics.noise + 1e-6))
    shares = smoothed - resize(levels.background, smoothed.shape)
    shares /= resize(peaks, smoothed.shape)
    logits = foreground_logits(answers).clip(max=_SUREST)
    logits += _LOGITS_PER_SHARE * (shares.clip(max=_BRIGHT_SHARE) - _RIM_SHARE)
    return logits


def _depths_and_vectors(answers: StackAnswers, sigma: float) -> Planes:
    """Vectors turn about at a seam, so supervoxels on them seldom straddle one."""
    chosen = answers.values.swapaxes(0, 1)[[DEPTH, *CENTREWARD_3D]]
    chosen *= np.array([2.5, 1, 1, 1], np.float32)[:, None, None, None] * FEATURE_SCALE
    return answers.grid.give(blur(chosen, sigma / (2 * answers.grid.x.step), answers.spacing))
