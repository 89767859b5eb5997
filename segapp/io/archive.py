"""The container of models and projects: a zip of one JSON header and NumPy arrays, no pickle."""

import json
import zipfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from segapp.core.arrays import Array
from segapp.core.errors import FileError
from segapp.core.version import __version__
from segapp.io.atomic import writing
from segapp.io.opening import reading

T = TypeVar("T")
_HEADER = "header.json"


class Arrays:
    """The arrays that a header refers to by name: those of a file, and any that are added."""

    def __init__(self, archive: zipfile.ZipFile | None = None) -> None:
        self._archive = archive
        self.added: dict[str, Array] = {}

    def add(self, array: Array) -> str:
        name = f"{'added-' if self._archive else ''}{len(self.added)}.npy"
        self.added[name] = array
        return name

    def __getitem__(self, name: str) -> Array:
        if name in self.added or self._archive is None:
            return self.added[name]
        with self._archive.open(name) as member:
            array: Array = np.lib.format.read_array(member, allow_pickle=False)
        array.flags.writeable = False
        return array


@dataclass(frozen=True)
class Kind:
    """A kind of archive, and the way from each format that a release has written to the next."""

    name: str
    most_bytes: int
    migrations: Mapping[int, Callable[[Any, Arrays], Any]] = field(default_factory=dict)

    @property
    def format(self) -> int:
        return len(self.migrations) + 1


def write_archive(
    path: Path, kind: Kind, describe: Callable[[Arrays], Any], keep: Iterable[Path] = ()
) -> None:
    arrays = Arrays()
    header = {"kind": kind.name, "format": kind.format, "segapp": __version__}
    with (
        writing(path, keep) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        # With an indent json runs in Python, and a backup of many edits slows the window.
        archive.writestr(_HEADER, json.dumps(header | {"content": describe(arrays)}))
        for name, array in arrays.added.items():
            # Bytes are packed labels, which are deflated already.
            entry = zipfile.ZipInfo(name) if array.dtype == np.uint8 else name
            with archive.open(entry, "w", force_zip64=array.nbytes > 2**30) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_archive(path: Path, kind: Kind, build: Callable[[Any, Arrays], T]) -> T:
    """Bring an archive's content up to the present format, and `build` a value from it."""
    with reading(path):
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > kind.most_bytes:
                    raise FileError(
                        f"{path} unpacks to more than the limit of {kind.most_bytes >> 20:,} MiB."
                    )
                header = json.loads(archive.read(_HEADER))
                if header["kind"] != kind.name:
                    raise FileError(f"{path} is a segapp {header['kind']}, not a {kind.name}.")
                if header["format"] > kind.format:
                    raise FileError(
                        f"{path} was saved by segapp {header['segapp']}, which is newer than this "
                        f"one ({__version__}). Upgrade segapp to open it."
                    )
                content, arrays = header["content"], Arrays(archive)
                for number in range(header["format"], kind.format):
                    content = kind.migrations[number](content, arrays)
                return build(content, arrays)
        except (FileError, FileNotFoundError, PermissionError, IsADirectoryError):
            raise
        except Exception as error:
            raise FileError(
                f"{path} is damaged, or is not a segapp {kind.name} ({error})."
            ) from error
