"""Tell whether an image is still the one that was worked on."""

import hashlib
import itertools
from collections.abc import Iterator
from pathlib import Path

from segapp.io.opening import ZARR_MARKERS, reading

_CHUNK, _CHUNKS = 1 << 20, 64


def fingerprint(path: Path) -> str:
    """A hash of the contents: all of them up to 64 MiB, and past that samples and the size."""
    path = path.parent if path.name in ZARR_MARKERS else path
    hashed = hashlib.sha256()
    with reading(path):
        if path.is_dir():
            for member in itertools.islice(_members(path), 256):
                with member.open("rb") as file:
                    hashed.update(file.read(_CHUNK // 4))
        else:
            size = path.stat().st_size
            hashed.update(str(size).encode())
            with path.open("rb") as file:
                for start in range(0, size, max(_CHUNK, size // _CHUNKS)):
                    file.seek(start)
                    hashed.update(file.read(_CHUNK))
    return hashed.hexdigest()[:32]


def _members(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.is_file() and path.name not in (".DS_Store", "Thumbs.db"):
            yield path
        elif path.is_dir() and path.name != "labels":
            yield from _members(path)
