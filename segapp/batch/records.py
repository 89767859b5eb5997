"""What is kept of each finished image, so that a run can resume and can rebuild its tables."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from segapp.io.atomic import reporting_refusal
from segapp.io.tables import write_rows

_HEADER = "record.json"


@dataclass(frozen=True)
class Record:
    method: str
    """A digest of the recipe, the way of reading and the units."""
    key: str
    """A digest of all that went into the files."""
    files: Mapping[str, str] = field(default_factory=dict)
    """The fingerprint of each."""
    count: int = 0
    doubt: float = 0.0
    columns: Mapping[str, list[str]] = field(default_factory=dict)
    """Of each table that the image has rows in. The rows are in the record's file."""


def digest(*values: object) -> str:
    hashed = hashlib.sha256()
    for value in values:
        data = value if isinstance(value, bytes) else ascii(value).encode()
        hashed.update(b"%d:" % len(data) + data)
    return hashed.hexdigest()[:32]


def write_record(
    path: Path, record: Record, tables: Mapping[str, Iterable[Mapping[str, Any]]]
) -> Record:
    """Each table has one part or more, all with the same columns. Return the record with those."""
    columns = {}
    with (
        reporting_refusal(path),
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, table in tables.items():
            parts = iter(table)
            columns[name] = list(first := next(parts))
            with _as_text(archive.open(name, "w", force_zip64=True)) as file:
                write_rows(file, chain([first], parts), columns[name])
        record = replace(record, columns=columns)
        archive.writestr(_HEADER, json.dumps(asdict(record)))
    return record


def read_record(path: Path) -> Record | None:
    """None if there is none. A damaged one only means that the image is done again."""
    try:
        with zipfile.ZipFile(path) as archive:
            return None if archive.testzip() else Record(**json.loads(archive.read(_HEADER)))
    except Exception:
        return None


@contextmanager
def rows_of(path: Path, table: str) -> Iterator[TextIO]:
    """An image's rows as CSV, without a header."""
    with zipfile.ZipFile(path) as archive, _as_text(archive.open(table)) as file:
        yield file


def _as_text(member: Any) -> TextIO:
    return io.TextIOWrapper(member, "utf-8", errors="replace", newline="")
