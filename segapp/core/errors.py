"""Errors that a user can cause, and so can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class SegappError(Exception):
    """Base of every error that a user can cause. The message is fit to show as it is."""


class SettingsError(SegappError, ValueError):
    """A setting is unknown, or its value is impossible."""


class ImageError(SegappError, ValueError):
    """An array or image cannot be analysed."""


class FileError(SegappError):
    """A file cannot be read or written."""


class WriteError(FileError):
    """The system refuses to write: the disk is full, or the place is locked or read-only."""


class WorkersLost(SegappError):
    """The processes or the cluster that a run was using have gone."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known word, or else lists them all."""
    by_folded = {other.lower(): other for other in known}
    if nearest := get_close_matches(word.lower(), by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return f"Choose from: {', '.join(by_folded.values())}."
