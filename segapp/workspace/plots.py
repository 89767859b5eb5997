"""The numbers behind the plots of the method, worked out off the window's thread."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from segapp.core.arrays import Array, Floats, Labels
from segapp.workspace.outcome import Outcome

if TYPE_CHECKING:
    from segapp.analysis.result import Result
    from segapp.engine.spectral.ncut import FiedlerSweep


def is_plottable(outcome: Outcome) -> bool:
    """Whether the spectrum comes quickly enough to be worked out only for a look."""
    if not outcome.request.settings.traits.is_cut:
        return False
    pipeline = outcome.result.pipeline
    return 0 < len(pipeline.superpixels) <= 60_000 or pipeline.uses("embedding_dim")


@dataclass(frozen=True, eq=False)
class SpectrumData:
    values: Floats
    gap: int
    embedding_dim: int


def spectrum_data(outcome: Outcome) -> SpectrumData:
    pipeline = outcome.result.pipeline
    values = pipeline.spectrum_of(max(pipeline.embedding_dim, pipeline.GAP_SEARCH)).values
    return SpectrumData(values, pipeline.gap, pipeline.embedding_dim)


@dataclass(frozen=True, eq=False)
class EmbeddingData:
    points: Floats
    """Each node's place along two eigenvectors."""
    colours: Array
    superpixels: Labels


def embedding_data(outcome: Outcome, across: int, up: int) -> EmbeddingData:
    """Eigenvectors are counted from 1."""
    pipeline = outcome.result.pipeline
    embedding = pipeline.spectrum_of(max(across, up, pipeline.embedding_dim)).embedding
    points = embedding[:, np.minimum([across, up], embedding.shape[1]) - 1]
    colours = outcome.colours.take(pipeline.node_labels, axis=0, mode="clip")
    return EmbeddingData(points, colours, pipeline.superpixel_labels)


def fiedler_data(outcome: Outcome) -> "FiedlerSweep | None":
    from segapp.engine.spectral.ncut import sweep_fiedler

    graph = outcome.result.pipeline.graph
    return sweep_fiedler(graph) if len(graph) > 1 else None


@dataclass(frozen=True, eq=False)
class TableData:
    names: list[str]
    columns: dict[str, Array]
    """Those that were asked for."""
    result: "Result"
    labels: Labels
    """Under the ids of the table."""
    centres: Floats
    """(z, y, x) of each label's bounding box."""


def table_data(outcome: Outcome, in_view: slice, others: Iterable[str]) -> TableData:
    """Only the columns in view and some others are worked out."""
    result, table = outcome.result, outcome.result.table
    names = list(table)
    wanted = [name for name in ("label", *names[in_view], *others) if name in table]
    columns = {name: table[name] for name in wanted}
    columns["label"] = outcome.exported(columns["label"])
    if "parent" in columns:
        columns["parent"] = outcome.exported(columns["parent"], outcome.request.layer.spec.within)
    ids = outcome.exported(np.arange(result.row_count + 1))
    centres = np.zeros((ids.max() + 1, 3))
    centres[ids] = result.runs.bounds(result.row_count).mean(1)
    return TableData(names, columns, result, outcome.exported(result.stack), centres)


def numeric_columns(names: Iterable[str]) -> list[str]:
    """Those worth a plot, by their names, so that none has to be worked out."""
    others = "label", "class", "pieces", "parent", "edited"
    return [name for name in names if name not in others and not name.endswith("_edited")]


def score_data(outcome: Outcome) -> tuple[dict[str, Any], str] | None:
    """The figures against the true mask, and what limits them."""
    from segapp.engine.measure.scores import compare, what_limits

    truth, result = outcome.request.truth, outcome.result
    if truth is None:
        return None
    settings, verdict = outcome.request.settings, ""
    if settings.traits.is_cut:
        verdict = what_limits(truth, result.stack, result.pipeline.superpixel_labels, settings.mode)
    return compare(truth, result.stack).figures(), verdict
