"""Project files."""

import os
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from segapp.core.arrays import Array
from segapp.core.errors import FileError
from segapp.core.project import (
    UNTOUCHED,
    ClassStyle,
    Edit,
    Entry,
    Outline,
    Project,
    SavedMasks,
    Source,
)
from segapp.core.settings import Mode, Settings
from segapp.io.archive import Packer, Unpacker, read_archive, write_archive
from segapp.io.fingerprint import fingerprint
from segapp.io.models import pack_model, unpack_model
from segapp.io.opening import SUFFIXES

FORMAT = 1
SUFFIX = ".segapp"
_MOST_BYTES = 32 << 30


class _ImageFault(FileError):
    def __init__(self, message: str, path: Path = Path()) -> None:
        super().__init__(message)
        self.path = path


class MissingImage(_ImageFault):
    """A project's image is not where it was."""


class ChangedImage(_ImageFault):
    """A project's image is not what it was."""


def save_project(path: Path, project: Project) -> None:
    inputs = [entry.source.path for entry in project.entries]
    write_archive(path, "project", FORMAT, partial(_pack, project, path.absolute().parent), inputs)


def load_project(path: Path) -> Project:
    return read_archive(
        path, "project", FORMAT, _MOST_BYTES, partial(_unpack, path.absolute().parent)
    )


def verify(entry: Entry) -> str:
    """Return the image's fingerprint, which must be the entry's if that has one."""
    path = entry.source.path
    if entry.fingerprint and not path.exists():
        raise MissingImage(f"The project's image {path} is missing. It may have been moved.", path)
    found = fingerprint(path)
    if entry.fingerprint and found != entry.fingerprint:
        raise ChangedImage(
            f"{path} has changed since it was worked on, so the saved masks may not fit.", path
        )
    return found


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
            if os.access(path, os.R_OK) and entry.fingerprint in ("", fingerprint(path)):
                return replace(entry, source=replace(entry.source, path=path))
        return entry

    return replace(project, entries=tuple(map(found, project.entries)))


def _pack(project: Project, folder: Path, pack: Packer) -> dict[str, Any]:
    return {
        "settings": project.settings.as_dict(),
        "model": project.model and pack_model(project.model, pack),
        "classes": [asdict(style) for style in project.classes],
        "images": [_pack_entry(project, entry, folder, pack) for entry in project.entries],
    }


def _pack_entry(project: Project, entry: Entry, folder: Path, pack: Packer) -> dict[str, Any]:
    path = entry.source.path.absolute()
    # Windows has no relative path from one drive to another.
    relative = Path(os.path.relpath(path, folder)) if path.anchor == folder.anchor else path
    masks = project.saved_masks(entry)
    return {
        **asdict(entry.source),
        "path": relative.as_posix(),
        **({"last_seen": path.as_posix()} if ".." in relative.parts else {}),
        "fingerprint": entry.fingerprint,
        "approved": entry.approved,
        "area": [asdict(outline) for outline in entry.area],
        "edits": [{**vars(edit), "pins": pack(edit.pins)} for edit in entry.edits],
        "masks": {t: pack(m.astype(np.min_scalar_type(m.max()))) for t, m in masks.items()},
    }


def _unpack(folder: Path, content: dict[str, Any], unpack: Unpacker) -> Project:
    project = Project(
        settings=Settings().replace(**content["settings"]),
        model=content["model"] and unpack_model(content["model"], unpack),
        classes=tuple(
            ClassStyle(str(c["name"]), c["colour"] and tuple(c["colour"]))
            for c in content["classes"]
        ),
    )
    if not content["images"]:
        raise ValueError("it names no image")
    entries = tuple(_unpack_entry(project, image, folder, unpack) for image in content["images"])
    return relocated(replace(project, entries=entries), folder)


def _unpack_entry(project: Project, image: dict[str, Any], folder: Path, unpack: Unpacker) -> Entry:
    path = Path(os.path.normpath(folder / image["path"]))
    if not path.exists() and Path(image.get("last_seen", path)).exists():  # the project has moved
        path = Path(image["last_seen"])
    size = image["pixel_size_um"] and tuple(image["pixel_size_um"])
    area = (
        Outline(tuple((float(y), float(x)) for y, x in o["points"]), bool(o["include"]))
        for o in image["area"]
    )
    edits = (_unpack_edit(edit, unpack) for edit in image["edits"])
    source = Source(
        path, int(image["scene"]), image["axes"], size, image["stack"], int(image["level"])
    )
    entry = Entry(
        source, str(image["fingerprint"]), tuple(area), tuple(edits), None, bool(image["approved"])
    )
    masks = {int(t): unpack(name).astype(np.int32) for t, name in image["masks"].items()}
    for mask in masks.values():
        _check_labels(mask, 0)
    return replace(entry, saved=SavedMasks(project.inputs(entry), masks) if masks else None)


def _unpack_edit(edit: dict[str, Any], unpack: Unpacker) -> Edit:
    corner, pins = tuple(map(int, edit["corner"])), unpack(edit["pins"])
    if edit["mode"] not in get_args(Mode) or len(corner) != 3 or min(corner) < 0:
        raise ValueError("an edit is malformed")
    _check_labels(pins, UNTOUCHED)
    return Edit(edit["mode"], int(edit["t"]), corner, pins, bool(edit["by_hand"]))


def _check_labels(array: Array, least: int) -> None:
    is_block = array.ndim == 3 and array.dtype.kind == "i"
    if not (is_block and least <= array.min() <= array.max() <= array.size + 2**16):
        raise ValueError("a mask is malformed")
