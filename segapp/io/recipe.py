"""Settings as a TOML file."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

import tomli_w

from segapp.core.errors import FileError, SettingsError
from segapp.core.settings import Settings
from segapp.core.version import __version__
from segapp.io.atomic import writing
from segapp.io.opening import reading

FORMAT = 1
_LARGEST = 1 << 20


def recipe_text(settings: Settings | None, model: str | None = None) -> str:
    """A recipe, which is also how exports record what made them.

    `model` is a preset's name, or a model file's path from the recipe's folder.
    """
    named = {"model": model} if model else {}
    values = {"format": FORMAT, **named, **settings.as_dict()} if settings else {}
    return f"# Made by segapp {__version__}\n" + tomli_w.dumps(values)


def write_recipe(path: Path, text: str, keep: Iterable[Path | None] = ()) -> None:
    with writing(path, keep) as draft:
        draft.write_text(text, "utf-8")


def load_recipe(path: Path, base: Settings) -> tuple[Settings, str | None]:
    """Read the settings, of which those left out are as in `base`, and any model's name."""
    with reading(path):
        if path.stat().st_size > _LARGEST:
            raise FileError(f"{path} is no recipe: it is larger than {_LARGEST >> 20} MiB.")
        try:
            values = tomllib.loads(path.read_text("utf-8-sig"))
        except UnicodeDecodeError:
            raise FileError(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise FileError(
                f'{path} is no valid recipe: {error}. Lines look like method = "ncut" or '
                "sigma = 1.5."
            ) from None
    if not values:
        raise FileError(f"{path} holds no settings.")
    if values.pop("format", FORMAT) != FORMAT:
        raise FileError(
            f"{path} is a recipe for a newer segapp than {__version__}. Upgrade segapp."
        )
    model = str(values.pop("model", "")) or None
    try:
        return base.replace(**values), model
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from None
