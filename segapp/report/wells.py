"""Find the wells of a run's images, and the plates that they lie on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from segapp.report.run import Run

Well = tuple[int, int]
"""Its row and column, from 0."""

ROW_NAMES = [*ascii_uppercase, *(f"A{letter}" for letter in "ABCDEF")]
_SHAPES = (2, 3), (3, 4), (4, 6), (6, 8), (8, 12), (16, 24), (32, 48)
_WELL = re.compile(r"(?:([A-Z]{1,2})[ /_-]?|r(\d\d)c)(\d{1,3})", re.I)
_IN_A_NAME = re.compile(r"(?:(?<![A-Za-z0-9])|(?<=Well))(A?[A-Z]\d\d?|r\d\dc\d\d)(?!\d)")


@dataclass(frozen=True)
class Plates:
    shape: tuple[int, int]
    """Of the smallest usual plate that has all the wells."""
    wells: list[Well | None]
    names: list[str]
    """Of each image's plate; empty where the run has no column `plate`."""


def well_name(well: Well) -> str:
    return f"{ROW_NAMES[well[0]]}{well[1] + 1:02}"


def plates_of(run: Run) -> Plates | None:
    columns = {name.lower(): name for name in run.conditions}
    wells: list[Well | None] = []
    if "well" in columns:
        wells = [_parsed(image[columns["well"]]) for image in run.images]
    for column in "scene_name", "image":
        wells = wells if any(wells) else _in_names([image[column] for image in run.images])
    if not (known := [well for well in wells if well]):
        return None
    names = [image[columns["plate"]] if "plate" in columns else "" for image in run.images]
    return Plates(_shape(known), wells, names)


def _parsed(text: str) -> Well | None:
    if not (match := _WELL.fullmatch(text.strip())):
        return None
    letters, number, column = match.groups()
    if letters and letters.upper() not in ROW_NAMES:
        return None
    well = ROW_NAMES.index(letters.upper()) if letters else int(number) - 1, int(column) - 1
    return well if all(0 <= a < b for a, b in zip(well, _SHAPES[-1], strict=True)) else None


def _in_names(names: Sequence[str]) -> list[Well | None]:
    """Of the parts that look like a well in every name, the first that does so throughout."""
    found = [[name] if _parsed(name) else _IN_A_NAME.findall(name) for name in names]
    for parts in zip(*found, strict=False):
        wells = [_parsed(part) for part in parts]
        known = {well for well in wells if well}
        rows = {row for row, _ in known}
        # S1, S2 and T01, T02 are samples and times. One row is a plate's only as A01, A02.
        is_a_row = max(rows, default=0) < 8 and all(part[-2:].isdecimal() for part in parts)
        if all(wells) and len(known) > 1 and (is_a_row or (len(rows) > 1 and min(rows) < 8)):
            return wells
    return []


def _shape(wells: Sequence[Well]) -> tuple[int, int]:
    row, column = map(max, zip(*wells, strict=True))
    return next(shape for shape in _SHAPES if row < shape[0] and column < shape[1])
