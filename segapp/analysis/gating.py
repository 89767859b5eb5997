"""Gates on tables. An automatic level is settled once, on all the objects that it will judge."""

from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from segapp.core.arrays import Array, Mask
from segapp.core.errors import SettingsError, suggestion
from segapp.core.gates import Gate
from segapp.engine.measure.gates import automatic_level

_LONGEST_HINT = 150


class Settled(NamedTuple):
    gate: Gate
    """With numbers for its levels."""
    is_guess: bool = False
    """Whether the values showed one population, so that the level was put past it."""


def settled(gate: Gate, values: Array) -> Settled:
    if not gate.is_automatic:
        return Settled(gate)
    is_above = gate.above is not None
    level = automatic_level(np.asarray(values, float), is_upper_tail=is_above)
    fixed = replace(gate, above=level.value) if is_above else replace(gate, below=level.value)
    return Settled(fixed, is_guess=not level.parts_populations)


def passes(gate: Gate, values: Array) -> Mask:
    """For a gate that is settled. An object without a value does not pass."""
    low = -np.inf if gate.above is None else float(gate.above)
    high = np.inf if gate.below is None else float(gate.below)
    return np.asarray((values > low) & (values < high))


def gate_summary(gate: Gate, values: Array) -> dict[str, Any]:
    """For a gate that is settled. The fraction is of the objects that have a value."""
    count, judged = int(passes(gate, values).sum()), int(np.isfinite(values).sum())
    levels = [level for level in (gate.above, gate.below) if level is not None]
    return {
        f"{gate.name}_count": count,
        f"{gate.name}_fraction": count / judged if judged else np.nan,
        **dict(
            zip((f"{gate.name}_threshold", f"{gate.name}_upper_threshold"), levels, strict=False)
        ),
    }


def check_gate(gate: Gate, table: Mapping[str, Array], layer: str, layers: Container[str]) -> None:
    """`table` is the layer's, without its gates."""
    where = f"The gate '{gate.name}' of layer '{layer}'"
    if gate.column not in table:
        hint = suggestion(gate.column, table)
        if len(hint) > _LONGEST_HINT:  # joined tables have hundreds of columns
            hint = f"Its table has {len(table)}, such as {', '.join(list(table)[1:5])}."
        raise SettingsError(f"{where} needs a column '{gate.column}', and there is none. {hint}")
    if table[gate.column].dtype.kind not in "biuf":
        raise SettingsError(f"{where} needs numbers, and the column '{gate.column}' holds text.")
    if gate.name.casefold() in map(str.casefold, table):
        raise SettingsError(f"{where} has the name of a column. Choose another.")
    if (other := f"{layer}_{gate.name}") in layers:
        raise SettingsError(f"{where} and the layer '{other}' both give {other}_count. Rename one.")
