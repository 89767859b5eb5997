"""Enter in the ledger what segapp 0.1.0, which kept none, left in a results folder."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from segapp.batch.ledger import Ledger, Origin, Written
from segapp.core.errors import FileError
from segapp.io.archive import Arrays, Kind, read_archive
from segapp.io.atomic import remove
from segapp.io.fingerprint import fingerprint, format_1_fingerprint
from segapp.io.tables import write_rows

_RECORD = Kind("record", 32 << 30)
_PARTS = {"objects.csv": "tables", "images.csv": "summaries", "tracks.csv": "tracks"}
_UNKNOWN_PROJECT = "format 1"


def adopt_format_1(ledger: Ledger) -> None:
    folder, paths = ledger.folder, sorted(ledger.hidden.glob("[!.]*.record"))
    if not paths:
        return
    found = [entry for path in paths for entry in _mask_and_figure(folder, path)]
    tables = [name for name in _PARTS if _is_as_recorded(folder / name, ledger.hidden)]
    recipe = folder / "recipe.toml"
    # The recipe was written before the tables, so a later date means that someone has edited it.
    if tables and recipe.exists() and _changed(recipe) <= _changed(folder / tables[0]):
        tables.append(recipe.name)
    ledger.enter(found + [Written(name, fingerprint(folder / name)) for name in tables])
    for path in paths:
        remove(path)


def _mask_and_figure(folder: Path, record_path: Path) -> Iterator[Written]:
    mask = folder / record_path.stem
    stem = mask.stem.removesuffix("_masks")
    with suppress(FileError):
        record = read_archive(record_path, _RECORD, lambda content, _: content["record"])
        owner = _UNKNOWN_PROJECT if record["is_corrected"] else ""
        origin = Origin(record["path"], record["scene"], "", stem, owner)
        # The old fingerprint passed over parts of large files and of folders.
        is_covered = mask.is_file() and mask.stat().st_size < 64 << 20
        is_same = format_1_fingerprint(mask) == record["mask"]
        if is_same and (is_covered or _changed(mask) <= _changed(record_path)):
            yield Written(mask.name, fingerprint(mask), origin)
        figure = folder / f"{stem}_overlay.png"
        if figure.exists() and _changed(mask) <= _changed(figure) <= _changed(record_path):
            yield Written(figure.name, fingerprint(figure), origin)


def _changed(path: Path) -> float:
    return max(member.stat().st_mtime for member in (path, *path.rglob("*")))


def _is_as_recorded(table: Path, hidden: Path) -> bool:
    """Whether a table has just the columns and rows that the records of its masks give."""

    def parts(content: dict[str, Any], arrays: Arrays) -> list[dict[str, Any]]:
        stored = content[_PARTS[table.name]]
        if table.name == "images.csv":
            return list(stored)
        return [
            _columns(part, arrays) for part in (stored if isinstance(stored, list) else [stored])
        ]

    try:
        with table.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        names: dict[str, None] = {}
        expected = io.StringIO(newline="")
        measured = header[3:-2] if table.name == "images.csv" else header[3:]
        for mask in dict.fromkeys(row[2] for row in rows):
            recorded = read_archive(hidden / f"{Path(mask).name}.record", _RECORD, parts)
            names |= dict.fromkeys(recorded[0])
            write_rows(expected, recorded, measured)
    except (OSError, ValueError, IndexError, csv.Error, FileError):
        return False
    expected.seek(0)
    has_rows = list(csv.reader(expected)) == [row[3 : 3 + len(measured)] for row in rows]
    has_columns = header[:3] == ["image", "scene", "mask"] and (not rows or [*names] == measured)
    return has_rows and has_columns


def _columns(part: dict[str, Any], arrays: Arrays) -> dict[str, Any]:
    rows, texts = arrays[part["numbers"]], part["texts"]
    numbers = iter(rows.dtype.names or ())
    return {
        name: np.array(texts[name], object) if name in texts else rows[next(numbers)]
        for name in part["columns"]
    }
