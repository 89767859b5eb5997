"""A named label layer: how it is segmented or derived, whatever the image."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from segapp.core.errors import SettingsError
from segapp.core.gates import Gate
from segapp.core.model import ClassModel, Model
from segapp.core.scene import Colour
from segapp.core.settings import Settings, Traits

DEFAULT_NAME = "objects"
"""Of the one layer of a recipe that names none."""

MOST_LAYERS = 64

_NAME = re.compile(r"[^\W_][\w -]{0,39}(?<! )")
# Tables are named after layers. These are taken by other tables, or by Windows.
_RESERVED = re.compile(r"images|(.*_)?tracks|.*_last_complete|con|prn|aux|nul|(com|lpt)\d", re.I)
_INTENSITY = r"((mean|sum)(_corrected)?|min|max|median|sd|ratio_to_.+)$"  # after a channel's name


@dataclass(frozen=True)
class ClassStyle:
    name: str = ""
    colour: Colour | None = None


@dataclass(frozen=True)
class Sources:
    """The layers that one is made from, by name."""

    of: str = ""
    """Whose objects are grown or subtracted from, or whose class is parted."""
    minus: str = ""
    class_id: int = 1
    within: str = ""
    """Whose objects are the parents."""


@dataclass(frozen=True)
class LayerSpec:
    name: str = DEFAULT_NAME
    settings: Settings = field(default_factory=Settings)
    model: Model | None = None
    classes: tuple[ClassStyle, ...] = ()
    """For classes 1, 2 and so on."""
    sources: Sources = Sources()
    gates: tuple[Gate, ...] = ()

    @property
    def traits(self) -> Traits:
        return self.settings.traits

    @property
    def within(self) -> str:
        """The parents' layer. It is kept through a change of mode, but only objects have one."""
        is_child = self.traits.has_background and not self.traits.shares_ids
        return self.sources.within if is_child else ""

    @property
    def needs(self) -> tuple[str, ...]:
        """The layers that must be made before this one."""
        made_from = (self.sources.of, self.sources.minus) if self.traits.is_derived else ()
        return tuple(name for name in (*made_from, self.within) if name)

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

    def with_layer_renamed(self, old: str, new: str, others: Sequence[str] = ()) -> Self:
        """Wherever it stands: as this layer's name, among its sources, or in a gate's column.

        The names of `others` may begin as the old one does.
        """
        of, minus, within = (
            new if name == old else name
            for name in (self.sources.of, self.sources.minus, self.sources.within)
        )
        name = re.escape(old)
        longer = "".join(f"(?!{re.escape(x)}_)" for x in others if x.startswith(f"{old}_"))
        renamed = self._in_columns(
            rf"^{longer}{name}(?=_)(?!_{_INTENSITY})|(?<=_ratio_to_){name}$", new
        )
        sources = replace(self.sources, of=of, minus=minus, within=within)
        return replace(renamed, name=new if self.name == old else self.name, sources=sources)

    def with_channels_renamed(self, old_names: Sequence[str], new_names: Sequence[str]) -> Self:
        """In the settings and the gates. The names are those of the same channels."""
        # Those that stay are matched too, or 'GFP' would be found in 'anti_GFP_mean'.
        pairs = list(zip(old_names, new_names, strict=True))
        if all(old == new for old, new in pairs):
            return self
        stems = {old.replace(" ", "_"): new.replace(" ", "_") for old, new in pairs}
        known = "|".join(map(re.escape, sorted(stems, key=len, reverse=True)))
        spec = self._in_columns(rf"(?<![^_])({known})(?=_{_INTENSITY})", lambda m: stems[m[0]])
        if self.settings.channels == "all":
            return spec
        names = {old.lower(): new for old, new in pairs if old != new}
        return spec.with_settings(
            channels=[
                names.get(c.lower(), c) if isinstance(c, str) else c for c in self.settings.channels
            ]
        )

    def _in_columns(self, pattern: str, new: str | Callable[[re.Match[str]], str]) -> Self:
        gates = (replace(g, column=re.sub(pattern, new, g.column, count=1)) for g in self.gates)
        return replace(self, gates=tuple(gates))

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


def free_name(wish: str, taken: Sequence[str]) -> str:
    """With a number after it, if need be."""
    folded = {name.casefold() for name in taken}
    names = (wish, *(f"{wish}_{number}" for number in range(2, len(folded) + 2)))
    return next(name for name in names if name.casefold() not in folded)


def class_name(names: tuple[str, ...], label: int) -> str:
    return (names[label - 1] if label <= len(names) else "") or f"Class {label}"
