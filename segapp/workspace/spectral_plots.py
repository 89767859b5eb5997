"""The numbers behind the plots of the spectrum, worked out off the window's thread."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from segapp.core.arrays import Array, Floats, Ints, Labels
from segapp.core.boxes import Shape
from segapp.engine.graph.weights import Graph
from segapp.engine.spectral.clumps import find_clumps, subgraph
from segapp.engine.spectral.ncut import FiedlerSweep, sweep_fiedler
from segapp.engine.spectral.spectrum import ZERO, find_spectrum
from segapp.engine.threads import serial_blas
from segapp.render.eigenvectors import in_crumbs, robustly_scaled, telling_vectors
from segapp.render.palette import DROPPED
from segapp.workspace.outcome import Outcome, counted

_MOST_NODES = 60_000
_FEWEST_SHOWN = 24
_MOST_DOTS = 3000
_MOST_DISCS = 30

Ticks = list[tuple[float, str]]
Disc = tuple[list[int], Floats, float]
"""A segment's colour, its middle, and its share of the area."""


@dataclass(frozen=True, eq=False)
class Eigenvalues:
    heights: Floats
    """On an axis that is linear near 0 and logarithmic from below the gap."""
    ticks: Ticks
    zeros: int
    gap: int
    """How many lie before it; 0 where it decides nothing."""
    used: int
    caption: str


@dataclass(frozen=True, eq=False)
class Cloud:
    """A dot for each of some superpixels."""

    superpixels: Ints
    points: Floats
    drawn: list[tuple[list[int], Floats]]
    """Each colour with its points, thinned if they are many. The commonest is first."""
    discs: Sequence[Disc] = ()


@dataclass(frozen=True, eq=False)
class Cut:
    cloud: Cloud
    sweep: FiedlerSweep
    left_out: int


@dataclass(frozen=True, eq=False)
class Nodes:
    labels: Labels
    axes: tuple[int, int]
    """The eigenvectors of the embedding, counted from 1."""
    embedding: Cloud
    cut: Cut | None


@dataclass(frozen=True, eq=False)
class SpectralData:
    eigenvalues: Eigenvalues
    nodes: Nodes | None


def spectral_data(
    outcome: Outcome, axes: tuple[int, int], voxel: Shape | None, with_nodes: bool
) -> SpectralData | str:
    """Or why there is none. An axis of 0 is chosen here.

    Each clump of objects is a graph of its own, so one is shown: that at `voxel`, or the largest.
    """
    if not outcome.request.settings.traits.is_cut:
        return "This layer has no graph of its own."
    pipeline = outcome.result.pipeline
    if len(pipeline.superpixels) > _MOST_NODES and not pipeline.uses("embedding_dim"):
        return f"A graph of over {_MOST_NODES:,} superpixels is too large to plot."
    if not len(pipeline.superpixels):
        return "Nothing was found, so there is no graph."
    graph, nodes = pipeline.graph, np.arange(len(pipeline.graph))
    if pipeline.objects:
        clumps = pipeline.run(find_clumps, graph)
        nodes = np.flatnonzero(clumps == _clump_at(outcome, clumps, voxel))
        graph = subgraph(graph, nodes)
        with serial_blas():
            spectrum = find_spectrum(graph, "normalized", max(_FEWEST_SHOWN, *axes))
        gap, used = 0, len(np.unique(pipeline.node_labels[nodes]))
        caption = f"1 of {counted(clumps.max() + 1, 'clumps')} · click an object"
    else:
        gap, used = pipeline.gap, pipeline.embedding_dim
        spectrum = pipeline.spectrum_of(max(pipeline.GAP_SEARCH, used + 1, *axes))
        caption = f"Gap after {gap} · click to choose"
    values = spectrum.values[: max(_FEWEST_SHOWN, 3 * gap // 2, used + 8)]
    eigenvalues = _eigenvalues(values, gap, used, caption)
    return SpectralData(
        eigenvalues, _nodes(outcome, graph, nodes, spectrum.embedding, axes) if with_nodes else None
    )


def _clump_at(outcome: Outcome, clumps: Ints, voxel: Shape | None) -> int:
    labels = outcome.result.pipeline.superpixel_labels
    local = outcome.request.frame.local((voxel[1], voxel[2])) if voxel else None
    if voxel and local and voxel[0] < len(labels):
        return int(np.append(0, clumps)[labels[voxel[0]][local]])
    return 0


def _eigenvalues(values: Floats, gap: int, used: int, caption: str) -> Eigenvalues:
    zeros = int((values < ZERO).sum())
    values = np.where(values < ZERO, 0, values)
    knee = (values[min(max(gap or used, zeros), len(values) - 1)] or 1) / 2
    heights = np.arcsinh(values / knee)
    ticks, top = [(0.0, "0")], max(heights[-1], 1)
    for value in np.outer(10.0 ** np.arange(-9, 6), [1, 2, 5]).ravel().tolist():
        if ticks[-1][0] + top / 5 < (height := float(np.arcsinh(value / knee))) < 1.08 * top:
            ticks.append((height, f"{value:g}" if value >= 1e-3 else short(value, 0)))
    return Eigenvalues(heights, ticks, zeros, gap, used, caption)


def short(value: float, decimals: int = 1) -> str:
    """Such as 0.031 or 2.5e-7."""
    if value == 0 or value >= 0.01:
        return f"{value:.2g}"
    return f"{value:.{decimals}e}".replace("e-0", "e-")


def _nodes(
    outcome: Outcome, graph: Graph, nodes: Ints, embedding: Floats, axes: tuple[int, int]
) -> Nodes:
    pipeline = outcome.result.pipeline
    areas, labels = pipeline.superpixels.areas[nodes], pipeline.node_labels[nodes]
    colours = outcome.colours.take(labels, axis=0, mode="clip")
    colours[labels == 0] = DROPPED
    spare = [k for k in (telling_vectors(embedding, areas) + 1).tolist() if k not in axes]
    spare += [1, 1]
    across, up = (min(k or spare.pop(0), embedding.shape[1]) for k in axes)
    points = np.column_stack([robustly_scaled(embedding[:, k - 1], areas) for k in (across, up)])
    cut = None
    kept = np.flatnonzero(find_clumps(graph, ~in_crumbs(embedding, areas)) == 0)
    if len(kept) > 1:
        sweep = sweep_fiedler(subgraph(graph, kept))
        order = kept[sweep.order]
        ranked = np.arange(1, len(order) + 1), robustly_scaled(sweep.vector, areas[order])
        cloud = _cloud(nodes[order], np.column_stack(ranked), colours[order])
        cut = Cut(cloud, sweep, len(nodes) - len(kept))
    placed = replace(_cloud(nodes, points, colours), discs=_discs(labels, areas, points, colours))
    return Nodes(pipeline.superpixel_labels, (across, up), placed, cut)


def _discs(labels: Ints, areas: Floats, points: Floats, colours: Array) -> list[Disc]:
    """The dots of a clear segment all fall on one spot, which would not show how large it is."""
    shares = np.bincount(labels, areas) / areas.sum()
    members = (labels == k for k in np.argsort(-shares)[:_MOST_DISCS] if shares[k])
    return [
        (colours[own][0].tolist(), np.median(points[own], axis=0), shares[labels[own][0]])
        for own in members
    ]


def _cloud(nodes: Ints, points: Floats, colours: Array) -> Cloud:
    kinds, which, counts = np.unique(colours, axis=0, return_inverse=True, return_counts=True)
    groups = np.split(points[np.argsort(which.ravel(), kind="stable")], counts.cumsum()[:-1])
    step = len(points) // _MOST_DOTS + 1
    drawn = [(kinds[k].tolist(), groups[k][::step]) for k in np.argsort(-counts)]
    return Cloud(nodes + 1, points, drawn)
