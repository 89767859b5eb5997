"""What a kind of evidence is given, and what it gives to the pipeline.

Evidence works things out when first asked, and sends whatever takes time through `Inputs.run`.
"""

import math
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from segapp.core.arrays import Floats, Ints, Mask, Planes
from segapp.core.fields import AUTO
from segapp.core.settings import FIELDS, Settings
from segapp.core.volume import Volume, channel_indices
from segapp.engine.cache import StageCache
from segapp.engine.evidence.estimates import Estimates
from segapp.engine.graph.topology import Topology
from segapp.engine.graph.weights import Distances
from segapp.engine.pixels.features import find_scaling
from segapp.engine.pixels.runs import Runs
from segapp.engine.pixels.scaling import Scaling
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels


@dataclass(frozen=True, eq=False)
class Inputs:
    volume: Volume
    settings: Settings
    run: StageCache
    estimates: Estimates | None = None
    """Given for a part of an image. A whole image estimates each thing when it is needed."""

    @property
    def chosen_channels(self) -> tuple[int, ...]:
        return channel_indices(self.volume.channel_names, self.settings.channels)

    def scaling_of(self, channels: tuple[int, ...]) -> Scaling:
        if self.estimates:
            return self.estimates.scaling
        return self.run(find_scaling, self.volume, channels)

    @property
    def pixel_count(self) -> int:
        """Of the whole image."""
        placement = self.volume.placement
        return math.prod(placement.whole if placement else self.volume.shape)

    @property
    def sampled_pixels(self) -> int:
        """How many pixels decide what is automatic."""
        return self.estimates.sampled_pixels if self.estimates else math.prod(self.volume.shape)

    def n_segments(self, usual: float) -> int:
        """For the whole image: as set, or else as dense as `usual` are in the sampled pixels."""
        if self.settings.n_segments != AUTO:
            return min(self.settings.n_segments, self.pixel_count)
        return max(1, round(usual * (self.pixel_count / self.sampled_pixels)))

    def compactness(self, usual: float) -> float:
        return usual if self.settings.compactness == AUTO else self.settings.compactness


class Pixels(Protocol):
    """The image, scaled for the engine."""

    @property
    def scaling(self) -> Scaling: ...

    @property
    def compactness(self) -> float: ...

    @property
    def sigma(self) -> float:
        """Of the smoothing."""

    @property
    def smoothed(self) -> Planes: ...

    @property
    def planes(self) -> Planes: ...


@dataclass(frozen=True, eq=False)
class Links:
    distances: Distances
    sigma: float
    """A σ that suits these distances."""
    topology: Topology | None = None
    """By default, one link for each border between superpixels."""


@dataclass(frozen=True, eq=False)
class Verdict:
    """A label for each superpixel, from evidence that knows the ids beforehand."""

    labels: Ints
    uncertainty: Floats | None = None
    """From 0 to 1."""


class Evidence(Protocol):
    """Node features, a foreground and link distances. A member with a body has a default."""

    inputs: Inputs

    @property
    def channels(self) -> tuple[int, ...]:
        """Those that are looked at."""
        return self.inputs.chosen_channels

    @property
    def pixels(self) -> Pixels: ...

    @property
    def clustered(self) -> Planes:
        """What SLIC clusters."""
        return self.pixels.smoothed

    @property
    def planes(self) -> Planes:
        """What superpixels and their borders are measured on."""
        return self.pixels.planes

    @property
    def slic_iterations(self) -> int:
        return 6

    @property
    def foreground(self) -> Mask | None:
        """The pixels that superpixels cover; None means all."""
        return self.inputs.volume.mask

    @property
    def n_segments(self) -> int:
        """In the whole image."""

    def node_features(self, superpixels: Superpixels, borders: Borders) -> Floats:
        return superpixels.means

    def links(self, superpixels: Superpixels, borders: Borders) -> Links: ...

    def verdict(
        self, superpixels: Superpixels, borders: Borders, weights: Floats
    ) -> Verdict | None:
        """None leaves the labels to the graph's clusters or cuts."""
        return None

    def outlined(self, labels: Ints, superpixels: Superpixels, borders: Borders) -> Runs:
        """The pixels' labels, given the superpixels'."""
        return superpixels.runs.relabelled(np.append(0, labels))

    def uses(self, name: str) -> bool:
        """Whether a setting has any effect."""
        return FIELDS[name].applies(self.inputs.settings)

    def value_of(self, name: str) -> Any | None:
        """The value of a setting, if it is the evidence that works it out."""
        return None
