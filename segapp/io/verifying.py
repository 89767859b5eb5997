"""Make sure that a project's images are those that were worked on, and find moved ones."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from segapp.core.errors import FileError
from segapp.core.project import Entry, Project
from segapp.core.source import Source
from segapp.io.fingerprint import image_fingerprint, matches
from segapp.io.opening import SUFFIXES, check_members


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
    source = entry.source
    if entry.fingerprint and (path := next((p for p in source.paths if not p.exists()), None)):
        raise MissingImage(f"The project's image {path} is missing. It may have been moved.", path)
    check_members(source)
    found = image_fingerprint(*source.paths)
    if entry.fingerprint not in ("", found) and not matches(source.paths, entry.fingerprint):
        what = f"{source.path}, or a file that is joined to it," if source.group else source.path
        raise ChangedImage(
            f"{what} has changed since it was worked on, so the saved masks may not fit.",
            source.path,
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
    if all(_is_there(entry.source) for entry in project.entries):
        return project
    inner = [p for p in folder.iterdir() if p.suffix.lower() not in SUFFIXES and p.is_dir()]

    def found(entry: Entry) -> Entry:
        if _is_there(entry.source):
            return entry
        candidates = list(_places(entry.source, folder, inner))
        if hint and entry.fingerprint:
            candidates.append(entry.source.moved(lambda path: path if path.exists() else hint))
        for source in candidates:
            is_readable = all(os.access(path, os.R_OK) for path in source.paths)
            if is_readable and (not entry.fingerprint or matches(source.paths, entry.fingerprint)):
                return replace(entry, source=source)
        return entry

    return replace(project, entries=tuple(map(found, project.entries)))


def _is_there(source: Source) -> bool:
    return all(path.exists() for path in source.paths)


def _places(source: Source, folder: Path, inner: list[Path]) -> Iterator[Source]:
    """Where an image may be now. One from a subfolder keeps that: its name may not be its own."""
    home = Path(os.path.commonpath([path.absolute().parent for path in source.paths]))
    depth = source.name.count("/")
    top = home.parents[depth - 1] if 0 < depth <= len(home.parents) else home
    # `folder` may be the subfolder in which the user has pointed at one of the files.
    above = list(folder.parents)[: len(source.path.absolute().relative_to(top).parts) - 1]
    for place in folder, *above, *inner:
        yield source.moved(partial(_under, top, place))


def _under(old: Path, new: Path, path: Path) -> Path:
    return new / path.absolute().relative_to(old)
