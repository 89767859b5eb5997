"""A user's work as one immutable value."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from segapp.core.settings import Settings
from segapp.core.volume import PixelSize


@dataclass(frozen=True)
class Source:
    """Where an image is, and what the user has said about how to read it."""

    path: Path
    scene: int = 0
    axes: str | None = None
    pixel_size_um: PixelSize | None = None


@dataclass(frozen=True)
class Entry:
    """One image of a project."""

    source: Source


@dataclass(frozen=True)
class Project:
    entries: tuple[Entry, ...] = ()
    settings: Settings = field(default_factory=Settings)

    def with_entry(self, index: int, **changes: Any) -> "Project":
        entry = replace(self.entries[index], **changes)
        return replace(self, entries=(*self.entries[:index], entry, *self.entries[index + 1 :]))
