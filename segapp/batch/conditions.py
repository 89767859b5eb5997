"""Each image's conditions: from its name, and from its row of a sample sheet."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from segapp.batch.arranging import some_of
from segapp.batch.ledger import folded
from segapp.batch.pattern import Pattern, bare_name, without_suffix
from segapp.batch.sheet import FILE, WELL, Row, Sheet, key_of, read_sheet
from segapp.batch.wells import as_well, wells_in
from segapp.core.arrangement import Arrangement
from segapp.core.errors import FileError
from segapp.core.source import Source

Conditions = dict[str, str]
_Key = tuple[str, ...]


class Subject(NamedTuple):
    source: Source
    scene_name: str = ""
    """In a file that holds a whole plate, this names the well."""


def conditions_of(
    subjects: Sequence[Subject], arrangement: Arrangement, tell: Callable[[str], object]
) -> list[Conditions]:
    """All have the same names, in the same order. A value that is not known is empty."""
    pattern = Pattern(arrangement.pattern) if arrangement.pattern else None
    named = [pattern.conditions_of(s.source.path.absolute()) if pattern else {} for s in subjects]
    if not (arrangement.sheet and subjects):
        return named
    sheet = _with_wells(read_sheet(arrangement.sheet, named[0]))
    files = sheet.column(FILE)
    if files is None and sheet.column(WELL) is not None and WELL not in named[0]:
        named = [own | {WELL: _well_of(s)} for own, s in zip(named, subjects, strict=True)]
    shared = {field: n for field in named[0] if (n := sheet.column(key_of(field))) is not None}
    if files is None and not shared:
        files = _column_of_files(sheet, subjects)
    if files is None:
        rows = _rows_by_fields(sheet, shared, named)
    else:
        rows = _rows_by_file(sheet, files, subjects)
    lacking = [s.source.name for s, row in zip(subjects, rows, strict=True) if row is None]
    if len(lacking) == len(subjects):
        keys = list(shared.values()) if files is None else [files]
        ours = ", ".join(named[0][field] or "unknown" for field in shared)
        raise FileError(
            f"No row of {sheet.path} fits any image. Its first has "
            + ", ".join(f"{sheet.headings[n]} '{sheet.rows[0].cells[n]}'" for n in keys)
            + f", and the first image is {lacking[0]}{f' ({ours})' if files is None else ''}."
        )
    if lacking:
        tell(f"{sheet.path.name} has no row for {some_of(lacking)}, so those cells are empty.")
    added = [n for n in range(len(sheet.headings)) if n != files and n not in shared.values()]
    return [
        _agreed(sheet, row, shared, own, subject)
        | {sheet.headings[n]: row.cells[n] if row else "" for n in added}
        for subject, own, row in zip(subjects, named, rows, strict=True)
    ]


def _with_wells(sheet: Sheet) -> Sheet:
    """With wells in their one form and under their one heading, also from a row and a column."""
    headings, rows = list(sheet.headings), sheet.rows
    column, letter, number = (sheet.column(key) for key in (WELL, "row", "column"))
    if column is None and letter is not None and number is not None:
        column, headings = len(headings), [*headings, WELL]
        rows = [Row(n, [*cells, _well_at(cells[letter], cells[number])]) for n, cells in rows]
    if column is None:
        return sheet
    headings[column] = WELL

    def checked(row: Row) -> Row:
        cell = row.cells[column]
        if cell and not as_well(cell) and sum(map(bool, row.cells)) > 1:  # or else it is a remark
            raise FileError(
                f"{sheet.path}, line {row.line}: '{cell[:40]}' is no well. Write one on each row, "
                "as A1 or A01."
            )
        return Row(row.line, [*row.cells[:column], as_well(cell) or "", *row.cells[column + 1 :]])

    return Sheet(sheet.path, headings, list(map(checked, rows)))


def _well_at(row: str, column: str) -> str:
    return f"r{row:0>2}c{column:0>2}" if row.isdecimal() else row + column


def _well_of(subject: Subject) -> str:
    """Where no pattern says it: in the scene's name, the file's, or its folder's."""
    if well := as_well("/".join(subject.scene_name.split("/")[:2])):
        return well
    path = subject.source.path
    for name in subject.scene_name, bare_name(path.name), path.parent.name:
        wells = {as_well(found[0]) or "" for found in wells_in(name)}
        if len(wells) > 1:
            raise FileError(
                f"The well of {subject.source.name} may be {' or '.join(sorted(wells))}. Say where "
                "it stands with a pattern that has {well}."
            )
        if wells:
            return wells.pop()
    return ""


def _comparable(text: str) -> str:
    """A spreadsheet drops the 0 of 01, and people's capitals vary."""
    return (text.lstrip("0") or "0") if text.isdecimal() else folded(" ".join(text.split()))


def _rows_by_fields(
    sheet: Sheet, shared: dict[str, int], named: Sequence[Conditions]
) -> list[Row | None]:
    index: dict[_Key, Row] = {}
    for row in sheet.rows:
        if all(key := [row.cells[n] for n in shared.values()]):
            first = index.setdefault(tuple(map(_comparable, key)), row)
            _check_alike(sheet, first, row, ", ".join(key), list(shared.values()))
    return [index.get(tuple(_comparable(own[field]) for field in shared)) for own in named]


def _file_key(name: str) -> _Key:
    *folders, last = (part for part in re.split(r"[/\\]", f"_/{name}") if part not in ("", "."))
    return tuple(map(_comparable, [*folders[1:], without_suffix(last)]))


def _names_of(source: Source) -> Iterator[_Key]:
    """The image's own, and its files', each with all its folders."""
    yield _file_key(str(source.path.absolute().with_name(source.name.rpartition("/")[2])))
    if source.group:
        yield from (_file_key(str(path.absolute())) for path in source.paths)


def _rows_by_file(sheet: Sheet, column: int, subjects: Sequence[Subject]) -> list[Row | None]:
    """The row that shares the longest end with an image's path. It may be from another computer."""
    whole: dict[_Key, list[Row]] = {}
    ends: dict[_Key, list[Row]] = {}
    for row in sheet.rows:
        cell = row.cells[column]
        key = _file_key(cell)
        whole.setdefault(key, []).append(row)
        for start in range(1, len(key)):
            ends.setdefault(key[start:], []).append(row)
    found: list[Row | None] = []
    users: dict[int, dict[object, str]] = {}
    for source, _ in subjects:
        fitting: list[Row] = []
        for name in _names_of(source):
            tails = [name[start:] for start in range(len(name))]
            # A row for another of the folders here is not this image's, though the names agree.
            own_depth = source.name.count("/") + 1
            rows = (whole.get(t) or (ends.get(t) if len(t) >= own_depth else None) for t in tails)
            fitting += next(filter(None, rows), [])
        suffix = source.path.suffix.casefold()
        fitting = [r for r in fitting if r.cells[column].casefold().endswith(suffix)] or fitting
        for row in fitting[1:]:
            _check_alike(sheet, fitting[0], row, source.name, [column])
        found.append(fitting[0] if fitting else None)
        if fitting:
            users.setdefault(fitting[0].line, {})[source.path] = source.name
    for line, names in users.items():
        if len(names) > 1:
            first, second = map(str, list(names)[:2])
            raise FileError(
                f"{sheet.path}, line {line}, fits both {first} and {second}. Give each a row, "
                "with its folder and suffix."
            )
    return found


def _column_of_files(sheet: Sheet, subjects: Sequence[Subject]) -> int:
    """Whatever its heading, the one that names most of the images."""
    names = {name[-1] for subject in subjects for name in _names_of(subject.source)}
    counts = [
        len(names & {_file_key(row.cells[n])[-1] for row in sheet.rows})
        for n in range(len(sheet.headings))
    ]
    if not any(counts):
        raise FileError(
            f"No column of {sheet.path} says which image a row is for. Call one 'file' or 'well', "
            f"or as a field of the pattern. It has: {', '.join(sheet.headings)[:200]}."
        )
    return counts.index(max(counts))


def _check_alike(sheet: Sheet, first: Row, second: Row, what: str, keys: list[int]) -> None:
    for n, (ours, theirs) in enumerate(zip(first.cells, second.cells, strict=True)):
        if ours != theirs and n not in keys:
            raise FileError(
                f"{sheet.path} contradicts itself: lines {first.line} and {second.line} are both "
                f"for {what}, and '{sheet.headings[n]}' is '{ours}' in one and '{theirs}' in the "
                "other. Remove one, or tell them apart by a column that the pattern has as a field."
            )


def _agreed(
    sheet: Sheet, row: Row | None, shared: dict[str, int], own: Conditions, subject: Subject
) -> Conditions:
    """What an image's name says, which its row must not contradict."""
    for field, n in shared.items():
        if row and row.cells[n] and _comparable(row.cells[n]) != _comparable(own[field]):
            raise FileError(
                f"{sheet.path}, line {row.line}, says that '{field}' is '{row.cells[n]}' for "
                f"{subject.source.name}, whose name says '{own[field]}'. Correct one of them."
            )
    return own
