"""Which evidence serves a mode and a model. Each kind is imported only when it is needed."""

from dataclasses import replace
from typing import TYPE_CHECKING

from segapp.core.model import ClassModel, Model, NetworkModel, ObjectModel
from segapp.engine.evidence.colour import ColourEvidence
from segapp.engine.evidence.interface import Evidence, Inputs

if TYPE_CHECKING:
    from segapp.engine.evidence.objects.evidence import ObjectEvidence


def model_in_use(inputs: Inputs, model: Model | None) -> Model | None:
    """A model takes part in its own mode, or lent. Without one, a tile has its sample's classes."""
    if model and model.settings.traits == inputs.settings.traits:
        return model
    if inputs.settings.lent_network and isinstance(model, NetworkModel):
        return model
    return inputs.estimates.classes if inputs.estimates else None


def object_evidence(inputs: Inputs, model: Model | None) -> "ObjectEvidence":
    from segapp.engine.evidence.objects.evidence import ObjectEvidence

    if isinstance(model, NetworkModel):
        from segapp.engine.evidence.objects.network.detector import NetworkDetector
        from segapp.engine.evidence.objects.network.stacks import StackDetector

        kind = StackDetector if inputs.volume.shape[0] > 1 else NetworkDetector
        return ObjectEvidence(inputs, kind(inputs, model))
    if isinstance(model, ObjectModel):
        from segapp.engine.evidence.objects.perceptron.detector import PerceptronDetector

        return ObjectEvidence(inputs, PerceptronDetector(inputs, model))
    from segapp.engine.evidence.objects.threshold import ThresholdDetector

    return ObjectEvidence(inputs, ThresholdDetector(inputs))


def covering_evidence(inputs: Inputs, model: Model | None) -> Evidence:
    """For regions and classes, which leave no background."""
    if isinstance(model, ClassModel):
        from segapp.engine.evidence.classes.forest import ForestEvidence

        return ForestEvidence(inputs, model)
    if not inputs.settings.traits.are_instances:
        from segapp.engine.evidence.classes.material import MaterialEvidence

        return MaterialEvidence(inputs)
    if inputs.estimates and inputs.estimates.overview:
        from segapp.engine.evidence.overview import OverviewEvidence

        return OverviewEvidence(inputs, inputs.estimates.overview)
    if isinstance(model, NetworkModel):
        from segapp.engine.evidence.outlined import OutlinedEvidence

        settings = model.settings.replace(channels=inputs.settings.channels)
        return OutlinedEvidence(inputs, object_evidence(replace(inputs, settings=settings), model))
    return ColourEvidence(inputs)
