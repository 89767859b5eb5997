"""Tables as CSV that Excel and R read right."""

import csv
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from segapp.core.arrays import Array
from segapp.io.atomic import TEXT_BUFFER, writing

_FLOAT = "{:.12g}"
_ROWS_AT_ONCE = 20_000  # as Python objects, cells take several times the memory


def save_table(
    path: Path,
    parts: Iterable[Mapping[str, Any]],
    columns: Sequence[str],
    keep: Iterable[Path | None] = (),
) -> None:
    """Write the rows of one part after another. A part may lack some of the `columns`."""
    with writing(path, keep) as draft, open_table(draft, columns) as file:
        write_rows(file, parts, columns)


@contextmanager
def open_table(path: Path, columns: Sequence[str]) -> Iterator[TextIO]:
    """A new file with its header written."""
    # Without the byte order mark, Excel reads any script but Latin as nonsense.
    with path.open("w", TEXT_BUFFER, encoding="utf-8-sig", newline="", errors="replace") as file:
        csv.writer(file).writerow(map(as_cell, columns))
        yield file


def write_rows(file: TextIO, parts: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> None:
    writer = csv.writer(file)
    for part in parts:
        count = next((len(values) for values in part.values() if np.ndim(values)), 1)
        for start in range(0, count, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            some = {name: v[rows] if np.ndim(v) else v for name, v in part.items()}
            writer.writerows(_rows(some, columns))


def _rows(part: Mapping[str, Any], columns: Sequence[str]) -> Iterator[tuple[object, ...]]:
    """A part's values are columns, or single values that hold for all of its rows."""
    count = next((len(values) for values in part.values() if np.ndim(values)), 1)
    cells = []
    for name in columns:
        values = part.get(name, "")
        cells.append(_cells(np.asarray(values)) if np.ndim(values) else [as_cell(values)] * count)
    return zip(*cells, strict=True)


def _cells(column: Array) -> Iterable[object]:
    if column.dtype.kind == "f" and np.isfinite(column).all():  # the quick way, for most cells
        return map(_FLOAT.format, column.tolist())
    return map(as_cell, column.tolist())


def as_cell(value: object) -> object:
    if isinstance(value, float):
        return _FLOAT.format(value) if math.isfinite(value) else ""
    if isinstance(value, str):  # a spreadsheet would run these as formulas
        return "'" + value if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return str(value).upper() if isinstance(value, bool) else value
