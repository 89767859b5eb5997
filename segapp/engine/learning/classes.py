"""Learn classes from strokes, and the pipeline that applies them.

Stored models depend on `describe`. A change to it needs a new model format.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from segapp.core.arrays import Array, Floats, Ints, Labels
from segapp.core.errors import ImageError
from segapp.core.fields import AUTO
from segapp.core.lazy import lazy
from segapp.core.model import ClassModel, Forest
from segapp.core.progress import checkpoint
from segapp.core.settings import FIELDS, Settings
from segapp.core.volume import Volume, channel_indices
from segapp.engine.cache import StageCache
from segapp.engine.classes.pipeline import ClassPipeline
from segapp.engine.features import Features, Scaling, find_scaling
from segapp.engine.learning.forest import grow_forest, vote
from segapp.engine.learning.pyramid import Pyramid, build_pyramid, rings, sample
from segapp.engine.pipeline import Pipeline
from segapp.engine.resample import smooth
from segapp.engine.scaling import Range
from segapp.engine.superpixels import Superpixels

_SCALES = 1, 2, 4, 8, 16
_STENCILS = rings(*(ring for s in _SCALES for ring in ((0, 1, s), (1.5 * s, 6, s))))
_TEXTURES = rings(*((0, 1, s) for s in (1.4, 4, 11)))
_ANGLES = 2 * np.pi * np.arange(6) / 6
_HARMONICS = np.array([f(n * _ANGLES) for n in (1, 2) for f in (np.cos, np.sin)], np.float32) / 3
FEATURES_PER_CHANNEL = 4 * len(_SCALES) + len(_TEXTURES)
_MOST_PER_CLASS = 1500
_UNGROWN = Forest(*np.zeros((5, 0)))
_SUPERPIXEL_SIZE = 32  # pixels
_PULL, _DIFFUSION_STEPS = 14, 14

Views = tuple[tuple[tuple[Pyramid, Pyramid], ...], ...]
"""For each plane and channel, the pyramids of its values and of its fine detail."""


def build_views(features: Features) -> Views:
    def pair(plane: Floats) -> tuple[Pyramid, Pyramid]:
        detail = np.abs(plane - smooth(plane[None], 1.5, (1, 1, 1))[0])
        return build_pyramid(plane, _STENCILS[:, 2]), build_pyramid(detail, _TEXTURES[:, 2])

    return tuple(tuple(map(pair, planes)) for planes in features.planes.swapaxes(0, 1))


def describe(views: Views, points: Array) -> Floats:
    """Level, slope and two curvatures at five scales, and texture; one column per (z, y, x)."""
    features = np.empty((len(views[0]) * FEATURES_PER_CHANNEL, len(points)), np.float32)
    zs = np.rint(points[:, 0]).astype(int)
    for z in np.unique(zs):
        places, rows = points[zs == z, 1:], []
        axes = np.broadcast_to((0, 1), places.shape)
        for values, detail in views[z]:
            samples = sample(values, _STENCILS, places, axes).reshape(len(_SCALES), 7, -1)
            level, ring = samples[:, 0], samples[:, 1:]
            waves = _HARMONICS @ ring
            slope, saddle = np.hypot(waves[:, 0], waves[:, 1]), np.hypot(waves[:, 2], waves[:, 3])
            rows += [level, level - ring.mean(1), np.sqrt(slope), np.sqrt(saddle)]
            rows.append(np.sqrt(np.abs(sample(detail, _TEXTURES, places, axes))))
        features[:, zs == z] = np.vstack(rows)
    return features


def teach_classes(
    examples: Sequence[tuple[Volume, Labels]],
    settings: Settings,
    cache: StageCache | None = None,
    least: int = 2,
) -> ClassModel:
    """Strokes are 1..K, and 0 is unmarked. All images are scaled alike, as later ones will be."""
    run = cache or StageCache()
    volumes = [volume for volume, _ in examples]
    scalings = [
        run(find_scaling, v, channel_indices(v.channel_names, settings.channels)) for v in volumes
    ]
    first = scalings[0]
    alike = [
        [(r.low, r.high) for r in s.ranges]
        for s, v in zip(scalings, volumes, strict=True)
        if v.data.dtype == volumes[0].data.dtype and len(s.ranges) == len(first.ranges)
    ]
    ranges = zip(np.min(alike, 0)[:, 0].tolist(), np.max(alike, 0)[:, 1].tolist(), strict=True)
    names = tuple(volumes[0].channel_names[c] for c in first.channels)
    model = ClassModel(
        settings, _UNGROWN, (), names, first.is_colour, volumes[0].data.dtype.name, tuple(ranges)
    )

    marked = [np.flatnonzero(strokes) for _, strokes in examples]
    answers = np.concatenate([s.ravel()[m] for (_, s), m in zip(examples, marked, strict=True)])
    ids = np.unique(answers)
    if not least <= len(ids) <= 255:
        raise ImageError(f"Teaching takes strokes of 2 to 255 classes, and these have {len(ids)}.")
    rng = np.random.default_rng(settings.seed)
    chosen = np.sort(
        np.concatenate(
            [rng.permutation(np.flatnonzero(answers == i))[:_MOST_PER_CLASS] for i in ids]
        )
    )
    painted, anywhere, start = [], [], 0
    for volume, pixels in zip(volumes, marked, strict=True):
        checkpoint("Learning classes")
        views = TaughtClassPipeline(volume, settings, run, model).views
        here = pixels[chosen[(chosen >= start) & (chosen < start + len(pixels))] - start]
        painted.append(describe(views, np.column_stack(np.unravel_index(here, volume.shape))))
        points = rng.integers(0, volume.shape, (2000, 3))
        anywhere.append(
            describe(views, points if volume.mask is None else points[volume.mask[tuple(points.T)]])
        )
        start += len(pixels)
    forest = grow_forest(np.hstack(painted).T, answers[chosen], settings.seed)
    # People paint about as much of a rare class as of a common one, which makes it seem common.
    survey = np.hstack(anywhere)
    shares = (vote(forest, survey).sum(0) + 1) / (survey.shape[1] + 1)
    votes = (forest.votes * np.sqrt(shares)).astype(np.float32)
    return replace(model, forest=replace(forest, votes=votes), ids=tuple(ids.tolist()))


def classes_found_in(sample: Volume, settings: Settings) -> ClassModel:
    """For the tiles of a large image, which would not agree if each were clustered alone."""
    settings = settings.replace(n_segments=AUTO)
    return teach_classes([(sample, ClassPipeline(sample, settings).labels)], settings, least=1)


class TaughtClassPipeline(Pipeline):
    """The model judges each superpixel, and the graph lets like neighbours settle doubts."""

    model: ClassModel

    @lazy
    def scaling(self) -> Scaling:
        own, model = self.run(find_scaling, self.whole.volume, self.channels), self.model
        if model.is_colour and self.volume.is_rgb and len(self.channels) == 3:
            own = Scaling(self.channels, (own.ranges * 3)[:3], True)  # even if it is all grey
        names = tuple(self.volume.channel_names[c] for c in own.channels)
        named = [
            n for n in zip(names, model.channel_names, strict=False) if not any(map(_is_generic, n))
        ]
        if (len(names), own.is_colour) != (len(model.channel_names), model.is_colour) or any(
            ours.casefold() != theirs.casefold() for ours, theirs in named
        ):
            raise ImageError(
                f"The model learned on the channels {', '.join(model.channel_names)}, and here "
                f"they are {', '.join(names)}. Choose the same, or teach on images like this."
            )
        if self.volume.data.dtype.name != model.dtype:
            return own
        ranges = (
            Range(*limits, r.noise) for limits, r in zip(model.ranges, own.ranges, strict=True)
        )
        return replace(own, ranges=tuple(ranges))

    def usual_n_segments(self, pixels: int) -> float:
        return min(pixels // _SUPERPIXEL_SIZE, 300_000)

    @property
    def iterations(self) -> int:
        return 1

    @property
    def class_count(self) -> int:
        return max(self.model.ids)

    def uses(self, name: str) -> bool:
        return name in ("mode", "channels", "n_segments", "compactness", "sigma", "weight_sigma")

    @lazy
    def views(self) -> Views:
        return self.run(build_views, self.features)

    @lazy
    def probabilities(self) -> Floats:
        """Of each class, for each superpixel."""
        return self.run(
            _probabilities,
            self.model.forest,
            self.run(_describe_nodes, self.views, self.superpixels),
            self.borders.pairs,
            self.weights,
        )

    @lazy
    def node_labels(self) -> Ints:
        labels: Ints = np.array(self.model.ids, np.int32)[self.probabilities.argmax(1)]
        return labels


class SampledClassPipeline(TaughtClassPipeline):
    """For a part of a large image. The settings act through the model that they gave its sample."""

    def uses(self, name: str) -> bool:
        return name != "embedding_dim" and FIELDS[name].applies(self.settings)

    @property
    def n_clusters(self) -> int:
        return self.class_count


def _is_generic(name: str) -> bool:
    return name.startswith("channel ") or name in ("red", "green", "blue")


def _describe_nodes(views: Views, superpixels: Superpixels) -> Floats:
    """In chunks that fit the processor's cache."""
    chunks = np.array_split(superpixels.centroids, 1 + len(superpixels) // 4096)
    return np.hstack([describe(views, chunk) for chunk in chunks])


def _probabilities(forest: Forest, features: Floats, pairs: Ints, weights: Floats) -> Floats:
    """The forest's votes, diffused a short way over the graph."""
    size = features.shape[1]
    own = shared = vote(forest, features)
    pulls = (_PULL * weights).astype(np.float32).repeat(2)
    links = sparse.csr_array((pulls, (pairs.ravel(), pairs[:, ::-1].ravel())), shape=(size, size))
    totals = 1 + links.sum(1)[:, None]
    for _ in range(_DIFFUSION_STEPS):
        shared = (own + links @ shared) / totals
    return shared
