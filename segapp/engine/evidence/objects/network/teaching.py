"""Teach objects: tune the network that fits best, and keep the result only if it is better."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segapp.core.arrays import Labels
from segapp.core.errors import ImageError
from segapp.core.fields import AUTO
from segapp.core.model import Model, NetworkModel
from segapp.core.progress import checkpoint
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.evidence.objects.network.crops import LabelledPlane
from segapp.engine.evidence.objects.network.lessons import Lesson, source_among
from segapp.engine.evidence.objects.network.tuning import error_on, halfway, tuned
from segapp.engine.pipeline import Pipeline
from segapp.engine.pixels.resample import finest_step

Method = tuple[Settings, Model | None]

_ALIKE = 2.5  # the greatest ratio between the samples' sizes at which a model keeps theirs


def teach_objects(
    samples: Sequence[tuple[Volume, Labels]],
    settings: Settings,
    presets: Sequence[NetworkModel],
    in_use: Method | None = None,
) -> NetworkModel:
    """The labels may be a partly corrected result, of a preset or of the method `in_use`."""
    if not any((truth if v.mask is None else truth[v.mask]).any() for v, truth in samples):
        raise ImageError("The masks hold no objects to learn from.")
    starts = [replace(preset, settings=settings) for preset in presets]
    if in_use and isinstance(in_use[1], NetworkModel) and in_use[1] not in presets:
        starts.append(replace(in_use[1], settings=settings))
    lessons, scores = [], []
    for done, (volume, truth) in enumerate(samples):
        checkpoint("Trying the presets", done / len(samples))
        results = [_labels(volume, settings, start) for start in starts]
        sources = [_labels(volume, *in_use)] if in_use else results
        lessons.append(Lesson(volume, truth, source_among(sources, truth)))
        scores.append([lessons[-1].score(result) for result in results])

    fitted = [_fitted_to(lessons, start) for start in starts]
    start, planes = min(fitted, key=lambda pair: error_on(pair[0], pair[1], settings.seed))
    taught = tuned(start, planes, settings.seed)
    if all(lesson.source is not None for lesson in lessons):
        taught = halfway(start, taught)
    f1s, qualities = np.mean(scores, 0).T
    for model in taught, start:
        results = [_labels(lesson.volume, model.settings, model) for lesson in lessons]
        f1, quality = np.mean(list(map(Lesson.score, lessons, results)), 0)
        if f1 >= f1s.max() and quality >= qualities[f1s.argmax()]:
            return model
    return starts[int(f1s.argmax())]


def _labels(volume: Volume, settings: Settings, model: Model | None) -> Labels:
    return Pipeline(volume, settings, StageCache(), model).labels


def _fitted_to(
    lessons: Sequence[Lesson], model: NetworkModel
) -> tuple[NetworkModel, list[LabelledPlane]]:
    """The model with the channel, polarity and size that the lessons share, and their planes."""
    settings, planes, diameters = model.settings, [], []
    ways = [lesson.presentation(model.subject, settings) for lesson in lessons]
    for lesson, shown in zip(lessons, ways, strict=True):
        own = lesson.planes(shown)
        planes += own
        if sizes := [plane.diameter for plane in own if len(plane.diameters) > 1]:
            diameters.append(np.quantile(sizes, 0.75) * finest_step(lesson.volume.spacing))
    if model.subject == "nuclei":
        if len({way.polarity for way in ways}) == 1 and settings.polarity == AUTO:
            settings = settings.replace(polarity=ways[0].polarity)
        has_choice = all(not x.volume.is_rgb and x.volume.data.shape[3] > 1 for x in lessons)
        if has_choice and settings.channels == "all" and len({way.channels for way in ways}) == 1:
            settings = settings.replace(channels=ways[0].channels[0])
    are_alike = diameters and max(diameters) < _ALIKE * min(diameters)
    usual = round(float(np.median(diameters)), 1) if are_alike else None
    return replace(model, settings=settings, usual_diameter=usual), planes
