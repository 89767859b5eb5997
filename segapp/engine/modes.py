"""Choose the pipeline for a mode and a model."""

from segapp.core.model import ClassModel, Model, ObjectModel
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.classes.pipeline import ClassPipeline
from segapp.engine.learning.classes import TaughtClassPipeline, teach_classes
from segapp.engine.learning.objects import TaughtObjectPipeline
from segapp.engine.objects.pipeline import ObjectPipeline
from segapp.engine.pipeline import Pipeline


def make_pipeline(
    volume: Volume, settings: Settings, model: Model | None = None, cache: StageCache | None = None
) -> Pipeline:
    """A model takes part only in its own mode."""
    if settings.mode == "objects":
        if isinstance(model, ObjectModel):
            return TaughtObjectPipeline(volume, settings, cache, model)
        return ObjectPipeline(volume, settings, cache)
    if settings.mode == "classes":
        if not isinstance(model, ClassModel) and volume.sample is not None:
            cache = cache or StageCache()  # tiles that are clustered alone do not agree
            model = cache(_found_classes, volume.sample, settings)
        if isinstance(model, ClassModel):
            return TaughtClassPipeline(volume, settings, cache, model)
        return ClassPipeline(volume, settings, cache)
    return Pipeline(volume, settings, cache)


def _found_classes(sample: Volume, settings: Settings) -> ClassModel:
    settings = settings.replace(n_segments="auto")
    return teach_classes([(sample, ClassPipeline(sample, settings).labels)], settings, least=1)
