"""Objects in a stack, of which a network sees one plane at a time."""

from dataclasses import dataclass

from segapp.core.arrays import Mask, Planes
from segapp.core.boxes import Box
from segapp.core.lazy import lazy
from segapp.engine.evidence.objects.levels import threshold_foreground
from segapp.engine.evidence.objects.network.detector import NetworkDetector
from segapp.engine.evidence.objects.rims import trim_rims
from segapp.engine.evidence.objects.valleys import valley_distances, valley_distances_within
from segapp.engine.graph.weights import Distances
from segapp.engine.pixels.runs import Runs
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

_LENIENCE = 2.0  # in steps of `detection`; like `credible`, it was chosen on two stacks of embryos


@dataclass(frozen=True, eq=False)
class StackDetector(NetworkDetector):
    """Valleys and necks give the links, because they see across planes."""

    slic_iterations = 1
    cut_scale = 1.0
    undoes_firm_cuts = False
    credible = -2.0  # the sections at an object's poles are faint

    @lazy
    def foreground(self) -> Mask:
        """In one plane, the blur above a nucleus looks like a nucleus. Its brightness tells."""
        detection, image, run = self.inputs.settings.detection, self.image, self.inputs.run
        if self.model.subject != "nuclei":
            return self.likely(detection)
        smoothed = image.smoothed_signal.values
        bright = run(
            threshold_foreground, image.signal, smoothed, image.levels, image.diameter, detection
        )
        return run(_both, bright, self.likely(detection + _LENIENCE))

    @property
    def features(self) -> Planes:
        return self.image.smoothed

    def distances(self, superpixels: Superpixels, borders: Borders) -> Distances:
        return valley_distances(self.image, superpixels, borders)

    def distances_within(self, box: Box, superpixels: Superpixels, borders: Borders) -> Distances:
        return valley_distances_within(self.image, box, superpixels, borders)

    def with_true_rims(self, runs: Runs) -> Runs:
        if self.model.subject != "nuclei":
            return runs
        smoothed, detection = self.image.smoothed_signal, self.inputs.settings.detection
        return trim_rims(runs, smoothed.values, self.image.levels, smoothed.spacing, detection)


def _both(first: Mask, second: Mask) -> Mask:
    return first & second
