"""Find the wells of a run's images, and the plates that they lie on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from segapp.batch.wells import WELL, as_well
from segapp.report.run import Run

Well = tuple[int, int]
"""Its row and column, from 0."""

ROW_NAMES = [*ascii_uppercase, *(f"A{letter}" for letter in "ABCDEF")]
_ROWS_OF_96 = 8
_SHAPES = (2, 3), (3, 4), (4, 6), (6, 8), (8, 12), (16, 24), (32, 48)
# A small letter before a number is a site or a field: s1, f01.
_IN_A_NAME = re.compile(rf"(?:(?<![A-Za-z0-9])|(?<=Well))(?![a-p])({WELL.pattern})")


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
    if not any(wells):  # an OME-Zarr plate calls a scene B/3/0
        scenes = [_parsed("/".join(image["scene_name"].split("/")[:2])) for image in run.images]
        wells = scenes if all(scenes) and "/" in run.images[0]["scene_name"] else []
    for column in "scene_name", "image":
        wells = wells if any(wells) else _in_names([image[column] for image in run.images])
    if not (known := [well for well in wells if well]):
        return None
    names = [image[columns["plate"]] if "plate" in columns else "" for image in run.images]
    return Plates(_shape(known), wells, names)


def _parsed(text: str) -> Well | None:
    name = as_well(text)
    if name is None or not 1 <= int(name[-2:]) <= _SHAPES[-1][1]:
        return None
    return ROW_NAMES.index(name[:-2]), int(name[-2:]) - 1


def _in_names(names: Sequence[str]) -> list[Well | None]:
    """Of the parts that look like a well in every name, the first that does so throughout."""
    found = [_IN_A_NAME.findall(name) for name in names]
    for parts in zip(*found, strict=False):
        wells = [_parsed(part) for part in parts]
        known = {well for well in wells if well}
        rows = {row for row, _ in known}
        # S1, S2 and T01, T02 are samples and times. One row is a plate's only as A01, A02.
        is_a_row = max(rows, default=0) < _ROWS_OF_96 and all(
            part[-2:].isdecimal() for part in parts
        )
        if (
            all(wells)
            and len(known) > 1
            and (is_a_row or (len(rows) > 1 and min(rows) < _ROWS_OF_96))
        ):
            return wells
    return []


def _shape(wells: Sequence[Well]) -> tuple[int, int]:
    row, column = map(max, zip(*wells, strict=True))
    return next(shape for shape in _SHAPES if row < shape[0] and column < shape[1])
