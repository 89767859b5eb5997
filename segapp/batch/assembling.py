"""A run's tables from its images' records, with the columns that only the whole run can give."""

import csv
import itertools
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from segapp.analysis.gating import passes
from segapp.batch.conditions import Conditions
from segapp.batch.inputs import Tell
from segapp.batch.jobs import IMAGES_TABLE, objects_table
from segapp.batch.naming import unused_name
from segapp.batch.planning import Planned
from segapp.batch.records import rows_of
from segapp.batch.run_gates import as_numbers, marking_gates, place_of, summaries
from segapp.core.arrays import Array, Table
from segapp.core.gates import Gate
from segapp.core.layer import LayerSpec
from segapp.core.progress import checkpoint
from segapp.io.atomic import TEXT_BUFFER
from segapp.io.tables import as_cell, open_table

_ROWS_AT_ONCE = 2000
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d+)?")


class Assembler:
    """`conditions` has those of each of `done`. The layers' gates are settled."""

    def __init__(
        self,
        done: Sequence[Planned],
        conditions: Sequence[Conditions],
        layers: Sequence[LayerSpec],
        tell: Tell,
    ) -> None:
        self._done, self._conditions, self._tell = done, conditions, tell
        self.tables: dict[str, list[str]] = {}
        """The columns that the records have, by table."""
        for record in (planned.record for planned in done if planned.record):
            for table, own in record.columns.items():
                if own != (known := self.tables.get(table, [])):
                    self.tables[table] = list(dict.fromkeys([*known, *own]))
        taken = {table: {c.casefold() for c in columns} for table, columns in self.tables.items()}
        self._marks: dict[str, dict[str, Gate]] = {table: {} for table in self.tables}
        self._figures: dict[tuple[str, Gate], dict[str, str]] = {}
        """For each gate of each table, what its figures are called in `images.csv`."""
        for layer in layers:
            table = objects_table(layer.name, len(layers))
            prefix = f"{layer.name}_" if len(layers) > 1 else ""
            for gate in marking_gates(layer):
                self._marks[table][self._named(gate.name, "gate", taken[table])] = gate
                self._figures[table, gate] = {
                    key: self._named(prefix + key, "gate", taken[IMAGES_TABLE])
                    for key in summaries(done[0], table, gate)[None]
                }
        anywhere = set().union(*taken.values())
        # Readers find the conditions between `scene` and the first column of masks.
        anywhere |= {n.casefold() for n in conditions[0] if re.search(r"(^|_)mask$", n, re.I)}
        self._headings = [self._named(name, "condition", anywhere) for name in conditions[0]]

    def write(self, path: Path) -> None:
        """Only a little of one image's rows is held at a time."""
        table, columns = path.name, self._columns(path.name)
        with open_table(path, columns) as file:
            for number, planned in enumerate(self._done):
                checkpoint(f"Writing {table}", number / len(self._done))
                if planned.record and (own := planned.record.columns.get(table)):
                    with rows_of(planned.record_path, table) as rows:
                        if own == columns:
                            shutil.copyfileobj(rows, file, TEXT_BUFFER)
                        else:
                            self._rewrite(number, table, rows, own, file, columns)

    def _named(self, name: str, kind: str, taken: set[str]) -> str:
        if (free := unused_name(name, kind, taken)) != name:
            self._tell(f"The name '{name}' is taken, so the {kind}'s column is '{free}'.")
        return free

    def _columns(self, table: str) -> list[str]:
        own = self.tables[table]
        place, added = len(own), list(self._marks[table])
        if table == IMAGES_TABLE:
            place = own.index("corrected")
            added = [name for names in self._figures.values() for name in names.values()]
        return [*own[:2], *self._headings, *own[2:place], *added, *own[place:]]

    def _rewrite(
        self, image: int, table: str, rows: TextIO, own: list[str], file: TextIO, columns: list[str]
    ) -> None:
        values = (
            value if _NUMBER.fullmatch(value) else as_cell(value)
            for value in self._conditions[image].values()
        )
        same = dict(zip(self._headings, values, strict=True))
        figures = {
            key: summaries(self._done[image], *key)
            for key in self._figures
            if table == IMAGES_TABLE
        }
        reader, writer = csv.reader(rows), csv.writer(file)
        while some := list(itertools.islice(reader, _ROWS_AT_ONCE)):
            cells: dict[str, Any] = dict(zip(own, zip(*some, strict=True), strict=True))
            blank = [""] * len(some)
            cells |= {name: [value] * len(some) for name, value in same.items()}
            for name, gate in self._marks[table].items():
                marks = passes(gate, as_numbers(cells.get(gate.column, blank)))
                cells[name] = map(as_cell, marks.tolist())
            for key, by_frame in figures.items():
                places = [place_of(dict(zip(own, row, strict=True))) for row in some]
                for figure, name in self._figures[key].items():
                    cells[name] = [as_cell(by_frame.get(p, by_frame[None])[figure]) for p in places]
            writer.writerows(zip(*(cells.get(name, blank) for name in columns), strict=True))


def read_images_table(folder: Path) -> Table:
    """Each column as numbers or truth values if it holds nothing else, and otherwise as text."""
    with (folder / IMAGES_TABLE).open(encoding="utf-8-sig", newline="") as file:
        names, *rows = csv.reader(file)
    return dict(zip(names, map(_typed, zip(*rows, strict=True)), strict=True))


def _typed(cells: Sequence[str]) -> Array:
    if {"TRUE", "FALSE"}.issuperset(cells):
        return np.array([cell == "TRUE" for cell in cells])
    if any(cells) and all(_NUMBER.fullmatch(cell) for cell in filter(None, cells)):
        is_whole = all(cell.isdecimal() and len(cell) < 16 for cell in cells)
        return np.array([float(cell or "nan") for cell in cells]).astype(int if is_whole else float)
    return np.array([re.sub(r"^'(?=\s*[-=+@])", "", cell) for cell in cells], object)
