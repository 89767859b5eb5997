"""Gates as the window applies them. Runs on worker threads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from segapp.analysis.gating import settled
from segapp.analysis.relating import Relations
from segapp.analysis.result import Result
from segapp.core.arrays import Ints, Mask
from segapp.core.errors import SettingsError
from segapp.core.gates import Gate
from segapp.core.layer import LayerSpec
from segapp.workspace.outcome import Request

if TYPE_CHECKING:
    from segapp.analysis.film import Film

_by_film: "WeakKeyDictionary[Film, dict[tuple[str, Gate], Gate]]" = WeakKeyDictionary()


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
    """With the automatic thresholds of the last run, or else of the whole film."""
    spec, settled_gates = request.about(name).layer.spec, dict(request.view.settled_gates)
    gates = [settled_gates.get((name, gate), gate) for gate in spec.gates]
    if (film := request.tracks.film) and name in film.passes[0].kept:
        gates = [_settled_in(film, name, gate) if gate.is_automatic else gate for gate in gates]
    return replace(spec, gates=tuple(gates))


def _settled_in(film: "Film", name: str, gate: Gate) -> Gate:
    known = _by_film.setdefault(film, {})
    if (name, gate) not in known:
        tables = (kept.done.table() for kept in film.kept(name))
        values = [np.array(table[gate.column]) for table in tables if gate.column in table]
        known[name, gate] = settled(gate, np.concatenate(values)).gate if values else gate
    return known[name, gate]


def colouring_gates(result: Result, chosen: Sequence[str]) -> list[Gate]:
    """Those on the plot, or else the first."""
    gates = result.among.specs[result.name].gates if result.among else ()
    sorting = {gate.name: gate for gate in gates if not gate.drop}
    return [sorting[name] for name in chosen if name in sorting] or list(sorting.values())[:1]


def quadrants(result: Result, gates: Sequence[Gate]) -> Ints:
    """For each id from 1, which of the gates it passes, as bits."""
    table = result.table_by_id
    return as_bits([table[gate.name] for gate in gates])


def as_bits(passing: Sequence[Mask]) -> Ints:
    return np.asarray(sum(column << bit for bit, column in enumerate(passing)))
