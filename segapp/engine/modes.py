"""The way into the engine. Importing this is quick: the kernels load with the first pipeline."""

from dataclasses import replace
from typing import TYPE_CHECKING

from segapp.core.model import Model, NetworkModel, ObjectModel
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.evidence.estimates import Estimates

if TYPE_CHECKING:
    from segapp.engine.pipeline import Pipeline

__all__ = ["Estimates", "chooses_channel", "estimate", "make_pipeline"]

_MARGIN = 65  # pixels, for regions and classes
_LEAST_MARGIN = 32  # for objects


def make_pipeline(
    volume: Volume,
    settings: Settings,
    model: Model | None = None,
    cache: StageCache | None = None,
    estimates: Estimates | None = None,
) -> "Pipeline":
    """A model takes part only in its own mode. `estimates` are given for a part of an image."""
    from segapp.engine.pipeline import Pipeline

    return Pipeline(volume, settings, cache, model, estimates)


def estimate(
    sample: Volume, settings: Settings, model: Model | None, cache: StageCache
) -> Estimates:
    """What all parts of an image share. For regions, the `sample` is an overview of all of it."""
    pipeline, traits, found = make_pipeline(sample, settings, model, cache), settings.traits, None
    if not traits.are_instances and pipeline.model is None:
        from segapp.engine.evidence.classes.teaching import classes_found_in

        found = cache(classes_found_in, sample, settings, cache)
        pipeline = make_pipeline(sample, settings, found, cache)
    scaling = pipeline.evidence.pixels.scaling
    common = Estimates(pipeline.channels, scaling, pipeline.inputs.sampled_pixels, _MARGIN)
    if pipeline.objects:
        objects = pipeline.objects.estimate()
        margin = max(_LEAST_MARGIN, round(pipeline.objects.detector.reach * objects.diameter))
        return replace(common, objects=objects, margin=margin)
    common = replace(common, weight_sigma=pipeline.weight_sigma)
    if not traits.are_instances:
        return replace(common, classes=found)
    from segapp.engine.evidence.overview import overview_of

    return replace(common, overview=overview_of(pipeline.labels, sample.area, pipeline.used))


def chooses_channel(model: Model | None) -> bool:
    """Whether a model picks one of several channels by itself."""
    if isinstance(model, NetworkModel):
        return model.subject == "nuclei"
    return isinstance(model, ObjectModel) and model.blobs is not None
