"""Objects by a taught model, which decides the foreground and the distances."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, special

from segapp.core.arrays import Floats, Ints, Mask, frozen
from segapp.core.boxes import Box, Shape, corner_of
from segapp.core.lazy import lazy
from segapp.core.model import Network, ObjectModel
from segapp.core.volume import Volume
from segapp.engine.evidence.interface import Inputs
from segapp.engine.evidence.objects.blobs import Blobs
from segapp.engine.evidence.objects.evidence import LINK_SIGMA, Detector
from segapp.engine.evidence.objects.image import Mixture, ObjectImage, on_square_pixels
from segapp.engine.evidence.objects.levels import fill_holes
from segapp.engine.evidence.objects.network.presenting import NUCLEAR_NAME
from segapp.engine.evidence.objects.perceptron.network import predict
from segapp.engine.evidence.objects.perceptron.patches import (
    PLACE_FEATURES,
    describe_links,
    describe_places,
)
from segapp.engine.evidence.objects.signal import Signal
from segapp.engine.evidence.objects.valleys import (
    border_strengths,
    link_geometry,
    valley_distances,
    valley_distances_within,
)
from segapp.engine.evidence.pyramid import Pyramid, build_pyramid
from segapp.engine.graph.weights import Distances
from segapp.engine.pixels.resample import coarse_shape, is_oblong, resize, values_on_grid
from segapp.engine.pixels.scaling import find_range
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

_SAMPLES_ACROSS = 9  # places at which the foreground is judged, across a typical object
_SURE = 3.3  # a logit
_CREDIBLE = 1.6  # the least mean logit of an object
_LOGITS_PER_DETECTION = 1.5
_CONCLUSIVE = 20  # sure blobs, past which the other polarity is not tried


@dataclass(frozen=True, eq=False)
class PerceptronDetector(Detector):
    """Rims stay as they are found: a model has learned where they are drawn."""

    inputs: Inputs
    model: ObjectModel

    @lazy
    def channels(self) -> tuple[int, ...]:
        """A stain's three colours, or else the one channel that is named or looks like nuclei."""
        inputs, chosen = self.inputs, self.inputs.chosen_channels
        if inputs.estimates:
            return inputs.estimates.channels
        if len(chosen) == 1 or self.model.blobs is None:
            return chosen
        mixture = Mixture(inputs, chosen)
        if len(mixture.scaling.channels) == 1 or mixture.signal.mixing.is_stain:
            return chosen
        if mixture.scaling.is_colour:
            chosen = inputs.run(_colours_in_use, inputs.volume, chosen)
        named = [c for c in chosen if NUCLEAR_NAME.search(inputs.volume.channel_names[c])]
        return (named[0] if named else max(chosen, key=self._fit_of),)

    def _fit_of(self, channel: int) -> float:
        """The area that looks like objects. By their count, organelles would outvote nuclei."""
        alone = Mixture(self.inputs, (channel,))
        diameters, odds = self._judged_blobs(alone, alone.given_polarity or "bright")
        return float(odds**3 @ diameters**2)

    def _sure_blobs(self, mixture: Mixture, polarity: str) -> float:
        """How many blobs of one polarity the model takes for objects, the surest counting most."""
        return float((self._judged_blobs(mixture, polarity)[1] ** 3).sum())

    def _judged_blobs(self, mixture: Mixture, polarity: str) -> tuple[Floats, Floats]:
        assert self.model.blobs
        pyramids, bright = self._pyramids_of(mixture.signal), polarity == "bright"
        return self.inputs.run(_judge_blobs, self.model.blobs, pyramids, mixture.blobs, bright)

    def _pyramids_of(self, signal: Signal) -> tuple[Pyramid, ...]:
        """A model learns on square pixels, so it is shown no others."""
        return self.inputs.run(_build_pyramids, on_square_pixels(self.inputs, signal))

    @lazy
    def image(self) -> ObjectImage:
        mixture = Mixture(self.inputs, self.channels)
        polarity = mixture.given_polarity or self._find_polarity(mixture)
        diameter = mixture.given_diameter or self._find_diameter(mixture, polarity)
        return ObjectImage(mixture, polarity, diameter)

    def _find_polarity(self, mixture: Mixture) -> str:
        guess = mixture.guess_polarity()
        if self.model.blobs is None or mixture.signal.mixing.is_stain:
            return guess
        other, sure = "dark" if guess == "bright" else "bright", self._sure_blobs(mixture, guess)
        is_overruled = sure < _CONCLUSIVE and self._sure_blobs(mixture, other) > 2 * sure + 3
        return other if is_overruled else guess

    def _find_diameter(self, mixture: Mixture, polarity: str) -> float:
        if self.model.blobs is None:
            return mixture.guess_diameter(polarity)
        diameters, odds = self._judged_blobs(mixture, polarity)
        if (odds**2).sum() < 0.05:
            return mixture.guess_diameter(polarity)
        middle = np.quantile(
            diameters, 0.5, weights=odds**2 * diameters**0.5, method="inverted_cdf"
        )
        weights = odds**2 * np.exp(-(np.log(diameters / middle) ** 2) / 0.3)
        typical = float(np.exp(np.average(np.log(diameters), weights=weights)))
        return mixture.from_square_pixels(typical)

    @lazy
    def pyramids(self) -> tuple[Pyramid, ...]:
        return self._pyramids_of(self.image.signal)

    @lazy
    def logits(self) -> Floats:
        diameter = self.image.diameter / self.image.finest_step
        return self.inputs.run(_foreground_logits, self.model.foreground, self.pyramids, diameter)

    @lazy
    def foreground(self) -> Mask:
        image, detection = self.image, self.inputs.settings.detection
        return self.inputs.run(_likely, self.logits, image.signal, image.diameter, detection)

    @property
    def _knows_links(self) -> bool:
        """The model knows links within a plane only."""
        return self.image.signal.ndim == 2

    def distances(self, superpixels: Superpixels, borders: Borders) -> Distances:
        if not self._knows_links:
            return valley_distances(self.image, superpixels, borders)
        return self._learned_distances((0, 0, 0), superpixels, borders)

    def distances_within(self, box: Box, superpixels: Superpixels, borders: Borders) -> Distances:
        if not self._knows_links:
            return valley_distances_within(self.image, box, superpixels, borders)
        return self._learned_distances(corner_of(box), superpixels, borders)

    def _learned_distances(
        self, corner: Shape, superpixels: Superpixels, borders: Borders
    ) -> Distances:
        run, image = self.inputs.run, self.image
        return run(
            _judge_links,
            self.model.links,
            self.pyramids[0],
            run(_shape_pyramid, self.logits),
            corner,
            superpixels,
            borders,
            image.signal,
            image.diameter,
        )

    @property
    def cut_scale(self) -> float:
        """Learned links are weak wherever the model is unsure, so cuts come cheaper."""
        return 0.357 if self._knows_links else 1.0

    @property
    def smallest_share(self) -> float:
        return 0.04

    def _logits_at(self, superpixels: Superpixels) -> Floats:
        return values_on_grid(self.logits, superpixels.centroids, self.inputs.volume.shape)

    def faintness(self, superpixels: Superpixels, parts: Ints) -> Floats:
        return (1 + (_CREDIBLE - self._logits_at(superpixels)) / 3).clip(0, 1)

    @property
    def is_blank(self) -> bool:
        """The model judges contrast locally, so grains of mere noise may look like objects."""
        image = self.image
        if self.model.blobs is None or self.inputs.settings.detection > 0:
            return False
        is_noise = self.inputs.run(_is_gaussian, image.smoothed_signal.values)
        return is_noise and self._sure_blobs(image.mixture, image.polarity) < 2

    def is_credible(self, superpixels: Superpixels, parts: Ints) -> Mask:
        """An object needs a core that the model is sure of; a smudge has none."""
        logits, areas = self._logits_at(superpixels), superpixels.areas
        means = np.bincount(parts, areas * logits, 1) / np.maximum(np.bincount(parts, areas, 1), 1)
        return means > _CREDIBLE - _LOGITS_PER_DETECTION * self.inputs.settings.detection


def _colours_in_use(volume: Volume, channels: tuple[int, ...]) -> tuple[int, ...]:
    """A colour that is nearly black holds only the blotches of compression."""
    highs = [find_range(volume.data[..., channel], volume.area).high for channel in channels]
    return tuple(c for c, high in zip(channels, highs, strict=True) if high >= 0.2 * max(highs))


def _is_gaussian(values: Floats) -> bool:
    """Whether values are spread evenly about their mean, and none stands out."""
    some = values[:, :: 1 + values.size // 100_000]
    mean, deviation = some.mean(), some.std() + 1e-9
    is_even = abs((((some - mean) / deviation) ** 3).mean()) < 0.2
    return bool(is_even and values.max() < mean + 6 * deviation)


def _build_pyramids(signal: Signal) -> tuple[Pyramid, ...]:
    return tuple(map(build_pyramid, signal.values))


def _describe_blobs(
    pyramids: tuple[Pyramid, ...], blobs: Blobs, bright: bool
) -> tuple[Ints, Floats]:
    """The indices of the strongest blobs of one polarity at each size, and their features."""
    chosen = blobs.strongest(bright)
    parts = [np.empty((PLACE_FEATURES, 0), np.float32)]
    for z in np.unique(blobs.places[chosen, 0]).astype(int):
        here = chosen[blobs.places[chosen, 0] == z]
        pyramid = (
            pyramids[z] if bright else Pyramid(frozen(100 - pyramids[z].values), pyramids[z].layout)
        )
        parts.append(describe_places(pyramid, blobs.places[here, 1:], blobs.diameters[here]))
    return chosen[np.argsort(blobs.places[chosen, 0], kind="stable")], np.hstack(parts)


def _judge_blobs(
    network: Network, pyramids: tuple[Pyramid, ...], blobs: Blobs, bright: bool
) -> tuple[Floats, Floats]:
    """The blobs' diameters, and how likely each is an object."""
    chosen, features = _describe_blobs(pyramids, blobs, bright)
    logits = predict(network, lambda part: features[:, part], len(chosen))
    return blobs.diameters[chosen], special.expit(logits[:, 0])


def _foreground_logits(network: Network, pyramids: tuple[Pyramid, ...], diameter: float) -> Floats:
    """The evidence for foreground on a grid that spans the image, plane by plane."""
    return np.array([_plane_logits(network, pyramid, diameter) for pyramid in pyramids])


def _plane_logits(network: Network, pyramid: Pyramid, diameter: float) -> Floats:
    """Judge a coarse grid, then a finer one only where the answer is uncertain."""
    _, height, width = pyramid.layout[0].tolist()
    finest = coarse_shape((1, height, width), (1, 1, 1), diameter / _SAMPLES_ACROSS)[1:]
    logits = np.zeros((1, 1), np.float32)
    for shape in tuple(-(-side // 3) for side in finest), finest:
        is_open = ndimage.maximum_filter(logits, 2) > -_SURE
        logits = resize(logits, shape).copy()
        cells = np.nonzero(
            (resize(is_open.astype(np.float32), shape) > 0) & (np.abs(logits) < 1.5 * _SURE)
        )
        points = (np.column_stack(cells) + 0.5) * (height / shape[0], width / shape[1]) - 0.5
        logits[cells] = _judge_places(network, pyramid, points, diameter)
    return logits


def _judge_places(network: Network, pyramid: Pyramid, points: Floats, diameter: float) -> Floats:
    logits = predict(
        network, lambda part: describe_places(pyramid, points[part], diameter), len(points)
    )
    return logits[:, 0].clip(-2 * _SURE, 2 * _SURE)


def _likely(logits: Floats, signal: Signal, diameter: float, detection: float) -> Mask:
    return fill_holes(
        resize(logits, signal.values.shape) > -_LOGITS_PER_DETECTION * detection, signal, diameter
    )


def _shape_pyramid(logits: Floats) -> Pyramid:
    return build_pyramid(np.tanh(logits[0] / 4))


def _judge_links(
    network: Network,
    pyramid: Pyramid,
    shape: Pyramid,
    corner: Shape,
    superpixels: Superpixels,
    borders: Borders,
    signal: Signal,
    diameter: float,
) -> Distances:
    """At the automatic σ, exp(-d²/σ) is the chance that a link lies within one object.

    The superpixels cover a box of the image that begins at `corner`.
    """
    middles, steps = (part[:, 1:] for part in link_geometry(superpixels, borders, signal))
    middles = middles + corner[1:]
    if is_oblong(signal.spacing):
        zoom = pyramid.layout[0, 1:] / signal.values.shape[1:]
        middles, steps = (middles + 0.5) * zoom - 0.5, steps * zoom
    logits = predict(
        network,
        lambda part: describe_links(pyramid, shape, middles[part], steps[part], diameter),
        len(middles),
    )
    squared = -LINK_SIGMA * special.log_expit(logits[:, 0].astype(float))
    return Distances(squared, border_strengths(borders, signal.ndim, diameter))
