"""The container of models and projects: a zip of one JSON header and NumPy arrays, no pickle."""

import json
import zipfile
from collections.abc import Callable, Iterable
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


class Packer:
    """Collects the arrays that a header refers to by name."""

    def __init__(self) -> None:
        self.arrays: dict[str, Array] = {}

    def __call__(self, array: Array) -> str:
        name = f"{len(self.arrays)}.npy"
        self.arrays[name] = array
        return name


Unpacker = Callable[[str], Array]


def write_archive(
    path: Path,
    kind: str,
    format: int,
    describe: Callable[[Packer], Any],
    keep: Iterable[Path] = (),
    durable: bool = True,
) -> None:
    packer = Packer()
    header = {"kind": kind, "format": format, "segapp": __version__, "content": describe(packer)}
    with (
        writing(path, keep, durable) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_HEADER, json.dumps(header, indent=1))
        for name, array in packer.arrays.items():
            with archive.open(name, "w", force_zip64=array.nbytes > 2**30) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_archive(
    path: Path, kind: str, format: int, most_bytes: int, build: Callable[[Any, Unpacker], T]
) -> T:
    """Open an archive of one kind and format, and `build` a value from its content."""
    with reading(path):
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > most_bytes:
                    raise FileError(
                        f"{path} unpacks to more than the limit of {most_bytes >> 20:,} MiB."
                    )
                header = json.loads(archive.read(_HEADER))
                if header["kind"] != kind:
                    raise FileError(f"{path} is a segapp {header['kind']}, not a {kind}.")
                if header["format"] > format:
                    raise FileError(
                        f"{path} was saved by segapp {header['segapp']}, which is newer than this "
                        f"one ({__version__}). Upgrade segapp to open it."
                    )

                def unpack(name: str) -> Array:
                    with archive.open(name) as member:
                        array: Array = np.lib.format.read_array(member, allow_pickle=False)
                    array.flags.writeable = False
                    return array

                return build(header["content"], unpack)
        except (FileError, FileNotFoundError, PermissionError, IsADirectoryError):
            raise
        except Exception as error:
            raise FileError(f"{path} is damaged, or is no segapp {kind} ({error}).") from error
