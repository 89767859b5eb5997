"""A user's work as one immutable value. Undo is a stack of these."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from segapp.core.arrays import Ints, Labels
from segapp.core.image import Colour, Stack
from segapp.core.model import ClassModel, Model
from segapp.core.settings import Mode, Settings
from segapp.core.volume import PixelSize

Box = tuple[slice, ...]
"""A block of pixels, as slices along Z, Y and X."""
Point = tuple[float, float]
"""(y, x) in image coordinates, in which pixel (0, 0) spans 0 to 1."""

UNTOUCHED = -1


@dataclass(frozen=True)
class Source:
    """Where an image is, and what the user has said about how to read it."""

    path: Path
    scene: int = 0
    axes: str | None = None
    pixel_size_um: PixelSize | None = None
    stack: Stack = "3d"
    level: int = 0
    """Which resolution of a pyramid is analysed."""


@dataclass(frozen=True, eq=False)
class Edit:
    """Pixels that one gesture has fixed. It names no computed label, so it outlives retuning."""

    mode: Mode
    t: int
    corner: tuple[int, ...]
    pins: Ints
    """(Z, Y, X) from `corner`: `UNTOUCHED`, 0, or from 1 a class or one of this edit's objects.

    0 is background; among classes it hands a pixel back to the computed result.
    """
    by_hand: bool = True
    """False for a mask that was loaded from elsewhere."""

    @property
    def box(self) -> Box:
        return tuple(slice(c, c + n) for c, n in zip(self.corner, self.pins.shape, strict=True))


@dataclass(frozen=True)
class Outline:
    """A polygon to analyse, or to leave out."""

    points: tuple[Point, ...]
    include: bool


@dataclass(frozen=True, eq=False)
class SavedMasks:
    """Masks as they were saved. They stand in for computed ones while `inputs` are unchanged."""

    inputs: tuple[object, ...]
    by_time: Mapping[int, Labels]


@dataclass(frozen=True)
class Entry:
    """One image of a project."""

    source: Source
    fingerprint: str = ""
    area: tuple[Outline, ...] = ()
    edits: tuple[Edit, ...] = ()
    saved: SavedMasks | None = None
    approved: bool = False

    def edits_for(self, mode: Mode, t: int) -> tuple[Edit, ...]:
        return tuple(edit for edit in self.edits if edit.mode == mode and edit.t == t)


@dataclass(frozen=True)
class ClassStyle:
    name: str = ""
    colour: Colour | None = None


@dataclass(frozen=True)
class Project:
    entries: tuple[Entry, ...] = ()
    settings: Settings = field(default_factory=Settings)
    model: Model | None = None
    classes: tuple[ClassStyle, ...] = ()
    """For classes 1, 2 and so on."""

    def with_entry(self, index: int, **changes: Any) -> "Project":
        entry = replace(self.entries[index], **changes)
        return replace(self, entries=(*self.entries[:index], entry, *self.entries[index + 1 :]))

    def with_method(self, settings: Settings, model: Model | None) -> "Project":
        """A class model brings its classes' names."""
        names = model.names if isinstance(model, ClassModel) else ()
        classes = self.classes if names in ((), self.class_names) else tuple(map(ClassStyle, names))
        return replace(self, settings=settings, model=model, classes=classes)

    @property
    def active_model(self) -> Model | None:
        """A model is kept through a change of mode, but takes part only in its own."""
        return self.model if self.model and self.model.settings.mode == self.settings.mode else None

    def named_model(self) -> Model | None:
        """The model, carrying the classes' present names."""
        if isinstance(self.model, ClassModel):
            return replace(self.model, names=self.class_names)
        return self.model

    def inputs(self, entry: Entry) -> tuple[object, ...]:
        """All that decides an entry's labels before its edits, wherever its file has moved."""
        reading = replace(entry.source, path=Path())
        return self.settings, self.model, entry.area, entry.fingerprint, reading

    def saved_masks(self, entry: Entry) -> Mapping[int, Labels]:
        """Those that still hold, by frame."""
        if entry.saved is None or entry.saved.inputs != self.inputs(entry):
            return {}
        return entry.saved.by_time

    @property
    def class_names(self) -> tuple[str, ...]:
        return tuple(style.name for style in self.classes)


def class_name(names: tuple[str, ...], label: int) -> str:
    return (names[label - 1] if label <= len(names) else "") or f"Class {label}"
