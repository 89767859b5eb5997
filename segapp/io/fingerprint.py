"""Tell whether a file, a set of files or a folder still has the contents that it had."""

import hashlib
import itertools
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from segapp.core.progress import checkpoint
from segapp.io.opening import ZARR_MARKERS, files_of, reading
from segapp.io.windows import changed_ns

_PREFIX = "sha256:"
_BLOCK = 1 << 20
_LITTER = ".DS_Store", "Thumbs.db", "desktop.ini"
_WORTH_REMEMBERING = 1 << 20  # bytes; less is hashed as quickly as it is looked up
_SETTLED = 2  # seconds; some disks give a second change within this time the same stamp


def image_fingerprint(*paths: Path) -> str:
    """Of all the bytes of an image: its file, all files of its set or group, or its Zarr."""
    return _fingerprint(_root(paths[0]), _image_files(paths))


def fingerprint(path: Path) -> str:
    """Of all the bytes of one file or folder."""
    with reading(path):
        return _fingerprint(path, _files_under(path))


def is_quick(*paths: Path) -> bool:
    """Whether an image's fingerprint is known, or takes but a moment."""
    with reading(paths[0]):
        files = _image_files(paths)
        size = sum(file.stat().st_size for file in files)
        return size < 256 << 20 or _recalled(_root(paths[0]), _stamp(files)) is not None


def matches(paths: Sequence[Path], expected: str) -> bool:
    """Whether an image has a fingerprint, which may be one of format 1."""
    found = format_1_fingerprint(paths[0]) if is_format_1(expected) else image_fingerprint(*paths)
    return found == expected


def is_format_1(known: str) -> bool:
    return not known.startswith(_PREFIX)


def _root(path: Path) -> Path:
    return path.parent if path.name in ZARR_MARKERS else path


def _image_files(paths: Sequence[Path]) -> list[Path]:
    with reading(paths[0]):
        members = paths if len(paths) > 1 else files_of(_root(paths[0]))
        return [file for member in members for file in _files_under(member)]


def _files_under(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    members = (member for member in sorted(path.iterdir()) if member.name not in _LITTER)
    return [file for member in members for file in _files_under(member)]


def _fingerprint(root: Path, files: list[Path]) -> str:
    with reading(root):
        stats = [file.stat() for file in files]
        size, stamp = sum(stat.st_size for stat in stats), _stamp(files)
        is_lasting = size >= _WORTH_REMEMBERING or len(files) > 16
        if is_lasting and (known := _recalled(root, stamp)):
            return known
        changes = [*map(changed_ns, files, stats), *(stat.st_mtime_ns for stat in stats)]
        is_lasting &= time.time() - max(changes, default=0) / 1e9 > _SETTLED
    hashed, done = hashlib.sha256(), 0
    for file, stat in zip(files, stats, strict=True):
        # In a Zarr, a chunk's name is its place.
        name = file.relative_to(root).as_posix() if root in file.parents else ""
        hashed.update(f"{name!a} {stat.st_size}\n".encode())
        for block in _blocks(file):
            hashed.update(block)
            done += len(block)
            checkpoint(f"Checking {root.name}" if size > 1 << 30 else "", done / max(size, done))
    found = _PREFIX + hashed.hexdigest()[:32]
    if is_lasting:
        with suppress(OSError, sqlite3.Error), _memory() as memory:
            row = bytes(root.absolute()), stamp, found
            memory.execute("INSERT OR REPLACE INTO fingerprints VALUES (?, ?, ?)", row)
    return found


def _blocks(path: Path) -> Iterator[bytes]:
    with reading(path), path.open("rb") as file:
        while block := file.read(_BLOCK):
            yield block


def _stamp(files: list[Path]) -> str:
    """What the system says of files. No write, not even one that restores the date, keeps it."""
    stats = ((file.absolute(), file.stat()) for file in files)
    facts = [(str(f), s.st_size, s.st_mtime_ns, changed_ns(f, s), s.st_ino) for f, s in stats]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def _recalled(root: Path, stamp: str) -> str | None:
    with suppress(OSError, sqlite3.Error), _memory() as memory:
        query = "SELECT fingerprint FROM fingerprints WHERE path = ? AND stamp = ?"
        row = memory.execute(query, (bytes(root.absolute()), stamp)).fetchone()
        return str(row[0]) if row else None
    return None


@contextmanager
def _memory() -> Iterator[sqlite3.Connection]:
    """Fingerprints by their files' stamps, so that unchanged files need not be read again."""
    path = user_cache_path("segapp", ensure_exists=True) / "fingerprints.sqlite"
    with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as memory:
        memory.execute("PRAGMA synchronous = OFF")
        memory.execute(
            "CREATE TABLE IF NOT EXISTS fingerprints (path PRIMARY KEY, stamp, fingerprint)"
        )
        yield memory


def format_1_fingerprint(path: Path) -> str:
    """Of all of a file up to 64 MiB, of samples of a larger one, and of the start of a Zarr."""
    path, hashed = _root(path), hashlib.sha256()
    with reading(path):
        if path.is_dir():
            files = (
                file
                for file in _files_under(path)
                if "labels" not in file.relative_to(path).parts[:-1]
            )
            for member in itertools.islice(files, 256):
                with member.open("rb") as file:
                    hashed.update(file.read(_BLOCK // 4))
        else:
            size = path.stat().st_size
            hashed.update(str(size).encode())
            with path.open("rb") as file:
                for start in range(0, size, max(_BLOCK, size // 64)):
                    file.seek(start)
                    hashed.update(file.read(_BLOCK))
    return hashed.hexdigest()[:32]
