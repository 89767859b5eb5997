"""The views that show the method at work: superpixels, the graph and an eigenvector."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from segapp.core.arrays import Ints
from segapp.render.display import Pixels, pack
from segapp.render.overlays import LabelOverlay, LineOverlay, Overlay
from segapp.render.palette import DIVERGING, ramp
from segapp.render.views import View, _mean_colours, _table

if TYPE_CHECKING:
    from segapp.engine.pipeline import Pipeline


def method_overlays(
    pipeline: "Pipeline", superpixels: Ints, picture: Pixels, view: View
) -> list[Overlay]:
    """The views that show the method at work. `superpixels` is the plane on show."""
    count, stack = len(pipeline.superpixels) + 1, pipeline.superpixel_labels
    if view.name == "superpixels":
        return [_mosaic(count, superpixels, picture).through(stack)]
    if view.name == "graph":
        present = np.bincount(superpixels.ravel(), minlength=count)[1:] > 0
        pairs, weights = pipeline.graph.topology.pairs, pipeline.graph.weights
        shown = np.flatnonzero(present[pairs].all(1))
        ends = pipeline.superpixels.centroids[:, 1:][pairs[shown]] + 0.5
        dimmed = LabelOverlay(superpixels, pack(np.zeros((1, 3)), 150))
        return [dimmed, LineOverlay(ends, pack(ramp(np.sqrt(weights[shown]))))]
    embedding = pipeline.spectrum_of(max(view.eigenvector, pipeline.embedding_dim)).embedding
    vector = (
        embedding[:, min(view.eigenvector, embedding.shape[1]) - 1] if count > 1 else np.zeros(0)
    )
    # The square root keeps the rest visible beside a few extreme nodes.
    tones = np.sign(vector) * np.sqrt(np.abs(vector) / (np.abs(vector).max(initial=0) or 1))
    fills = _table(ramp(np.append(0, tones) / 2 + 0.5, DIVERGING), 0.8)
    return [LabelOverlay(superpixels, fills, stack=stack)]


def _mosaic(count: int, superpixels: Ints, picture: Pixels) -> LabelOverlay:
    means = _mean_colours(superpixels, count, picture)
    edges = _table(np.where(means.mean(1, keepdims=True) > 60, 0.7 * means, means + 45), 1)
    return LabelOverlay(superpixels, _table(means, 1), edges, repaint=partial(_mosaic, count))
