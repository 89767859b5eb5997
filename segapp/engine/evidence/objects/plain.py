"""The image as it is seen without a model, where nothing but its statistics tells what is real.

A model of format 1 has learned on `Mixture` as it is, so what guards the statistics is added here.
"""

from dataclasses import dataclass, replace

import numpy as np

from segapp.core.lazy import lazy
from segapp.engine.evidence.estimates import Margins
from segapp.engine.evidence.interface import Inputs
from segapp.engine.evidence.objects.image import (
    Mixture,
    ObjectImage,
    object_estimates,
    on_square_pixels,
)
from segapp.engine.evidence.objects.levels import Levels, find_levels
from segapp.engine.evidence.objects.overlays import without_overlays
from segapp.engine.evidence.objects.signal import Signal
from segapp.engine.evidence.objects.silhouettes import Silhouettes, find_silhouettes
from segapp.engine.evidence.objects.speckles import speckled_diameter
from segapp.engine.evidence.objects.specks import despeckled_signal
from segapp.engine.pixels.resample import finest_step

_OUTVOTED = 1.5  # times the blobs' diameter; outlines that are larger overrule them
_FILLS_FRAME = 0.25


@dataclass(frozen=True, eq=False)
class PlainMixture(Mixture):
    """Its inputs' area leaves out what was painted on."""

    margins: Margins

    @lazy
    def signal(self) -> Signal:
        known = object_estimates(self.inputs)
        mixing = known.mixing if known else None
        signal = self.inputs.run(despeckled_signal, self.inputs.volume, self.scaling, mixing)
        if signal.mixing.margins == self.margins:
            return signal
        return self.inputs.run(_with_margins, signal, self.margins)

    @lazy
    def silhouettes(self) -> Silhouettes | None:
        return self.inputs.run(find_silhouettes, self.signal)

    def guess_polarity(self) -> str:
        if self.silhouettes and not self.signal.mixing.is_stain:
            return self.silhouettes.polarity
        return super().guess_polarity()

    def guess_diameter(self, polarity: str) -> float:
        voted, seen = super().guess_diameter(polarity), self.silhouettes
        if seen and seen.polarity == polarity and seen.diameter > _OUTVOTED * voted:
            return seen.diameter
        if polarity == "bright":
            signal = on_square_pixels(self.inputs, self.signal)
            spots = voted / finest_step(self.signal.spacing)
            if whole := self.inputs.run(speckled_diameter, signal, self.blobs, spots):
                return self.from_square_pixels(whole)
        return voted


def _with_margins(signal: Signal, margins: Margins) -> Signal:
    return replace(signal, mixing=replace(signal.mixing, margins=margins))


@dataclass(frozen=True, eq=False)
class PlainImage(ObjectImage):
    mixture: PlainMixture

    @lazy
    def levels(self) -> Levels:
        known, smoothed = object_estimates(self.inputs), self.smoothed_signal.values
        if known:
            return self.inputs.run(find_levels, self.signal, smoothed, self.diameter, known.levels)
        seen = self.mixture.silhouettes
        side = min(np.multiply(smoothed.shape, self.signal.spacing)[1:])
        is_large = seen and seen.polarity == self.polarity and seen.diameter > side / 2
        covered = seen.share if seen and is_large and seen.share > _FILLS_FRAME else 0.0
        return self.inputs.run(find_levels, self.signal, smoothed, self.diameter, None, covered)


def plain_mixture(inputs: Inputs, channels: tuple[int, ...]) -> PlainMixture:
    known = object_estimates(inputs)
    margins = known.mixing.margins if known else None
    unpainted = inputs.run(without_overlays, inputs.volume, channels, margins)
    return PlainMixture(replace(inputs, volume=unpainted.volume), channels, unpainted.margins)


def plain_image(inputs: Inputs, channels: tuple[int, ...]) -> PlainImage:
    mixture = plain_mixture(inputs, channels)
    polarity = mixture.given_polarity or mixture.guess_polarity()
    return PlainImage(mixture, polarity, mixture.given_diameter or mixture.guess_diameter(polarity))
