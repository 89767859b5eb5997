"""Teach a model of either kind."""

from collections.abc import Sequence

from segapp.core.arrays import Labels
from segapp.core.errors import SettingsError
from segapp.core.model import Model
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.learning.classes import teach_classes
from segapp.engine.learning.teach_objects import teach_objects


def teach_model(
    examples: Sequence[tuple[Volume, Labels]], settings: Settings, cache: StageCache | None = None
) -> Model:
    if settings.mode == "regions":
        raise SettingsError("A model learns objects or classes, not regions.")
    if settings.mode == "objects":
        return teach_objects(examples, settings)
    return teach_classes(examples, settings, cache)
