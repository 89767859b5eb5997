"""The views that show the method at work: superpixels, the graph and an eigenvector."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.core.progress import checkpoint
from segapp.engine.graph.weights import Graph
from segapp.engine.spectral.clumps import find_clumps, subgraphs
from segapp.engine.spectral.spectrum import find_spectrum
from segapp.engine.threads import serial_blas
from segapp.render.display import Pixels, pack
from segapp.render.eigenvectors import robustly_scaled, telling_vectors
from segapp.render.overlays import LabelOverlay, LineOverlay, Overlay
from segapp.render.palette import ramp
from segapp.render.views import View, colour_table, mean_colours

if TYPE_CHECKING:
    from segapp.engine.pipeline import Pipeline

# From blue through a dark middle to orange, which holds for red-green blindness.
_STOPS = -1, -0.5, 0, 0.5, 1
_TONES = np.array([(130, 215, 255), (35, 110, 215), (22, 22, 30), (215, 95, 25), (255, 205, 100)])


def method_overlays(
    pipeline: "Pipeline", superpixels: Ints, picture: Pixels, view: View
) -> list[Overlay]:
    """The views that show the method at work. `superpixels` is the plane on show."""
    count, stack = len(pipeline.superpixels) + 1, pipeline.superpixel_labels
    if view.name == "superpixels":
        return [_mosaic(count, superpixels, picture).through(stack)]
    if view.name == "graph":
        return _graph(pipeline, superpixels)
    tones = _eigenvector(pipeline, view.eigenvector) if count > 1 else np.zeros(0)
    tones = np.append(0, tones)
    colours = np.column_stack([np.interp(tones, _STOPS, channel) for channel in _TONES.T])
    # The image shows through where the vector is near 0, so the view is never blank.
    fills = pack(colours, 130 + 105 * np.abs(tones) ** 0.5)
    return [LabelOverlay(superpixels, fills, stack=stack)]


def _graph(pipeline: "Pipeline", superpixels: Ints) -> list[Overlay]:
    """Strong links are bright, and weak ones fade, so that borders show as gaps in the web."""
    present = np.bincount(superpixels.ravel(), minlength=len(pipeline.graph) + 1)[1:] > 0
    pairs, weights = pipeline.graph.topology.pairs, pipeline.graph.weights
    shown = np.flatnonzero(present[pairs].all(1))
    shown = shown[np.argsort(weights[shown])]
    ends = pipeline.superpixels.centroids[:, 1:][pairs[shown]] + 0.5
    strengths = np.sqrt(weights[shown].clip(0, 1))
    colours = pack(ramp(0.2 + 0.8 * strengths), 110 + 130 * strengths)
    return [LabelOverlay(superpixels, pack(np.zeros((1, 3)), 170)), LineOverlay(ends, colours)]


def _eigenvector(pipeline: "Pipeline", number: int) -> Floats:
    """From -1 to 1 for each node. `number` counts from 1; 0 is the first telling one."""
    areas = pipeline.superpixels.areas
    if pipeline.objects:
        return pipeline.run(_of_each_clump, pipeline.graph, areas, number or 2)
    count = max(number or pipeline.GAP_SEARCH, pipeline.embedding_dim)
    embedding = pipeline.spectrum_of(count).embedding
    index = min(number, embedding.shape[1]) - 1 if number else telling_vectors(embedding, areas)[0]
    return robustly_scaled(embedding[:, index], areas)


def _of_each_clump(graph: Graph, areas: Floats, number: int) -> Floats:
    """The whole graph's first eigenvectors would only point at one clump each."""
    tones = np.zeros(len(graph))
    with serial_blas():
        for nodes, clump in subgraphs(graph, find_clumps(graph)):
            checkpoint()
            if len(nodes) >= number:
                vector = find_spectrum(clump, "normalized", number).embedding[:, -1]
                tones[nodes] = robustly_scaled(vector, areas[nodes])
    return tones


def _mosaic(count: int, superpixels: Ints, picture: Pixels) -> LabelOverlay:
    means = mean_colours(superpixels, count, picture)
    edges = colour_table(np.where(means.mean(1, keepdims=True) > 60, 0.7 * means, means + 45), 1)
    return LabelOverlay(superpixels, colour_table(means, 1), edges, repaint=partial(_mosaic, count))
