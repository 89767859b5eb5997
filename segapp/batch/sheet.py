"""Read a sample sheet in CSV, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from segapp.core.errors import FileError
from segapp.io.opening import reading

_ENCODINGS = ["utf-8", "windows-1252"]  # what spreadsheets save, unless a byte order mark tells
LARGEST, MOST_COLUMNS = 16 << 20, 200
FILE, WELL = "file", "well"

_MOST_TITLE_ROWS = 30
_KEYS = {
    FILE: r"(image|img)?(file|image|path)s?(name|path)?",
    WELL: r"wells?(id|name|position)?",
    "row": r"(well)?row",
    "column": r"(well)?col(umn)?",
}
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.I)
_DECIMAL_COMMA = re.compile(r"[-+]?(\d+|\d{1,3}(\.\d{3})+),\d+([eE][-+]?\d+)?( ?[^\d,]{1,8})?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([,.])\d{3}( ?[^\d,eE][^\d,]{0,7})?")


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    path: Path
    headings: list[str]
    rows: list[Row]
    """Each has a cell for each heading."""

    def column(self, key: str) -> int | None:
        found = [n for n, heading in enumerate(self.headings) if key_of(heading) == key]
        return found[0] if found else None


def key_of(heading: str) -> str:
    """What a heading means, whatever its case and spaces: "File name" is `FILE`."""
    plain = re.sub(r"[\W_]", "", heading.casefold()).removeprefix("metadata")
    return next((key for key, form in _KEYS.items() if re.fullmatch(form, plain)), plain)


def read_sheet(path: Path, fields: Collection[str] = ()) -> Sheet:
    """`fields` are further headings that may say which image a row is for."""
    text = _text(path)
    separators = ",;\t|"
    if stated := _SEPARATOR_LINE.match(text):
        text, separators = text[stated.end() :], stated[1]
    keys = {*_KEYS, *map(key_of, fields)}
    try:
        # The headings tell the separator. Counting signs would be misled by decimal commas.
        starts = {separator: _header(text, separator, keys) for separator in separators}
        separator = max(starts, key=lambda sign: starts[sign][0])
        rows = [row for row in _rows(text, separator) if row.line >= starts[separator][1]]
    except csv.Error as error:
        raise FileError(f"{path} is no valid CSV file: {error}. Is a quote left open?") from None
    if len(rows) < 2 or sum(map(bool, rows[0].cells)) < 2:
        raise FileError(
            f"{path} is no sample sheet. It needs a row of headings, such as 'well,drug' or "
            "'file,drug', and then a row for each well or file."
        )
    headings, body = _squared(path, rows[0], rows[1:])
    return Sheet(path, headings, _with_decimal_points(path, body, headings, separator))


def _text(path: Path) -> str:
    from bs4.dammit import UnicodeDammit  # slow to import, and most runs have no sheet

    with reading(path):
        if path.stat().st_size > LARGEST:
            raise FileError(f"{path} is no sample sheet: it is larger than {LARGEST >> 20} MiB.")
        data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise FileError(f"{path} is a workbook. Save its sheet as 'CSV UTF-8', and use that.")
    text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
    if "\0" in text:
        raise FileError(f"{path} is not text. Save the sheet as 'CSV UTF-8'.")
    return text.lstrip("\ufeff").rstrip("\x1a")


def _rows(text: str, separator: str, strict: bool = True) -> list[Row]:
    """Without blank ones."""
    # Spaces after a closing quote are harmless, and a strict reader would refuse them.
    text = re.sub(rf'" +(?={re.escape(separator)}|\r|\n|$)', '"', text)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    rows = (Row(reader.line_num, [" ".join(cell.split()) for cell in cells]) for cells in reader)
    return [row for row in rows if any(row.cells)]


def _header(text: str, separator: str, keys: set[str]) -> tuple[tuple[bool, int], int]:
    """How well the likeliest row of headings is parted by a separator, and its line."""
    rows = _rows(text[:50_000], separator, strict=False)[:_MOST_TITLE_ROWS]

    def merit(row: Row) -> tuple[bool, int]:
        width = sum(map(bool, row.cells))
        return width > 1 and not keys.isdisjoint(map(key_of, row.cells)), width

    best = max(rows, key=merit, default=Row(0, []))
    return merit(best), best.line


def _squared(path: Path, header: Row, body: list[Row]) -> tuple[list[str], list[Row]]:
    """Only the columns that have headings."""
    headings = {n: heading for n, heading in enumerate(header.cells) if heading}
    if len(headings) > MOST_COLUMNS:
        raise FileError(f"{path} has {len(headings):,} columns, and the limit is {MOST_COLUMNS}.")
    folded = [heading.casefold() for heading in headings.values()]
    for heading in headings.values():
        if folded.count(heading.casefold()) > 1:
            raise FileError(f"{path} has two columns called '{heading}'. Rename one.")
    for line, cells in body:
        for n, cell in enumerate(cells):
            # R and pandas number the rows in a first column without a heading.
            if cell and n not in headings and not (n == 0 and cell.isdecimal()):
                raise FileError(
                    f"{path}, line {line}: '{cell[:40]}' stands in a column without a heading. Add "
                    "one, or put quotes around a value that holds the separator."
                )
    rows = [
        Row(line, [cells[n] if n < len(cells) else "" for n in headings]) for line, cells in body
    ]
    names = list(headings.values())
    return names, [row for row in rows if row.cells != names]


def _ungrouped(cell: str) -> str:
    """A number with a plain minus, and without signs for thousands that can mean nothing else."""
    cell = re.sub(r"^−(?=\d)", "-", cell)
    if re.fullmatch(r"-?[1-9]\d{0,2}([ ']\d{3})+([.,]\d+)?", cell):
        return re.sub(r"[ ']", "", cell)
    return cell.replace(",", "") if re.fullmatch(r"-?\d{1,3}(,\d{3})+\.\d+", cell) else cell


def _with_decimal_points(
    path: Path, rows: list[Row], headings: list[str], separator: str
) -> list[Row]:
    """The run's tables have decimal points, so 0,5 becomes 0.5."""
    are_names = [key_of(heading) == FILE for heading in headings]
    rows = [
        Row(
            line,
            [c if is_name else _ungrouped(c) for c, is_name in zip(cells, are_names, strict=True)],
        )
        for line, cells in rows
    ]
    commas = [cell for row in rows for cell in row.cells if _DECIMAL_COMMA.fullmatch(cell)]
    is_certain = not all(map(_MAYBE_THOUSANDS.fullmatch, commas))
    has_points = any(re.fullmatch(r"[-+]?\d+\.\d+", cell) for row in rows for cell in row.cells)
    has_commas = is_certain or (separator == ";" and not has_points)

    def converted(cell: str, line: int, heading: str) -> str:
        if (unsure := _MAYBE_THOUSANDS.fullmatch(cell)) and (unsure[1] == ".") == has_commas:
            raise FileError(
                f"{path}, line {line}: '{cell}' under '{heading}' may be a whole number or a "
                "decimal one. Write it without a sign for thousands, or add a 0 to its decimals."
            )
        if _DECIMAL_COMMA.fullmatch(cell):
            whole, _, rest = cell.partition(",")
            return f"{whole.replace('.', '')}.{rest}"
        return cell

    return [
        Row(
            line,
            [
                cell if is_name else converted(cell, line, heading)
                for cell, heading, is_name in zip(cells, headings, are_names, strict=True)
            ],
        )
        for line, cells in rows
    ]
