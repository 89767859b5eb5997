"""A named label layer: how it is segmented, whatever the image."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from segapp.core.errors import SettingsError
from segapp.core.image import Colour
from segapp.core.model import ClassModel, Model
from segapp.core.settings import Settings, Traits

DEFAULT_NAME = "objects"
"""Of the one layer of a recipe that names none."""

MOST_LAYERS = 64

_NAME = re.compile(r"[^\W_][\w -]{0,39}(?<! )")
# Tables are named after layers. These are taken by other tables, or by Windows.
_RESERVED = re.compile(r"images|(.*_)?tracks|.*_last_complete|con|prn|aux|nul|(com|lpt)\d", re.I)


@dataclass(frozen=True)
class ClassStyle:
    name: str = ""
    colour: Colour | None = None


@dataclass(frozen=True)
class LayerSpec:
    name: str = DEFAULT_NAME
    settings: Settings = field(default_factory=Settings)
    model: Model | None = None
    classes: tuple[ClassStyle, ...] = ()
    """For classes 1, 2 and so on."""

    @property
    def traits(self) -> Traits:
        return self.settings.traits

    @property
    def active_model(self) -> Model | None:
        """A model is kept through a change of mode, but takes part only in its own."""
        return self.model if self.model and self.model.settings.mode == self.settings.mode else None

    @property
    def class_names(self) -> tuple[str, ...]:
        return tuple(style.name for style in self.classes)

    def with_method(self, settings: Settings, model: Model | None) -> Self:
        """A class model that is new to the layer brings its classes' names."""
        names = model.names if isinstance(model, ClassModel) and model is not self.model else ()
        classes = self.classes if names in ((), self.class_names) else tuple(map(ClassStyle, names))
        return replace(self, settings=settings, model=model, classes=classes)

    def with_settings(self, **changes: object) -> Self:
        return replace(self, settings=self.settings.replace(**changes))

    def named_model(self) -> Model | None:
        """The active model, carrying the classes' present names."""
        model = self.active_model
        if isinstance(model, ClassModel) and model.names != self.class_names:
            return replace(model, names=self.class_names)
        return model


def check_names(names: Sequence[str]) -> None:
    """Layers' names go into the names of files and columns."""
    if not 1 <= len(names) <= MOST_LAYERS:
        raise SettingsError(f"There must be 1 to {MOST_LAYERS} layers, not {len(names)}.")
    folded = [str(name).casefold() for name in names]
    for name in names:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise SettingsError(
                f"A layer cannot be called {name!r}. Begin with a letter or digit, and use up to "
                "40 letters, digits, spaces, - and _."
            )
        if _RESERVED.fullmatch(name):
            raise SettingsError(f"A layer cannot be called '{name}': that file name is reserved.")
        if folded.count(name.casefold()) > 1:
            raise SettingsError(f"Two layers are called '{name}'.")


def class_name(names: tuple[str, ...], label: int) -> str:
    return (names[label - 1] if label <= len(names) else "") or f"Class {label}"
