"""The pipeline for objects with a taught model, which decides the foreground and the distances."""

import re

import numpy as np
from scipy import ndimage, special

from segapp.core.arrays import Floats, Ints, Mask, frozen
from segapp.core.fields import AUTO
from segapp.core.lazy import lazy
from segapp.core.model import Network, ObjectModel
from segapp.core.volume import Volume
from segapp.engine.borders import Borders
from segapp.engine.features import find_scaling
from segapp.engine.graph import Distances
from segapp.engine.learning.network import predict
from segapp.engine.learning.patches import PLACE_FEATURES, describe_links, describe_places
from segapp.engine.learning.pyramid import Pyramid, build_pyramid
from segapp.engine.objects.foreground import fill_holes
from segapp.engine.objects.links import border_strengths, link_geometry
from segapp.engine.objects.pipeline import ObjectPipeline
from segapp.engine.objects.signal import Signal, combine_channels
from segapp.engine.objects.survey import Survey
from segapp.engine.resample import coarse_shape, is_oblong, resize, values_at
from segapp.engine.runs import Runs
from segapp.engine.scaling import find_range
from segapp.engine.superpixels import Superpixels

_NUCLEAR_NAME = re.compile(
    r"dapi|hoechst|draq|to-?pro|sytox|h2b|histone|nuclei|nuclear|nucleus|\bdna\b", re.I
)
_SAMPLES_ACROSS = 9  # places at which the foreground is judged, across a typical object
_SURE = 3.3  # a logit
_CREDIBLE = 1.6  # the least mean logit of an object
_LOGITS_PER_DETECTION = 1.5
_CONCLUSIVE = 20  # sure blobs, past which the other polarity is not tried


class TaughtObjectPipeline(ObjectPipeline):
    model: ObjectModel

    @lazy
    def channels(self) -> tuple[int, ...]:
        """A stain's three colours, or else the one channel that is named or looks like nuclei."""
        chosen = self.chosen_channels
        if self.whole is not self:
            return self.whole.channels
        if len(chosen) == 1 or self.model.blobs is None:
            return chosen
        scaling = self.run(find_scaling, self.volume, chosen)
        if len(scaling.channels) == 1:
            return chosen
        if self.run(combine_channels, self.volume, scaling, None).is_stain:
            return chosen
        if scaling.is_colour:
            chosen = self.run(_colours_in_use, self.volume, chosen)
        named = [c for c in chosen if _NUCLEAR_NAME.search(self.volume.channel_names[c])]
        return (named[0] if named else max(chosen, key=self._fit_of),)

    def _fit_of(self, channel: int) -> float:
        """The area that looks like objects. By their count, organelles would outvote nuclei."""
        settings = self.settings.replace(channels=channel)
        alone = TaughtObjectPipeline(self.volume, settings, self.run, self.model)
        diameters, odds = alone._judged_blobs("dark" if settings.polarity == "dark" else "bright")
        return float(odds**3 @ diameters**2)

    def evidence(self, polarity: str) -> float:
        """How many blobs of one polarity the model takes for objects, the surest counting most."""
        return float((self._judged_blobs(polarity)[1] ** 3).sum())

    def _judged_blobs(self, polarity: str) -> tuple[Floats, Floats]:
        assert self.model.blobs
        pyramids = self.run(build_pyramids, self.on_square_pixels(self.whole.combined))
        return self.run(_judge_blobs, self.model.blobs, pyramids, self.survey, polarity == "bright")

    @lazy
    def polarity(self) -> str:
        if self.settings.polarity != AUTO or self.model.blobs is None or self.combined.is_stain:
            return self.guessed_polarity
        other = "dark" if self.guessed_polarity == "bright" else "bright"
        evidence = self.evidence(self.guessed_polarity)
        overruled = evidence < _CONCLUSIVE and self.evidence(other) > 2 * evidence + 3
        return other if overruled else self.guessed_polarity

    @lazy
    def diameter(self) -> float:
        if self.settings.diameter != AUTO or self.model.blobs is None:
            return self.guessed_diameter
        diameters, odds = self._judged_blobs(self.polarity)
        if (odds**2).sum() < 0.05:
            return self.guessed_diameter
        middle = np.quantile(
            diameters, 0.5, weights=odds**2 * diameters**0.5, method="inverted_cdf"
        )
        weights = odds**2 * np.exp(-(np.log(diameters / middle) ** 2) / 0.3)
        typical = float(np.exp(np.average(np.log(diameters), weights=weights)))
        return self.diameter_from_square_pixels(typical)

    @lazy
    def pyramids(self) -> tuple[Pyramid, ...]:
        """A model learns on square pixels, so it is shown no others."""
        return self.run(build_pyramids, self.on_square_pixels(self.signal))

    @lazy
    def logits(self) -> Floats:
        diameter = self.diameter / self.finest_step
        return self.run(foreground_logits, self.model.foreground, self.pyramids, diameter)

    @lazy
    def foreground(self) -> Mask:
        return self.run(_likely, self.logits, self.signal, self.diameter, self.settings.detection)

    @lazy
    def distances(self) -> Distances:
        if self.signal.ndim == 3:  # the model knows links within a plane only
            return self.valley_distances
        return self.run(
            _learned_distances,
            self.model.links,
            self.pyramids[0],
            self.run(shape_pyramid, self.logits),
            self.superpixels,
            self.borders,
            self.signal,
            self.diameter,
        )

    @property
    def cut_threshold(self) -> float:
        """Learned links are weak wherever there is doubt, so cuts come cheaper."""
        return super().cut_threshold * (0.357 if self.signal.ndim == 2 else 1)

    @property
    def _node_logits(self) -> Floats:
        zoom = np.array(self.logits.shape) / self.volume.shape
        return values_at(self.logits, (self.superpixels.centroids + 0.5) * zoom - 0.5)

    @property
    def faintness(self) -> Floats:
        return (1 + (_CREDIBLE - self._node_logits) / 3).clip(0, 1)

    @property
    def is_blank(self) -> bool:
        """The model judges contrast locally, so grains of mere noise may look like objects."""
        if self.model.blobs is None or self.settings.detection > 0:
            return False
        return (
            self.run(_is_gaussian, self.whole.smoothed_signal) and self.evidence(self.polarity) < 2
        )

    def is_credible(self, parts: Ints) -> Mask | bool:
        """An object needs a core that the model is sure of; a smudge has none."""
        if self.is_blank:
            return False
        logits = self._node_logits
        areas = self.superpixels.areas
        means = np.bincount(parts, areas * logits, 1) / np.maximum(np.bincount(parts, areas, 1), 1)
        return means > _CREDIBLE - _LOGITS_PER_DETECTION * self.settings.detection

    @property
    def smallest_share(self) -> float:
        return 0.04

    def with_true_rims(self, runs: Runs) -> Runs:
        """A model has learned where rims are drawn."""
        return runs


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


def build_pyramids(signal: Signal) -> tuple[Pyramid, ...]:
    return tuple(map(build_pyramid, signal.values))


def describe_blobs(
    pyramids: tuple[Pyramid, ...], survey: Survey, bright: bool
) -> tuple[Ints, Floats]:
    """The indices of the strongest blobs of one polarity at each size, and their features."""
    chosen = survey.strongest(bright)
    parts = [np.empty((PLACE_FEATURES, 0), np.float32)]
    for z in np.unique(survey.places[chosen, 0]).astype(int):
        here = chosen[survey.places[chosen, 0] == z]
        pyramid = (
            pyramids[z] if bright else Pyramid(frozen(100 - pyramids[z].values), pyramids[z].layout)
        )
        parts.append(describe_places(pyramid, survey.places[here, 1:], survey.diameters[here]))
    return chosen[np.argsort(survey.places[chosen, 0], kind="stable")], np.hstack(parts)


def _judge_blobs(
    network: Network, pyramids: tuple[Pyramid, ...], survey: Survey, bright: bool
) -> tuple[Floats, Floats]:
    """The blobs' diameters, and how likely each is an object."""
    chosen, features = describe_blobs(pyramids, survey, bright)
    logits = predict(network, lambda part: features[:, part], len(chosen))
    return survey.diameters[chosen], special.expit(logits[:, 0])


def foreground_logits(network: Network, pyramids: tuple[Pyramid, ...], diameter: float) -> Floats:
    """The evidence for foreground on a grid that spans the image, plane by plane."""
    return np.array([_plane_logits(network, pyramid, diameter) for pyramid in pyramids])


def _plane_logits(network: Network, pyramid: Pyramid, diameter: float) -> Floats:
    """Judge a coarse grid, then a finer one only where the answer is in doubt."""
    _, height, width = pyramid.layout[0].tolist()
    finest = coarse_shape((1, height, width), (1, 1, 1), diameter / _SAMPLES_ACROSS)[1:]
    logits = np.zeros((1, 1), np.float32)
    for shape in tuple(-(-side // 3) for side in finest), finest:
        doubt = ndimage.maximum_filter(logits, 2) > -_SURE
        logits = resize(logits, shape).copy()
        cells = np.nonzero(
            (resize(doubt.astype(np.float32), shape) > 0) & (np.abs(logits) < 1.5 * _SURE)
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


def shape_pyramid(logits: Floats) -> Pyramid:
    return build_pyramid(np.tanh(logits[0] / 4))


def _learned_distances(
    network: Network,
    pyramid: Pyramid,
    shape: Pyramid,
    superpixels: Superpixels,
    borders: Borders,
    signal: Signal,
    diameter: float,
) -> Distances:
    """At the automatic σ of 100, exp(-d²/σ) is the chance that a link lies within one object."""
    middles, steps = (part[:, 1:] for part in link_geometry(superpixels, borders, signal))
    if is_oblong(signal.spacing):
        zoom = pyramid.layout[0, 1:] / signal.values.shape[1:]
        middles, steps = (middles + 0.5) * zoom - 0.5, steps * zoom
    logits = predict(
        network,
        lambda part: describe_links(pyramid, shape, middles[part], steps[part], diameter),
        len(middles),
    )
    squared = -100 * special.log_expit(logits[:, 0].astype(float))
    return Distances(squared, border_strengths(borders, signal, diameter))
