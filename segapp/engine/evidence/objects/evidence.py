"""Evidence for objects. A detector judges the pixels and links; the rest is the same for all."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from segapp.core.arrays import Floats, Ints, Mask, Planes
from segapp.core.boxes import Box
from segapp.core.fields import AUTO
from segapp.core.settings import MOST_SUPERPIXELS
from segapp.engine.evidence.estimates import ObjectEstimates
from segapp.engine.evidence.interface import Evidence, Inputs, Links
from segapp.engine.evidence.objects.image import ObjectImage, object_estimates
from segapp.engine.evidence.objects.network.inputs import Presentation
from segapp.engine.evidence.objects.valleys import SUPERPIXELS_ACROSS
from segapp.engine.graph.topology import connect_components
from segapp.engine.graph.weights import Distances, Graph
from segapp.engine.pixels.runs import Runs
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels
from segapp.engine.superpixels.seams import refine_seams

LINK_SIGMA = 100.0
"""The automatic σ, for which detectors scale their distances."""


class Detector(Protocol):
    """What tells objects from the background and each other. A member with a body has a default."""

    @property
    def channels(self) -> tuple[int, ...]:
        """Those of the chosen channels that show the objects."""

    @property
    def image(self) -> ObjectImage:
        """Those channels, with the objects' polarity and diameter."""

    @property
    def foreground(self) -> Mask: ...

    @property
    def features(self) -> Planes:
        """What SLIC clusters. The first is lowest at the seams between objects."""
        return self.image.smoothed

    @property
    def slic_iterations(self) -> int:
        return 1

    @property
    def presentation(self) -> Presentation | None:
        return None

    @property
    def has_polarity(self) -> bool:
        """Whether it matters if objects are bright or dark."""
        return True

    @property
    def reach(self) -> float:
        """How many diameters around a tile must be seen with it."""
        return 2.5

    def distances(self, superpixels: Superpixels, borders: Borders) -> Distances:
        """One for each border. At `LINK_SIGMA`, a link within an object weighs about 1."""

    def distances_within(self, box: Box, superpixels: Superpixels, borders: Borders) -> Distances:
        """The same for the superpixels of one object that is to be split, in the box's pixels."""

    def faintness(self, superpixels: Superpixels, parts: Ints) -> Floats:
        """For each superpixel, from 0 to 1: how near it or its part is to being left out."""

    def error_chances(
        self, superpixels: Superpixels, labels: Ints, graph: Graph, lengths: Floats
    ) -> Floats | None:
        """For each label from 1, how likely it is to be wrong, if that has been learned."""
        return None

    @property
    def smallest_share(self) -> float:
        """Of the typical size: what is smaller is a fragment."""

    @property
    def least_share(self) -> float:
        """Of the typical size: the automatic `min_size`."""
        return self.smallest_share

    @property
    def cut_scale(self) -> float:
        """What cuts cost over these links, compared with those over valleys and necks."""
        return 1.0

    @property
    def undoes_firm_cuts(self) -> bool:
        """Whether links say by themselves where objects part, whatever their shape."""
        return False

    @property
    def is_blank(self) -> bool:
        """Whether a whole image holds only noise, whatever the foreground says."""
        return False

    def is_credible(self, superpixels: Superpixels, parts: Ints) -> Mask | bool:
        """Which parts of the foreground, from 0, may be objects."""
        return True

    def with_true_rims(self, runs: Runs) -> Runs:
        return runs

    def completed(self, estimates: ObjectEstimates) -> ObjectEstimates:
        """With whatever else the detector's tiles must share."""
        return estimates


@dataclass(eq=False)
class ObjectEvidence(Evidence):
    """The superpixels cover only the foreground, so the graph's cuts part the objects."""

    inputs: Inputs
    detector: Detector

    @property
    def slic_iterations(self) -> int:
        return self.detector.slic_iterations

    @property
    def channels(self) -> tuple[int, ...]:
        return self.detector.channels

    @property
    def pixels(self) -> ObjectImage:
        return self.detector.image

    @property
    def foreground(self) -> Mask:
        return self.detector.foreground

    @property
    def planes(self) -> Planes:
        return self.inputs.run(_first_of, self.detector.features)

    @property
    def clustered(self) -> Planes:
        return self.detector.features

    @property
    def n_segments(self) -> int:
        image = self.pixels
        side = max(image.diameter / SUPERPIXELS_ACROSS, 2 * image.finest_step)
        size = np.prod([max(side / step, 1) for step in image.spacing[-image.ndim :]])
        return self.inputs.n_segments(min(int(self.inputs.sampled_pixels / size), MOST_SUPERPIXELS))

    def links(self, superpixels: Superpixels, borders: Borders) -> Links:
        topology = self.inputs.run(connect_components, len(superpixels), borders.pairs)
        return Links(self.detector.distances(superpixels, borders), LINK_SIGMA, topology)

    def uses(self, name: str) -> bool:
        return super().uses(name) and (name != "polarity" or self.detector.has_polarity)

    def value_of(self, name: str) -> Any | None:
        if name in ("polarity", "diameter"):
            return getattr(self.pixels, name)
        return self.min_size if name == "min_size" else None

    @property
    def min_size(self) -> int:
        if self.inputs.settings.min_size != AUTO:
            return self.inputs.settings.min_size
        return max(4, round(self.detector.least_share * self.pixels.typical_size))

    @property
    def is_blank(self) -> bool:
        known = object_estimates(self.inputs)
        return known.is_blank if known else self.detector.is_blank

    def is_credible(self, superpixels: Superpixels, parts: Ints) -> Mask | bool:
        return not self.is_blank and self.detector.is_credible(superpixels, parts)

    def with_true_seams(self, runs: Runs, smoothed: Floats) -> Runs:
        """`smoothed` is the first feature under the runs, which may cover only a box."""
        image = self.pixels
        radius = max(image.diameter / SUPERPIXELS_ACROSS, 1.5 * image.finest_step)
        return refine_seams(runs, smoothed, image.spacing, radius)

    def with_true_outlines(self, runs: Runs) -> Runs:
        """From objects that are made of whole superpixels."""
        seamed = self.with_true_seams(runs, self.clustered[0])
        return self.detector.with_true_rims(seamed)

    def estimate(self) -> ObjectEstimates:
        image = self.pixels
        mixing, levels = image.signal.mixing, image.levels.statistics
        shown = self.detector.presentation
        return self.detector.completed(
            ObjectEstimates(mixing, image.polarity, image.diameter, levels, self.is_blank, shown)
        )


def _first_of(planes: Planes) -> Planes:
    return planes[:1]
