"""Learn an object model from images and their full masks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Array, Floats, Ints, Labels
from segapp.core.errors import ImageError
from segapp.core.fields import AUTO
from segapp.core.model import Network, ObjectModel
from segapp.core.progress import checkpoint
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.evidence.interface import Inputs
from segapp.engine.evidence.objects.image import Mixture
from segapp.engine.evidence.objects.perceptron.augment import empty_field, vary
from segapp.engine.evidence.objects.perceptron.detector import (
    PerceptronDetector,
    describe_blobs,
    shape_pyramid,
)
from segapp.engine.evidence.objects.perceptron.network import fit
from segapp.engine.evidence.objects.perceptron.patches import (
    LINK_FEATURES,
    describe_links,
    describe_places,
)
from segapp.engine.evidence.objects.signal import squared
from segapp.engine.evidence.objects.valleys import link_geometry
from segapp.engine.measure.scores import compare
from segapp.engine.pipeline import Pipeline
from segapp.engine.pixels.resample import finest_step, resize_labels, values_at
from segapp.engine.pixels.runs import encode

_CROP = 14  # diameters along the side of a training view
_UNTAUGHT = Network((), ())
_EMPTY_SHARE = 0.05  # of the views, so that a model knows noise when it sees it
_HIDDEN = 72, 40, 24, 16  # deep and narrow: the first layer takes most of the time
_PLACES, _LINKS = 800, 400  # examples from each view
_SPLITTINGS = 0, 0.5, -0.5, 1, -1, 1.5, 2, -2


@dataclass(frozen=True, eq=False)
class _TrainingPlane:
    """One plane on square pixels, with its objects bright."""

    signal: Floats
    truth: Ints
    """-1 outside the analysis area."""
    diameter: float
    polarity: str
    step: float
    """The side of these pixels, in the image's pixels along X."""


@dataclass(frozen=True, eq=False)
class _View:
    """A varied crop of a training plane, as the model so far sees it."""

    pipeline: Pipeline
    detector: PerceptronDetector
    truth: Ints


def teach_objects(samples: Sequence[tuple[Volume, Labels]], settings: Settings) -> ObjectModel:
    """A model keeps the size and polarity of its samples, or learns to find them if they vary."""
    settings = _with_best_channel(samples, settings)
    planes = [plane for sample in samples for plane in _training_planes(*sample, settings)]
    if not planes:
        raise ImageError("The masks hold no objects to learn from.")
    diameters = [max(plane.diameter * plane.step, 2) for plane in planes]
    is_general = max(diameters) > 3 * min(diameters) or len({x.polarity for x in planes}) > 1
    if is_general:
        settings = settings.replace(diameter=AUTO, polarity=AUTO)
    else:
        typical = round(float(np.median(diameters)), 1)
        settings = settings.replace(diameter=typical, polarity=planes[0].polarity)
    count, rng = int(np.clip(14 * len(planes), 280, 7000)), np.random.default_rng(settings.seed)
    model = ObjectModel(settings, _UNTAUGHT, _UNTAUGHT)

    def views(count: int) -> Iterator[_View]:
        return _views(planes, count, is_general, model, rng)

    model = replace(
        model, foreground=_learn("the foreground", (_places(v, rng) for v in views(count)))
    )
    model = replace(model, links=_learn("the links", (_links(v, rng) for v in views(count))))
    if is_general:
        model = replace(
            model, blobs=_learn("sizes", (x for v in views(count // 2) for x in _blobs(v, rng)))
        )
    scores = np.mean([_scores_by_splitting(view) for view in views(count // 10)], axis=0)
    mildest = np.argmax(scores > scores.max() - 0.004)  # a smaller gain is chance
    return replace(model, settings=settings.replace(splitting=_SPLITTINGS[mildest]))


def _learn(name: str, examples: Iterator[tuple[Floats, Array]]) -> Network:
    features, targets = zip(*examples, strict=True)
    rows, answers = np.concatenate([part.T for part in features]), np.concatenate(targets)
    del features
    if answers.all() or not answers.any():  # no objects touch, say
        weights = np.zeros((rows.shape[1], 1), np.float32)
        return Network((weights,), (np.full(1, 8 if answers.all() else -8, np.float32),))
    epochs = 36 if len(rows) > 1_000_000 else 12  # few images would only be learned by heart
    return fit(rows, answers, _HIDDEN, epochs, f"Learning {name}")


def _scores_by_splitting(view: _View) -> list[float]:
    base, truth = view.pipeline, view.truth
    trials = (base.settings.replace(splitting=splitting) for splitting in _SPLITTINGS)
    pipelines = (Pipeline(base.volume, settings, base.run, base.model) for settings in trials)
    return [compare(truth.clip(0), p.labels[0] * (truth >= 0)).f1() for p in pipelines]


def _with_best_channel(samples: Sequence[tuple[Volume, Labels]], settings: Settings) -> Settings:
    """Of several fluorescence channels, keep the one that best tells objects from background."""
    volumes = [volume for volume, _ in samples]
    if settings.channels != "all" or any(v.is_rgb or v.data.shape[3] == 1 for v in volumes):
        return settings
    if len({volume.data.shape[3] for volume in volumes}) > 1:
        raise ImageError(
            "The images have different numbers of channels. Choose the channel to use."
        )
    scores = np.zeros(volumes[0].data.shape[3])
    for volume, truth in samples:
        values = np.nan_to_num(volume.data[:, ::3, ::3].astype(float))
        inside = truth[:, ::3, ::3] > 0
        if inside.any() and not inside.all():
            gap = values[inside].mean(0) - values[~inside].mean(0)
            scores += np.abs(gap) / (values.std((0, 1, 2)) + 1e-30)
    return settings.replace(channels=int(scores.argmax()))


def _training_planes(volume: Volume, truth: Labels, settings: Settings) -> Iterator[_TrainingPlane]:
    inputs = Inputs(volume, settings, StageCache())
    values = squared(Mixture(inputs, inputs.chosen_channels).signal).values
    known = np.ones(truth.shape, bool) if volume.mask is None else volume.mask
    truth, known = resize_labels(truth, values.shape), resize_labels(known, values.shape)
    inside, outside = known & (truth > 0), known & (truth == 0)
    if not inside.any():
        return
    is_bright = not outside.any() or values[inside].mean() >= values[outside].mean()
    for z in np.flatnonzero(inside.any((1, 2))):
        pieces, count = encode(truth[z : z + 1] * known[z]).pieces()
        areas = pieces.sizes(count)[1:]
        area = np.quantile(areas, 0.5, weights=areas**0.25, method="inverted_cdf")
        yield _TrainingPlane(
            values[z] if is_bright else 100 - values[z],
            np.where(known[z], pieces.paint()[0], -1),
            max(4.0, 2 * float(np.sqrt(area / np.pi))),
            "bright" if is_bright else "dark",
            finest_step(volume.spacing),
        )


def _views(
    planes: list[_TrainingPlane],
    count: int,
    is_general: bool,
    model: ObjectModel,
    rng: np.random.Generator,
) -> Iterator[_View]:
    """Each view is told a diameter that is somewhat off."""
    # Crowded images have more to teach, and so do those of the rarer polarity.
    darks = np.array([plane.polarity == "dark" for plane in planes])
    odds = np.array([plane.truth.max() for plane in planes]) ** 0.4
    odds /= np.sqrt(np.where(darks, darks.sum(), (~darks).sum()))
    for number, index in enumerate(rng.choice(len(planes), count, p=odds / odds.sum())):
        checkpoint("Looking at the examples", number / count)
        plane = planes[index]
        reach = round(_CROP * plane.diameter / 2)
        centre = np.unravel_index(rng.choice(np.flatnonzero(plane.truth > 0)), plane.truth.shape)
        corner = [
            max(0, min(c - reach, n - 2 * reach))
            for c, n in zip(centre, plane.truth.shape, strict=True)
        ]
        crop = tuple(slice(start, start + 2 * reach) for start in corner)
        zoom = float(np.exp(rng.normal(0, 0.3 if is_general else 0.12)))
        zoom = max(zoom, min(1.0, 7 / plane.diameter))
        # Many images vary enough by themselves for some views to stay as they are.
        strength = float(rng.random() > 0.4) if is_general else 0.8
        zoom = zoom if strength else 1.0
        signal, truth = vary(plane.signal[crop], plane.truth[crop], zoom, strength, rng)
        if rng.random() < _EMPTY_SHARE:
            signal, truth = empty_field(signal.shape, rng), np.zeros_like(truth)
        diameter = plane.diameter * zoom * float(np.exp(rng.normal(0, 0.18)))
        settings = Settings(mode="objects", polarity="bright", diameter=max(diameter, 3))
        volume = Volume(signal[None, :, :, None], ("signal",))
        pipeline = Pipeline(volume, settings, model=model)
        yield _View(pipeline, PerceptronDetector(pipeline.inputs, model), truth)


def _places(view: _View, rng: np.random.Generator) -> tuple[Floats, Array]:
    """Pixels near objects and on bright background are drawn most often: they are the hard ones."""
    image, truth = view.detector.image, view.truth
    near = ndimage.maximum_filter(truth > 0, max(3, round(image.diameter / 2)))
    odds = (truth >= 0) * (0.1 + near + ~near * image.smoothed[0, 0].clip(0, 50) / 50)
    chosen = rng.choice(truth.size, _PLACES, p=(odds / odds.sum(dtype=float)).ravel())
    jitter = rng.uniform(-0.3, 0.3, (len(chosen), 2))
    points = np.column_stack(np.unravel_index(chosen, truth.shape)) + jitter
    return describe_places(view.detector.pyramids[0], points, image.diameter), truth.ravel()[
        chosen
    ] > 0


def _links(view: _View, rng: np.random.Generator) -> tuple[Floats, Array]:
    """Each superpixel counts as part of the true object that is nearest to its centre."""
    pipeline, image, truth = view.pipeline, view.detector.image, view.truth
    if truth.max() <= 0:
        return np.empty((LINK_FEATURES, 0), np.float32), np.empty(0, bool)
    nearest = ndimage.distance_transform_edt(truth <= 0, return_indices=True)
    centroids = pipeline.superpixels.centroids[:, 1:]
    owners = values_at(truth[tuple(nearest[1])], centroids)[pipeline.borders.pairs]
    is_known = (values_at(nearest[0], centroids) < image.diameter / 6)[pipeline.borders.pairs].all(
        1
    )
    is_same = owners[:, 0] == owners[:, 1]
    chosen = np.concatenate(
        [
            rng.permutation(np.flatnonzero(is_known & (is_same == kind)))[:_LINKS]
            for kind in (True, False)
        ]
    )
    middles, steps = (
        x[chosen, 1:] for x in link_geometry(pipeline.superpixels, pipeline.borders, image.signal)
    )
    steps = steps * rng.choice([-1, 1], (len(steps), 1))
    shape = shape_pyramid(view.detector.logits)
    return describe_links(
        view.detector.pyramids[0], shape, middles, steps, image.diameter
    ), is_same[chosen]


def _blobs(view: _View, rng: np.random.Generator) -> Iterator[tuple[Floats, Array]]:
    blobs, truth = view.detector.image.mixture.blobs, view.truth
    diameters = 2 * np.sqrt(np.bincount(truth.clip(0).ravel()) / np.pi)
    for bright in (True, False):
        chosen, features = describe_blobs(view.detector.pyramids, blobs, bright)
        owners = values_at(truth.clip(0), blobs.places[chosen, 1:]).astype(int)
        fits = np.abs(np.log(blobs.diameters[chosen] / (diameters[owners] + 1e-9))) < 0.35
        some = rng.permutation(len(chosen))[: 150 if bright else 50]
        yield features[:, some], (fits & (owners > 0) & bright)[some]
