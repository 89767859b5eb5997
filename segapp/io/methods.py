"""Layers from presets, models and recipes, and back."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from segapp.core.derived import as_channel_names
from segapp.core.errors import SettingsError, suggestion
from segapp.core.gates import gates_from
from segapp.core.layer import DEFAULT_NAME, LayerSpec
from segapp.core.model import Model
from segapp.core.relations import check_sources
from segapp.core.settings import FIELDS, Settings
from segapp.io.models import PRESETS, SUFFIX, digest, load_model, preset, preset_name, save_model
from segapp.io.recipe import CHANNEL_NAMES, Recipe, by_layer, read_recipe, recipe_text, write_recipe
from segapp.io.sources import read_sources, written_sources

PathLike = str | os.PathLike[str]
Method = Settings | Model | Mapping[str, Any] | PathLike


def load_layers(
    method: Method | None, model: Model | PathLike | None = None
) -> tuple[LayerSpec, ...]:
    """From settings, a model or a preset, or a recipe or what it holds.

    A `model` takes the place of any other, and brings its settings for all that is left unsaid.
    """
    if isinstance(method, Settings):
        return (LayerSpec().with_method(method, _model(model, Path())),)
    if method is None or isinstance(method, Mapping):
        values, path = method or {}, None
    elif not isinstance(method, str | os.PathLike | Model):
        raise SettingsError(f"Settings are a recipe, a preset or a model, not {method!r}.")
    elif isinstance(method, Model) or _names_a_model(method):
        values, path = {"model": method}, None
    else:
        _refuse_unknown_preset(method, Path())
        values, path = read_recipe(Path(method)), Path(method)

    chosen = _model(model, Path())
    folder = path.parent if path else Path()
    with _saying(path):
        recipe = by_layer(values, path or "This")
        if chosen and len(recipe) > 1:
            raise SettingsError("With several layers, name each one's model in the recipe.")
        layers = []
        for name, settings in recipe.items():
            with _saying(None if list(recipe) == [DEFAULT_NAME] else f"Layer '{name}'"):
                own = settings.pop("model", None)
                layers.append(_layer(name, settings, chosen or _model(own, folder)))
        check_sources(layers)
    return tuple(layers)


def load_channel_names(method: Method | None) -> tuple[str, ...]:
    """Those that a recipe gives the channels, once `load_layers` has taken it."""
    if isinstance(method, str | os.PathLike):
        if _names_a_model(method):
            return ()
        method = read_recipe(Path(method))
    return as_channel_names(method.get(CHANNEL_NAMES)) if isinstance(method, Mapping) else ()


def load_method(method: Method | None, model: Model | PathLike | None = None) -> LayerSpec:
    """The same, where only one layer can be used."""
    layers = load_layers(method, model)
    if len(layers) > 1:
        raise SettingsError(
            f"{method} has {len(layers)} layers, and this takes one. Use segapp.analyze, or the "
            "command 'segapp segment'."
        )
    return layers[0]


def _layer(name: str, values: dict[str, Any], model: Model | None) -> LayerSpec:
    gates = gates_from(values.pop("gates", {}))
    sources, values = read_sources(values)
    settings = (model.settings if model else Settings()).replace(**values)
    spec = LayerSpec(name, sources=sources, gates=gates).with_method(settings, model)
    if sources.within and not spec.within:
        raise SettingsError("Only spots, objects and particles can lie `within` another layer.")
    return replace(spec, model=None) if spec.traits.is_derived else spec


def _model(model: object, folder: Path) -> Model | None:
    if model is None or isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise SettingsError(f"model must be a preset's name, a path or a model, not {model!r}.")
    if not model:
        return None
    if model in PRESETS:
        return preset(str(model))
    _refuse_unknown_preset(model, folder)
    return load_model(folder / model)


def _names_a_model(name: PathLike) -> bool:
    return name in PRESETS or Path(name).suffix.lower() == SUFFIX


def _refuse_unknown_preset(name: PathLike, folder: Path) -> None:
    """A bare word that names no file is taken for a misspelt preset."""
    if not Path(name).suffix and not (folder / name).exists():
        raise SettingsError(f"There is no preset '{name}'. {suggestion(str(name), PRESETS)}")


@contextmanager
def _saying(where: object) -> Iterator[None]:
    try:
        yield
    except SettingsError as error:
        raise SettingsError(f"{where}: {error}" if where else str(error)) from None


def check_mode(spec: LayerSpec) -> None:
    if spec.model and not spec.active_model:
        raise SettingsError(
            f"The model finds {spec.model.settings.mode}, so mode cannot be '{spec.settings.mode}'."
        )


def save_method(
    path: Path,
    layers: Sequence[LayerSpec],
    keep: Iterable[Path | None] = (),
    channel_names: Sequence[str] = (),
) -> None:
    """Write a recipe, and beside it the models that it names unless they are presets."""
    for name, model in model_files(layers).items():
        if not path.with_name(name).exists():  # the name follows from the contents
            save_model(path.with_name(name), model)
    write_recipe(path, as_recipe(layers), keep, channel_names)


def model_files(layers: Sequence[LayerSpec]) -> dict[str, Model]:
    models = (model for layer in layers if (model := layer.named_model()))
    return {name: model for model in models if (name := _model_name(model)) not in PRESETS}


def as_recipe(layers: Sequence[LayerSpec]) -> Recipe:
    return {layer.name: _as_table(layer) for layer in layers}


def _as_table(layer: LayerSpec) -> dict[str, Any]:
    values = layer.settings.as_dict()
    if not layer.traits.is_cut:
        values = {name: v for name, v in values.items() if FIELDS[name].applies(layer.settings)}
    if model := layer.named_model():
        values = {"model": _model_name(model)} | values
    gates = {gate.name: gate.as_dict() for gate in layer.gates}
    return written_sources(layer) | values | ({"gates": gates} if gates else {})


def method_record(layers: Sequence[LayerSpec], channel_names: Sequence[str] = ()) -> str:
    return recipe_text(as_recipe(layers), channel_names)


def _model_name(model: Model) -> str:
    return preset_name(model) or f"model_{digest(model)}{SUFFIX}"
