"""The numbers behind the plot of gates, worked out off the window's thread."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segapp.analysis.gating import passes, settled
from segapp.analysis.relating import Relations
from segapp.core.arrays import Floats, Ints, Mask
from segapp.core.fields import AUTO
from segapp.core.gates import Gate
from segapp.core.volume import channel_indices
from segapp.engine.measure.tables import column_stems
from segapp.render.palette import GATE_COLOURS
from segapp.workspace.gates import as_bits
from segapp.workspace.outcome import Outcome, counted
from segapp.workspace.plots import numeric_columns

_MOST_BINS = 60
_MOST_DOTS = 3000

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Axis:
    column: str
    values: Floats
    """For each id from 1; NaN where there is no object."""
    gate: Gate | None
    """With numbers for its levels. None if the layer has none, and the values suggest none."""
    is_guess: bool
    """Whether they seem to be one population."""
    passing: Mask
    span: Span
    """It takes in the gate, and leaves out the most extreme values."""


@dataclass(frozen=True, eq=False)
class GateData:
    columns: list[str]
    axes: list[Axis]
    bars: Sequence[tuple[Floats, Ints]]
    """The edges and heights of a histogram of all objects, and of those that pass."""
    dots: Sequence[Floats]
    """Those of each colour in a scatter plot."""
    ranges: tuple[Span, Span]
    caption: str

    @property
    def is_scatter(self) -> bool:
        return len(self.axes) > 1

    @property
    def points(self) -> Floats:
        """Where each id from 1 lies on the plot."""
        values = [axis.values for axis in self.axes] or [np.zeros(0)]
        return np.column_stack(values if self.is_scatter else [values[0], 0 * values[0]])


def gate_data(outcome: Outcome, wanted: Sequence[Gate]) -> GateData:
    """The gates need not be the layer's. Without any, the likeliest column is plotted."""
    result, name = outcome.result, outcome.request.layer_name
    result.stack  # noqa: B018  (a click will want it, on the window's thread)
    relations = result.among or Relations([outcome.request.layer.spec], {name: result})
    columns = numeric_columns(relations.ungated(name))
    gates = [gate for gate in wanted if gate.column in columns]
    gates = gates or [Gate("positive", _likeliest(columns, relations, name), AUTO)]
    axes = [_axis(relations, name, gate, is_alone=len(gates) == 1) for gate in gates]
    is_there = np.isfinite(np.sum([axis.values for axis in axes], axis=0))
    quadrants = as_bits([axis.passing for axis in axes])
    no_bars, no_dots = [(np.zeros(2), np.zeros(1, int))] * 2, [np.zeros((0, 2))] * len(GATE_COLOURS)
    caption = _caption(axes, quadrants, is_there)
    has_several = len(outcome.request.project.entries) > 1
    if len(axes) == 1 and axes[0].gate and gates[0].is_automatic and has_several:
        is_settled = (name, gates[0]) in dict(outcome.request.view.settled_gates)
        caption += (
            " The threshold is the last run's." if is_settled else " Run all sets one for all."
        )
    if len(axes) == 1:
        bars = _histograms(axes[0], is_there)
        ranges = axes[0].span, (0, 1.05 * max(bars[0][1].max(), 1))
        return GateData(columns, axes, bars, no_dots, ranges, caption)
    drawn = np.flatnonzero(is_there)[:: 1 + is_there.sum() // _MOST_DOTS]
    points = np.column_stack([axis.values[drawn].clip(*axis.span) for axis in axes])
    dots = [points[quadrants[drawn] == number] for number in range(len(GATE_COLOURS))]
    return GateData(columns, axes, no_bars, dots, (axes[0].span, axes[1].span), caption)


def _axis(relations: Relations, name: str, gate: Gate, is_alone: bool) -> Axis:
    own = [g for g in relations.specs[name].gates if (g.name, g.column) == (gate.name, gate.column)]
    values = relations.values(name, own[0] if own else gate)
    fixed = relations.settled(name, own[0]) if own else settled(gate, values)
    finite = values[np.isfinite(values)]
    some = finite[:: 1 + len(finite) // 20_000]
    ends = np.quantile(some, [0.002, 0.998], method="nearest").tolist() if len(some) else []
    shown = None if is_alone and fixed.is_guess and not own else fixed.gate
    if shown:
        ends += [float(level) for level in (shown.above, shown.below) if level is not None]
    ends = ends or [0.0]
    margin = 0.05 * (max(ends) - min(ends)) or 0.5
    span = min(ends) - margin, max(ends) + margin
    passing = passes(shown, values) if shown else np.zeros(len(values), bool)
    return Axis(gate.column, values, shown, fixed.is_guess, passing, span)


def _histograms(axis: Axis, is_there: Mask) -> list[tuple[Floats, Ints]]:
    values, (low, high) = axis.values[is_there], axis.span
    bins = int(np.clip(3 * np.sqrt(len(values)), 15, _MOST_BINS))
    if high - low <= _MOST_BINS and (values == values.round()).all():  # counts get a bar each
        low, high = np.floor(low + 0.5) - 0.5, np.ceil(high - 0.5) + 0.5
        bins = max(round(high - low), 1)
    parts = values, values[axis.passing[is_there]]
    counted = (np.histogram(part.clip(low, high), bins, (low, high)) for part in parts)
    return [(edges, counts) for counts, edges in counted]


def _caption(axes: list[Axis], quadrants: Ints, is_there: Mask) -> str:
    total, counts = int(is_there.sum()), np.bincount(quadrants[is_there], minlength=4)
    if not total:
        return "There is nothing to plot."
    if len(axes) > 1:
        names = "neither", "across only", "up only", "both"
        return " · ".join(f"{n} {c / total:.0%}" for n, c in zip(names, counts, strict=True))
    if axes[0].gate is None:
        median = float(f"{np.median(axes[0].values[is_there]):.3g}")
        return f"{counted(total, 'values')}, with a median of {median:,g}."
    text = f"{counts[1]:,} of {total:,} pass ({counts[1] / total:.1%})."
    if axes[0].is_guess:
        text += " There seems to be one population, so the line lies past it."
    return text


def _likeliest(columns: list[str], relations: Relations, name: str) -> str:
    """A ratio or the brightness of a channel that no layer is found in; else a count or a size."""
    image = relations.made[name].image
    used = {
        channel
        for made in relations.made.values()
        for channel in channel_indices(
            image.channel_names, made.segmentation.used.get("channels", ())
        )
    }
    stems = [s for c, s in enumerate(column_stems(image.channel_names)) if c not in used]
    subtracted = [spec.name for spec in relations.specs.values() if spec.sources.minus]
    wishes = [f"{stem}_ratio_to_{other}" for other in subtracted for stem in stems]
    wishes += [f"{layer}_count" for layer in relations.specs]
    if relations.specs[name].settings.mode != "pieces":  # particles are for their sizes
        wishes += [*(f"{stem}_mean" for stem in stems), "DAB_density"]
    wishes += [column for column in columns if column.startswith("equivalent_diameter")]
    return next((wish for wish in wishes if wish in columns), columns[0])
