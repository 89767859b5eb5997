"""Gates as the window applies and plots them. Runs on worker threads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from segapp.analysis.gating import Settled, passes, settled
from segapp.analysis.relating import Relations
from segapp.analysis.result import Result
from segapp.core.arrays import Floats, Ints
from segapp.core.errors import SettingsError
from segapp.core.gates import Gate
from segapp.core.layer import LayerSpec
from segapp.workspace.outcome import Outcome, Request
from segapp.workspace.plots import numeric_columns

_BINS = 60


def relate(request: Request, made: Mapping[str, Result]) -> tuple[Relations, tuple[str, ...]]:
    """A gate whose column has gone must not hide the labels. It rests, and the cause is given."""
    specs = [spec_in_use(request, x.name) for x in request.project.layers if x.name in made]
    relations, faults, usable = Relations(specs, made), [], []
    for spec in specs:
        gates = []
        for gate in spec.gates:
            try:
                relations.check(spec.name, gate)
                gates.append(gate)
            except SettingsError as error:
                faults.append(str(error))
        usable.append(replace(spec, gates=tuple(gates)))
    return (Relations(usable, made) if faults else relations), tuple(faults)


def spec_in_use(request: Request, name: str) -> LayerSpec:
    """With the automatic levels that the last run has settled for all images."""
    spec, settled_gates = request.about(name).layer.spec, dict(request.view.settled_gates)
    return replace(spec, gates=tuple(settled_gates.get((name, g), g) for g in spec.gates))


def colouring_gates(result: Result, chosen: Sequence[str]) -> list[Gate]:
    """Those on the plot, or else the first."""
    gates = result.among.specs[result.name].gates if result.among else ()
    sorting = {gate.name: gate for gate in gates if not gate.drop}
    return [sorting[name] for name in chosen if name in sorting] or list(sorting.values())[:1]


def quadrants(result: Result, gates: Sequence[Gate]) -> Ints:
    """For each id from 1, which of the gates it passes, as bits."""
    table = result.table_by_id
    return np.sum([table[gate.name] << bit for bit, gate in enumerate(gates)], axis=0, dtype=int)


@dataclass(frozen=True, eq=False)
class Axis:
    column: str
    values: Floats
    """For each id from 1; NaN where there is no object."""
    gate: Settled
    """The layer's gate on the column, or else where an automatic one would lie."""
    limits: tuple[float, float]
    """They leave out the most extreme values."""

    @property
    def passing(self) -> Ints:
        return passes(self.gate.gate, self.values).astype(int)

    def histogram(self, limits: tuple[float, float]) -> tuple[Floats, Ints]:
        values, (low, high) = self.values[np.isfinite(self.values)], limits
        bins = int(np.clip(2 * np.sqrt(len(values)), 12, _BINS))
        if high - low <= _BINS and (values == values.round()).all():  # counts have a bar each
            low, high = np.ceil(low) - 0.5, np.floor(high) + 0.5
            bins = max(round(high - low), 1)
        counts, edges = np.histogram(values.clip(low, high), bins, (low, high))
        return edges, counts


@dataclass(frozen=True, eq=False)
class GateData:
    columns: list[str]
    axes: list[Axis]
    result: Result


def gate_data(outcome: Outcome, wanted: Sequence[Gate]) -> GateData:
    """An axis for each wanted gate whose column there is. It need not be one of the layer's."""
    result, name = outcome.result, outcome.request.layer_name
    relations = result.among or Relations([outcome.request.layer.spec], {name: result})
    table, own = relations.ungated(name), {g.name: g for g in relations.specs[name].gates}
    axes = []
    for gate in (gate for gate in wanted if gate.column in table):
        is_own = gate.name in own and own[gate.name].column == gate.column
        values = relations.values(name, own[gate.name] if is_own else gate)
        fixed = relations.settled(name, own[gate.name]) if is_own else settled(gate, values)
        axes.append(Axis(gate.column, values, fixed, _limits(values)))
    return GateData(numeric_columns(table), axes, result)


def _limits(values: Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    finite = finite[:: 1 + len(finite) // 20_000]
    low, high = np.quantile(finite, [0.002, 0.998], method="nearest") if len(finite) else (0, 1)
    margin = 0.04 * (high - low) or 0.5
    return float(low - margin), float(high + margin)
