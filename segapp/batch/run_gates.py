"""Gates across a run. They are applied to its tables, and so never make a mask out of date."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from segapp.analysis.gating import gate_summary, settled
from segapp.batch.inputs import Tell
from segapp.batch.jobs import objects_table
from segapp.batch.planning import Planned
from segapp.batch.records import rows_of
from segapp.core.arrays import Floats
from segapp.core.gates import Gate
from segapp.core.layer import LayerSpec
from segapp.core.progress import checkpoint

Place = tuple[str, str]
"""A frame's `t` and `z` as they stand in a table, or empty."""

_MOST_POOLED = 1_000_000
_WORDS = {"": np.nan, "TRUE": 1.0, "FALSE": 0.0}


def marking_gates(layer: LayerSpec) -> list[Gate]:
    return [gate for gate in layer.gates if not gate.drop]


def with_settled_gates(
    layers: Sequence[LayerSpec], done: Sequence[Planned], tell: Tell
) -> list[LayerSpec]:
    """One level for all images, so that a well without positives stays negative."""

    def settle(layer: LayerSpec, gate: Gate) -> Gate:
        if not gate.is_automatic:
            return gate
        table = objects_table(layer.name, len(layers))
        fixed, is_guess = settled(gate, _pooled(_each_images_values(done, table, gate)))
        side, level = ("above", fixed.above) if gate.below is None else ("below", fixed.below)
        text = f"The gate '{gate.name}' is at {gate.column} {side} {level:.4g} in all images."
        if is_guess:
            text += (
                " The objects seem to be one population, so the threshold was put past it. Add a "
                "control of the other kind, or give a number."
            )
        tell(text)
        return fixed

    return [replace(x, gates=tuple(settle(x, gate) for gate in x.gates)) for x in layers]


def summaries(planned: Planned, table: str, gate: Gate) -> "dict[Place | None, dict[str, Any]]":
    """A settled gate's figures for each frame of an image. Under None, for one without objects."""
    frames = {None: np.zeros(0), **_values(planned, table, gate)}
    return {place: gate_summary(gate, values) for place, values in frames.items()}


def place_of(row: dict[str, str]) -> Place:
    return row.get("t", ""), row.get("z", "")


def as_numbers(cells: Iterable[str]) -> Floats:
    return np.array([_WORDS[cell] if cell in _WORDS else float(cell) for cell in cells], float)


def _values(planned: Planned, table: str, gate: Gate) -> dict[Place | None, Floats]:
    assert planned.record
    columns, frames = planned.record.columns[table], dict[Place, list[str]]()
    wanted = {name: columns.index(name) for name in ("t", "z", gate.column) if name in columns}
    with rows_of(planned.record_path, table) as rows:
        for cells in csv.reader(rows):
            row = {name: cells[n] for name, n in wanted.items()}
            frames.setdefault(place_of(row), []).append(row.get(gate.column, ""))
    return {place: as_numbers(cells) for place, cells in frames.items()}


def _each_images_values(done: Sequence[Planned], table: str, gate: Gate) -> Iterator[Floats]:
    for number, planned in enumerate(done):
        checkpoint(f"Setting the gate {gate.name}", number / len(done))
        yield from _values(planned, table, gate).values()


def _pooled(parts: Iterable[Floats]) -> Floats:
    """All values, or of very many every second, fourth and so on."""
    kept: list[Floats] = [np.zeros(0)]
    stride, seen = 1, 0
    for values in parts:
        kept.append(values[-seen % stride :: stride].copy())
        seen += len(values)
        while seen > _MOST_POOLED * stride:
            kept, stride = [np.concatenate(kept)[::2].copy()], stride * 2
    return np.concatenate(kept)
