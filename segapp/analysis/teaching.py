"""Teach a model of either kind."""

from collections.abc import Sequence

from segapp.core.arrays import Labels
from segapp.core.errors import SettingsError
from segapp.core.layer import LayerSpec
from segapp.core.model import Model
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.evidence.classes.teaching import teach_classes
from segapp.engine.evidence.objects.network.teaching import teach_objects
from segapp.io.models import PRESETS, preset


def teach_model(
    samples: Sequence[tuple[Volume, Labels]],
    settings: Settings,
    cache: StageCache | None = None,
    corrected_from: LayerSpec | None = None,
) -> Model:
    """Samples are whole images or tiles, with masks for objects and strokes for classes."""
    traits = settings.traits
    if not traits.is_cut or (traits.are_instances and not traits.has_background):
        raise SettingsError(f"A model learns objects or classes, not {settings.mode}.")
    if traits.has_background:
        in_use = (corrected_from.settings, corrected_from.active_model) if corrected_from else None
        return teach_objects(samples, settings, [preset(name) for name in PRESETS], in_use)
    return teach_classes(samples, settings, cache)
