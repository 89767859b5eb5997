"""The numbers behind the plots of the method, worked out off the window's thread."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from segapp.core.arrays import Array, Floats, Labels
from segapp.workspace.analysis import Outcome

if TYPE_CHECKING:
    from segapp.engine.ncut import FiedlerSweep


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
    return EmbeddingData(points, outcome.colours[pipeline.node_labels], pipeline.superpixel_labels)


def fiedler_data(outcome: Outcome) -> "FiedlerSweep | None":
    from segapp.engine.ncut import sweep_fiedler

    graph = outcome.result.pipeline.graph
    return sweep_fiedler(graph) if len(graph) > 1 else None
