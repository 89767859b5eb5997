"""The image as all detectors see it: one signal, in which objects of a known size are bright."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Planes, Spacing
from segapp.core.fields import AUTO
from segapp.core.lazy import lazy
from segapp.engine.evidence.estimates import ObjectEstimates
from segapp.engine.evidence.interface import Inputs
from segapp.engine.evidence.objects.blobs import Blobs, find_blobs
from segapp.engine.evidence.objects.levels import Levels, find_levels
from segapp.engine.evidence.objects.signal import (
    Signal,
    blurred,
    combine_channels,
    inverted,
    squared,
)
from segapp.engine.pixels.resample import finest_step, is_oblong
from segapp.engine.pixels.scaling import Scaling

_LEAST_DIAMETER = 2.0  # that the setting allows


def object_estimates(inputs: Inputs) -> ObjectEstimates | None:
    return inputs.estimates.objects if inputs.estimates else None


def on_square_pixels(inputs: Inputs, signal: Signal) -> Signal:
    return inputs.run(squared, signal) if is_oblong(signal.spacing) else signal


@dataclass(frozen=True, eq=False)
class Mixture:
    """Some channels as one signal, and what its blobs suggest about the objects."""

    inputs: Inputs
    channels: tuple[int, ...]

    @lazy
    def scaling(self) -> Scaling:
        return self.inputs.scaling_of(self.channels)

    @lazy
    def signal(self) -> Signal:
        known = object_estimates(self.inputs)
        mixing = known.mixing if known else None
        return self.inputs.run(combine_channels, self.inputs.volume, self.scaling, mixing)

    @lazy
    def blobs(self) -> Blobs:
        """In square pixels, on which a round object is a round blob."""
        return self.inputs.run(find_blobs, on_square_pixels(self.inputs, self.signal))

    @property
    def given_polarity(self) -> str | None:
        """By the settings or the estimates."""
        if self.inputs.settings.polarity != AUTO:
            return self.inputs.settings.polarity
        return known.polarity if (known := object_estimates(self.inputs)) else None

    @property
    def given_diameter(self) -> float | None:
        """By the settings or the estimates."""
        if self.inputs.settings.diameter != AUTO:
            return self.inputs.settings.diameter
        return known.diameter if (known := object_estimates(self.inputs)) else None

    def guess_polarity(self) -> str:
        # In crowded tissue the gaps stand out as much as the nuclei, but a stain is always dark.
        return "dark" if self.signal.mixing.is_stain or self.blobs.skew < 0 else "bright"

    def guess_diameter(self, polarity: str) -> float:
        return self.from_square_pixels(self.blobs.typical_diameter(bright=polarity == "bright"))

    def from_square_pixels(self, diameter: float) -> float:
        return max(round(diameter * finest_step(self.inputs.volume.spacing), 1), _LEAST_DIAMETER)


@dataclass(frozen=True, eq=False)
class ObjectImage:
    """Lengths are in pixels along X."""

    mixture: Mixture
    polarity: str
    diameter: float

    @property
    def inputs(self) -> Inputs:
        return self.mixture.inputs

    @property
    def scaling(self) -> Scaling:
        return self.mixture.scaling

    @lazy
    def signal(self) -> Signal:
        signal = self.mixture.signal
        return signal if self.polarity == "bright" else self.inputs.run(inverted, signal)

    @property
    def ndim(self) -> int:
        return 3 if self.inputs.volume.shape[0] > 1 else 2

    @property
    def spacing(self) -> Spacing:
        return self.inputs.volume.spacing

    @property
    def finest_step(self) -> float:
        """The side of a square pixel."""
        return finest_step(self.inputs.volume.spacing)

    @property
    def typical_size(self) -> float:
        """The pixels in a round object of the typical diameter."""
        ball = np.pi / 4 if self.ndim == 2 else np.pi / 6
        return float(ball * self.diameter**self.ndim / np.prod(self.spacing))

    @property
    def compactness(self) -> float:
        return self.inputs.compactness(15.0)

    @property
    def sigma(self) -> float:
        if self.inputs.settings.sigma != AUTO:
            return self.inputs.settings.sigma
        # At the least, noise is averaged over as many pixels whatever their shape.
        least = 0.7 * (self.spacing[1] ** 0.5 if is_oblong(self.spacing) else 1)
        return round(min(max(least, self.diameter / 20), 20), 1)

    @lazy
    def smoothed_signal(self) -> Signal:
        return self.inputs.run(blurred, self.signal, self.sigma)

    @property
    def smoothed(self) -> Planes:
        return self.smoothed_signal.planes

    @property
    def planes(self) -> Planes:
        return self.smoothed

    @lazy
    def levels(self) -> Levels:
        known, smoothed = object_estimates(self.inputs), self.smoothed_signal.values
        statistics = known.levels if known else None
        return self.inputs.run(find_levels, self.signal, smoothed, self.diameter, statistics)
