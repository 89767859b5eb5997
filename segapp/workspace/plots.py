"""The numbers behind the table and the score, worked out off the window's thread."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from segapp.core.arrays import Array, Ints
from segapp.workspace.outcome import Outcome

_UNIT = re.compile(r"(.+?)_((?:um[23]?|px|s)(?:_per_[a-z]+)?)")


@dataclass(frozen=True, eq=False)
class TableData:
    names: list[str]
    columns: dict[str, Array]
    """Those that were asked for."""
    labels: Ints
    """The frame's own id for each row."""


def table_data(outcome: Outcome, in_view: slice, others: Iterable[str]) -> TableData:
    """Only the columns in view and some others are worked out."""
    result, table = outcome.result, outcome.result.table
    names = list(table)
    wanted = [name for name in ("label", *names[in_view], *others) if name in table]
    columns = {name: table[name] for name in wanted}
    columns["label"] = outcome.exported(columns["label"])
    if "parent" in columns:
        columns["parent"] = outcome.exported(columns["parent"], outcome.request.layer.spec.within)
    result.stack  # noqa: B018  (a click will want it, on the window's thread)
    return TableData(names, columns, table["label"])


def heading(name: str) -> str:
    """A column's name for reading, such as "Area (µm²)" for area_um2."""
    stem, unit = name, ""
    if match := _UNIT.fullmatch(name):
        stem, unit = match[1], match[2].replace("_per_", "/").replace("um", "µm")
        unit = f" ({unit.replace('2', '²').replace('3', '³')})"
    words = "id" if name == "label" else stem.replace("_", " ")
    return (words.capitalize() if words.islower() else words) + unit


def numeric_columns(names: Iterable[str]) -> list[str]:
    """Those worth a plot, by their names, so that none has to be worked out."""
    others = "label", "class", "pieces", "parent", "edited"
    return [name for name in names if name not in others and not name.endswith("_edited")]


def score_data(outcome: Outcome) -> tuple[dict[str, Any], str] | str:
    """The figures against the true mask, and what limits them."""
    from segapp.engine.measure.scores import compare, what_limits

    truth, result = outcome.request.truth, outcome.result
    if truth is None:
        return "There is no true mask to compare with."
    settings, verdict = outcome.request.settings, ""
    if settings.traits.is_cut:
        verdict = what_limits(truth, result.stack, result.pipeline.superpixel_labels, settings.mode)
    return compare(truth, result.stack).figures(), verdict
