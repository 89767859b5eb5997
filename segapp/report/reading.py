"""Read a run's CSV files back, a few columns at a time."""

import csv
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TextIO

from segapp.core.errors import FileError
from segapp.core.progress import checkpoint
from segapp.io.atomic import TEXT_BUFFER
from segapp.io.opening import reading

TRUTHS = {"TRUE": 1.0, "FALSE": 0.0}


def header_of(path: Path) -> list[str]:
    with _opened(path) as file:
        return _header(file)


def rows_of(path: Path, columns: Sequence[str]) -> Iterator[list[str]]:
    """The cells of some columns in each row. A line is split no further than they reach."""
    with _opened(path) as file:
        header = _header(file)
        if lacking := [name for name in columns if name not in header]:
            raise FileError(f"{path} has no column '{lacking[0]}'. Run the images again.")
        places, size, done = [header.index(name) for name in columns], path.stat().st_size, 0
        reach = max(places) + 1
        for count, line in enumerate(file, 1):
            done += len(line)
            if not count % 20_000:
                checkpoint(f"Reading {path.name}", done / size)
            if '"' in line:  # a quoted cell may hold commas, and run over several lines
                cells = next(csv.reader(chain([line], file)))
            else:
                cells = line.rstrip("\r\n").split(",", reach)
            if len(cells) >= reach:
                yield [cells[place] for place in places]
            elif line.strip():
                raise FileError(f"{path} is cut off or damaged: row {count + 1:,} is too short.")


def as_text(cell: str) -> str:
    """Without the mark that keeps a spreadsheet from running it."""
    is_marked = cell.startswith("'") and cell[1:].lstrip().startswith(("=", "+", "-", "@"))
    return cell[1:] if is_marked else cell


def as_number(cell: str) -> float:
    """True is 1, and what is no finite number is NaN."""
    if cell in TRUTHS:
        return TRUTHS[cell]
    try:
        number = float(cell)
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    with reading(path), path.open("r", TEXT_BUFFER, "utf-8-sig", "replace", "") as file:
        yield file


def _header(file: TextIO) -> list[str]:
    return [as_text(cell) for cell in next(csv.reader(file), [])]
