"""What a frame's layers say of each other: joined columns, parents, counts and gates."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from segapp.analysis.deriving import Derivation
from segapp.analysis.gating import Settled, check_gate, gate_summary, passes, settled
from segapp.analysis.result import Result
from segapp.core.arrays import Array, Floats, Ints, Mask
from segapp.core.columns import Column, Columns
from segapp.core.edits import Edit
from segapp.core.gates import Gate
from segapp.core.layer import LayerSpec
from segapp.core.lazy import lazy
from segapp.core.relations import dependents, id_owners, in_order
from segapp.engine.measure.scores import merge_overlaps, overlaps
from segapp.engine.measure.tables import column_stems


class Relations:
    """Tables here have a row for each id, also for one that has no pixels."""

    def __init__(self, specs: Sequence[LayerSpec], made: Mapping[str, Result]) -> None:
        self.specs, self.made = {spec.name: spec for spec in specs}, made
        """The layers as they were made and corrected, before any object is dropped."""
        self._owners = id_owners(specs)
        self._judged: dict[tuple[str, Gate], Array] = {}
        """The columns of the gates that drop, as they were at the time."""
        self._settled: dict[tuple[str, str], Settled] = {}

    @lazy
    def kept(self) -> dict[str, Result]:
        """Without the objects that gates drop, their cells and children, or those with no parent.

        A dropped nucleus keeps its room, so the cells beside it stay as they were.
        """
        kept, order = dict(self.made), in_order(list(self.specs.values()))

        def drop(name: str, is_dropped: Mask) -> None:
            for member in self._family(name) if is_dropped.any() else ():
                kept[member] = kept[member].without(is_dropped)

        for spec in reversed(order):  # a gate on a count sees the children that are kept
            for gate in (gate for gate in spec.gates if gate.drop):
                self._judged[spec.name, gate] = values = self._column(gate, spec.name, kept)
                drop(spec.name, passes(gate, values))
        for spec in (spec for spec in order if spec.within):
            has_pixels = np.append(False, kept[spec.within].sizes > 0)
            drop(spec.name, ~has_pixels[self.parents(spec.name)])
        return kept

    def result(self, name: str) -> Result:
        specs = self.specs.values()
        if not any(spec.gates or spec.needs for spec in specs):
            return self.made[name]
        return self.kept[name].related_to(self)

    def with_edits(self, name: str, edits: tuple[Edit, ...]) -> "Relations":
        """After corrections of one layer, which flow to those that are made from it."""
        specs = list(self.specs.values())
        made = {**self.made, name: self.made[name].with_edits(edits)}
        for other in dependents(specs, name):
            before = made[other]
            if isinstance(derivation := before.segmentation, Derivation):
                sources = {source: made[source] for source in derivation.sources}
                anew = replace(derivation, sources=sources, saved=None, included_edits=())
                made[other] = Result(anew, before.edits, before.in_pixels)
        return Relations(specs, made)

    def table(self, name: str) -> Columns:
        """What an assay asks for comes first."""
        table, kept = self.ungated(name), self.kept[name]
        if kept is not self.made[name]:  # what was dropped is nobody's neighbour
            crowding = (key for key in table if key.startswith(("neighbours", "nearest_neighbour")))
            table |= {key: partial(_column_of, kept, key) for key in crowding}
        sorting = (gate for gate in self.specs[name].gates if not gate.drop)
        gates = {gate.name: partial(self._passes, name, gate) for gate in sorting}
        return Columns({"label": table["label"], **gates}) | table

    def ungated(self, name: str) -> Columns:
        return self._joined(name, self.kept)

    def check(self, name: str, gate: Gate) -> None:
        check_gate(gate, self._joined(name, self.made), name, self.specs)

    def values(self, name: str, gate: Gate) -> Floats:
        """What a gate judges, with NaN for the ids that are not there."""
        kept = self.kept
        if (name, gate) in self._judged:
            return np.where(self.made[name].sizes > 0, self._judged[name, gate], np.nan)
        return np.where(kept[name].sizes > 0, self._column(gate, name, kept), np.nan)

    def settled(self, name: str, gate: Gate) -> Settled:
        if (name, gate.name) not in self._settled:
            self._settled[name, gate.name] = settled(gate, self.values(name, gate))
        return self._settled[name, gate.name]

    def summary(self, name: str) -> dict[str, Any]:
        """What is to be added to a layer's own."""
        spec, summary = self.specs[name], dict[str, Any]()
        if spec.within:
            summary["per_parent"] = self.per_parent(name)
        for gate in spec.gates:
            summary |= gate_summary(self.settled(name, gate).gate, self.values(name, gate))
        return summary

    def per_parent(self, name: str) -> float:
        layers = name, self.specs[name].within
        children, parents = (np.count_nonzero(self.kept[layer].sizes) for layer in layers)
        return float(children / parents) if parents else np.nan

    def parents(self, name: str) -> Ints:
        child, parent = self.made[name], self.made[self.specs[name].within]
        return child.segmentation.cache(_parents_of, child, parent)

    def _family(self, name: str) -> list[str]:
        """The layers that share ids with one, and itself."""
        return [other for other, owner in self._owners.items() if owner == self._owners[name]]

    def _passes(self, name: str, gate: Gate) -> Mask:
        return passes(self.settled(name, gate).gate, self.values(name, gate))

    def _column(self, gate: Gate, name: str, kept: Mapping[str, Result]) -> Array:
        table = self._joined(name, kept)
        check_gate(gate, table, name, self.specs)
        return table[gate.column]

    def _joined(self, name: str, kept: Mapping[str, Result]) -> Columns:
        """Dropping changes only counts, so a gate that moves has nothing measured again."""
        own, family = self.made[name].measured.table, self._family(name)
        others = {other: self.made[other].measured.table for other in family if other != name}
        front: dict[str, Column] = {"label": own["label"]}
        if self.specs[name].within:
            front["parent"] = partial(self.parents, name)
        for child in (spec.name for spec in self.specs.values() if spec.within in family):
            front[f"{child}_count"] = partial(self._count, child, kept[child])
        back: dict[str, Column] = {}
        for other, theirs in others.items():
            for stem in column_stems(self.made[name].image.channel_names):
                mean = f"{stem}_mean_corrected"
                front[f"{stem}_ratio_to_{other}"] = partial(_ratio, own, theirs, mean)
            back |= {f"{other}_{key}": v for key, v in theirs.unread().items() if key != "label"}
        return Columns(front) | own | {key: v for key, v in back.items() if key not in own}

    def _count(self, name: str, children: Result) -> Ints:
        rows = self.made[self.specs[name].within].row_count
        return np.bincount(self.parents(name)[children.sizes > 0], minlength=rows + 1)[1:]


def _parents_of(child: Result, parent: Result) -> Ints:
    """For each id from 1, the parent that has most of its pixels; 0 if the background has."""
    if child.segmentation.is_tiled:
        blocks = child.segmentation.blocks
        shared = merge_overlaps([overlaps(child.source[b], parent.source[b]) for b in blocks])
    else:
        shared = overlaps(child.stack, parent.stack)
    parents, order = np.zeros(child.row_count + 1, int), np.argsort(shared.counts, kind="stable")
    parents[shared.firsts[order]] = shared.seconds[order]  # the largest is written last
    return parents[1:]


def _column_of(result: Result, name: str) -> Array:
    return result.measured.table[name]


def _ratio(ours: Columns, theirs: Columns, column: str) -> Floats:
    """There is none to what is no brighter than the background."""
    return np.asarray(ours[column] / np.where(theirs[column] > 0, theirs[column], np.nan))
