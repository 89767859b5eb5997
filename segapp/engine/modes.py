"""Choose the pipeline for a mode and a model. Each is imported only when it is needed."""

from segapp.core.model import ClassModel, Model, ObjectModel
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.pipeline import Pipeline


def make_pipeline(
    volume: Volume, settings: Settings, model: Model | None = None, cache: StageCache | None = None
) -> Pipeline:
    """A model takes part only in its own mode."""
    cache = cache or StageCache()
    if settings.mode == "objects":
        from segapp.engine.learning.objects import TaughtObjectPipeline
        from segapp.engine.objects.pipeline import ObjectPipeline

        if isinstance(model, ObjectModel):
            return TaughtObjectPipeline(volume, settings, cache, model)
        return ObjectPipeline(volume, settings, cache)
    if settings.mode == "classes":
        from segapp.engine.classes.pipeline import ClassPipeline
        from segapp.engine.learning.classes import (
            SampledClassPipeline,
            TaughtClassPipeline,
            classes_found_in,
        )

        if isinstance(model, ClassModel):
            return TaughtClassPipeline(volume, settings, cache, model)
        if volume.sample is not None:
            found = cache(classes_found_in, volume.sample, settings)
            return SampledClassPipeline(volume, settings, cache, found)
        return ClassPipeline(volume, settings, cache)
    return Pipeline(volume, settings, cache)
