"""Settings and a model together: all that says how an image is segmented."""

import os
from collections.abc import Iterable
from pathlib import Path

from segapp.core.errors import SettingsError, suggestion
from segapp.core.model import Model
from segapp.core.settings import Settings
from segapp.io.models import PRESETS, SUFFIX, digest, load_model, preset, preset_name, save_model
from segapp.io.recipe import load_recipe, recipe_text, write_recipe


def load_method(
    settings: Settings | str | os.PathLike[str] | None, model: Model | str | os.PathLike[str] | None
) -> tuple[Settings, Model | None]:
    """Resolve a preset's name or a recipe's path, and a model's path. A model brings settings."""
    if isinstance(settings, str | os.PathLike) and Path(settings).suffix.lower() == SUFFIX:
        settings, model = None, model or settings
    if isinstance(model, str | os.PathLike):
        model = preset(str(model)) if model in PRESETS else load_model(model)
    if settings in PRESETS:
        model, settings = model or preset(str(settings)), None
    if isinstance(settings, str | os.PathLike):
        path = Path(settings)
        if not path.suffix and not path.exists():
            raise SettingsError(f"There is no preset '{path}'. {suggestion(str(path), PRESETS)}")
        settings, named = load_recipe(path, model.settings if model else Settings())
        if named and not model:
            model = preset(named) if named in PRESETS else load_model(path.parent / named)
            settings, _ = load_recipe(path, model.settings)
    return settings or (model.settings if model else Settings()), model


def save_method(
    path: Path, settings: Settings, model: Model | None, keep: Iterable[Path | None] = ()
) -> None:
    """Write a recipe, and beside it the model that it names unless that is a preset."""
    name = _model_name(settings, model)
    if model and name and name not in PRESETS:
        save_model(path.with_name(name), model)
    write_recipe(path, recipe_text(settings, name), keep)


def method_record(settings: Settings, model: Model | None) -> str:
    return recipe_text(settings, _model_name(settings, model))


def _model_name(settings: Settings, model: Model | None) -> str | None:
    if model is None or model.settings.mode != settings.mode:
        return None
    return preset_name(model) or f"model_{digest(model)}{SUFFIX}"


def check_mode(settings: Settings, model: Model | None) -> None:
    if model and model.settings.mode != settings.mode:
        raise SettingsError(
            f"The model finds {model.settings.mode}, so mode cannot be '{settings.mode}'."
        )
