"""Recipes as TOML files. Format 1 has the settings of one layer, and format 2 named layers."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from segapp.core.derived import as_channel_names
from segapp.core.errors import FileError, SettingsError
from segapp.core.layer import DEFAULT_NAME, check_names
from segapp.core.version import __version__
from segapp.io.atomic import writing
from segapp.io.opening import reading

FORMAT = 2
CHANNEL_NAMES = "channel_names"
VERSION_LINE = f"# Made by segapp {__version__}\n"
_LARGEST = 1 << 20

Recipe = dict[str, dict[str, Any]]
"""Each layer's settings by its name, with any `model`: a preset, or a file beside the recipe."""


def recipe_text(recipe: Recipe, channel_names: Sequence[str] = ()) -> str:
    """This is also how exports record what made them. It has the lowest format that will do."""
    if channel_names:
        named = {"format": FORMAT, CHANNEL_NAMES: list(channel_names)}
        body = recipe[DEFAULT_NAME] if list(recipe) == [DEFAULT_NAME] else {"layers": recipe}
        return VERSION_LINE + tomli_w.dumps(named | body)
    if list(recipe) == [DEFAULT_NAME]:
        return VERSION_LINE + tomli_w.dumps({"format": 1, **recipe[DEFAULT_NAME]})
    return VERSION_LINE + tomli_w.dumps({"format": FORMAT, "layers": recipe})


def write_recipe(
    path: Path, recipe: Recipe, keep: Iterable[Path | None] = (), channel_names: Sequence[str] = ()
) -> None:
    with writing(path, keep) as draft:
        draft.write_text(recipe_text(recipe, channel_names), "utf-8")


def read_recipe(path: Path) -> dict[str, Any]:
    with reading(path):
        if path.stat().st_size > _LARGEST:
            raise FileError(f"{path} is not a recipe: it is larger than {_LARGEST >> 20} MiB.")
        try:
            values = tomllib.loads(path.read_text("utf-8-sig"))
        except UnicodeDecodeError:
            raise FileError(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise FileError(
                f'{path} is not a valid recipe: {error}. Lines look like method = "ncut" or '
                "sigma = 1.5."
            ) from None
    if not values:
        raise FileError(f"{path} holds no settings.")
    return values


def by_layer(values: Mapping[str, Any], origin: object) -> Recipe:
    """What a recipe of any format holds. Settings above its layers hold for each of them."""
    shared = dict(values)
    number = shared.pop("format", 1)
    if isinstance(number, bool) or not isinstance(number, int) or number < 1:
        raise SettingsError(f"The format must be a whole number from 1, not {number!r}.")
    if number > FORMAT:
        raise FileError(
            f"{origin} is a recipe for a newer segapp than {__version__}. Upgrade segapp."
        )
    as_channel_names(shared.pop(CHANNEL_NAMES, None))
    layers = shared.pop("layers", {DEFAULT_NAME: {}})
    if not isinstance(layers, Mapping) or not all(isinstance(v, Mapping) for v in layers.values()):
        raise SettingsError("Each layer is a table with a name, which begins [layers.nuclei].")
    check_names(list(layers))
    return {name: _shared_with(own, shared) | dict(own) for name, own in layers.items()}


def _shared_with(own: Mapping[str, Any], shared: dict[str, Any]) -> dict[str, Any]:
    """Channels would turn a plain expansion into cells."""
    is_expansion = "around" in own and "distance" in own
    return {key: value for key, value in shared.items() if key != "channels" or not is_expansion}
