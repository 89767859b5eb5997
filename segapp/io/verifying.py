"""Make sure that a project's images are those that were worked on, and find moved ones."""

import os
from dataclasses import replace
from pathlib import Path

from segapp.core.errors import FileError
from segapp.core.project import Entry, Project
from segapp.io.fingerprint import image_fingerprint, matches
from segapp.io.opening import SUFFIXES


class _ImageFault(FileError):
    def __init__(self, message: str, path: Path = Path()) -> None:
        super().__init__(message)
        self.path = path


class MissingImage(_ImageFault):
    """A project's image is not where it was."""


class ChangedImage(_ImageFault):
    """A project's image is not what it was."""


def verify(entry: Entry) -> str:
    """Return the image's fingerprint, which must be the entry's if that has one."""
    path = entry.source.path
    if entry.fingerprint and not path.exists():
        raise MissingImage(f"The project's image {path} is missing. It may have been moved.", path)
    found = image_fingerprint(path)
    if entry.fingerprint not in ("", found) and not matches(path, entry.fingerprint):
        raise ChangedImage(
            f"{path} has changed since it was worked on, so the saved masks may not fit.", path
        )
    return found


def accepting_change(entry: Entry) -> Entry:
    """Corrections stay. Masks of the old pixels go, and so does their approval."""
    work = {name: replace(known, saved={}) for name, known in entry.work.items()}
    others = tuple(map(accepting_change, entry.set_aside))
    return replace(entry, fingerprint="", work=work, approved=(), set_aside=others)


def relocated(project: Project, folder: Path, hint: Path | None = None) -> Project:
    """Look for missing images in a folder and those just inside it, by name and fingerprint.

    `hint` is a file that may be one of them under another name.
    """
    if all(entry.source.path.exists() for entry in project.entries):
        return project
    inner = [p for p in folder.iterdir() if p.suffix.lower() not in SUFFIXES and p.is_dir()]

    def found(entry: Entry) -> Entry:
        if entry.source.path.exists():
            return entry
        candidates = [place / entry.source.path.name for place in (folder, *inner)]
        for path in candidates + ([hint] if hint and entry.fingerprint else []):
            is_readable = os.access(path, os.R_OK)
            if is_readable and (not entry.fingerprint or matches(path, entry.fingerprint)):
                return replace(entry, source=replace(entry.source, path=path))
        return entry

    return replace(project, entries=tuple(map(found, project.entries)))
