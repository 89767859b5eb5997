"""Classes by a taught model."""

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from segapp.core.arrays import Floats, Ints
from segapp.core.errors import ImageError
from segapp.core.lazy import lazy
from segapp.core.model import ClassModel
from segapp.core.settings import FIELDS
from segapp.engine.evidence.classes.rims import refine_rims
from segapp.engine.evidence.classes.trees import vote
from segapp.engine.evidence.classes.views import Views, build_views, describe
from segapp.engine.evidence.colour import FINE_COMPACTNESS, Colours, colour_links
from segapp.engine.evidence.interface import Evidence, Inputs, Links, Verdict
from segapp.engine.pixels.runs import Runs
from segapp.engine.pixels.scaling import Range, Scaling
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

_SUPERPIXEL_SIZE = 32  # pixels
# The pull of a link, the number of steps, and their momentum. Fitted on drawn phases, and on half
# of the alloy and blood images. Stored models depend on them.
_DIFFUSION, _FORMAT_1_DIFFUSION = (30, 12, 0.5), (14, 14, 0.0)
_SETTINGS = "mode", "channels", "n_segments", "compactness", "sigma", "weight_sigma"


@dataclass(eq=False)
class ForestEvidence(Evidence):
    """The model judges each superpixel, and the graph lets like neighbours settle close calls."""

    inputs: Inputs
    model: ClassModel
    slic_iterations = 1

    @lazy
    def pixels(self) -> Colours:
        inputs = self.inputs
        scaling = _scaling_for(self.model, inputs, inputs.scaling_of(self.channels))
        return Colours(inputs, scaling, inputs.compactness(FINE_COMPACTNESS))

    @property
    def n_segments(self) -> int:
        return self.inputs.n_segments(min(self.inputs.sampled_pixels // _SUPERPIXEL_SIZE, 300_000))

    @lazy
    def views(self) -> Views:
        return self.inputs.run(build_views, self.pixels.features)

    def links(self, superpixels: Superpixels, borders: Borders) -> Links:
        return colour_links(self.inputs, superpixels, borders)

    def verdict(self, superpixels: Superpixels, borders: Borders, weights: Floats) -> Verdict:
        features = self.inputs.run(_describe_nodes, self.views, superpixels)
        return self.inputs.run(_classify, self.model, features, borders.pairs, weights)

    def outlined(self, labels: Ints, superpixels: Superpixels, borders: Borders) -> Runs:
        if not self.model.refines_rims:
            return super().outlined(labels, superpixels, borders)
        return self.inputs.run(refine_rims, labels, superpixels, borders, self.pixels.planes)

    @property
    def _was_found(self) -> bool:
        """Whether the model was not taught, but is what the settings made of a sample."""
        return self.inputs.estimates is not None and self.inputs.estimates.classes is self.model

    def uses(self, name: str) -> bool:
        if self._was_found:
            return name != "embedding_dim" and FIELDS[name].applies(self.inputs.settings)
        return name in _SETTINGS

    def value_of(self, name: str) -> Any | None:
        return max(self.model.ids) if name == "n_clusters" and self._was_found else None


def _scaling_for(model: ClassModel, inputs: Inputs, own: Scaling) -> Scaling:
    """The model's scaling where it holds, and else the image's `own`."""
    volume, channels = inputs.volume, inputs.chosen_channels
    if model.is_colour and volume.is_rgb and len(channels) == 3:
        own = Scaling(channels, (own.ranges * 3)[:3], True)  # even if it is all grey
    names = tuple(volume.channel_names[c] for c in own.channels)
    named = [
        n for n in zip(names, model.channel_names, strict=False) if not any(map(_is_generic, n))
    ]
    if (len(names), own.is_colour) != (len(model.channel_names), model.is_colour) or any(
        ours.casefold() != theirs.casefold() for ours, theirs in named
    ):
        raise ImageError(
            f"The model learned on the channels {', '.join(model.channel_names)}, and here "
            f"they are {', '.join(names)}. Choose the same, or teach on images like this."
        )
    if volume.data.dtype.name != model.dtype:
        return own
    ranges = (Range(*limits, r.noise) for limits, r in zip(model.ranges, own.ranges, strict=True))
    return replace(own, ranges=tuple(ranges))


def _is_generic(name: str) -> bool:
    return name.startswith("channel ") or name in ("red", "green", "blue")


def _describe_nodes(views: Views, superpixels: Superpixels) -> Floats:
    """In chunks that fit the processor's cache."""
    chunks = np.array_split(superpixels.centroids, 1 + len(superpixels) // 4096)
    return np.hstack([describe(views, chunk) for chunk in chunks])


def _classify(model: ClassModel, features: Floats, pairs: Ints, weights: Floats) -> Verdict:
    probabilities = _probabilities(model, features, pairs, weights)
    nodes, best = np.arange(len(probabilities)), probabilities.argmax(1)
    highest = probabilities[nodes, best]
    probabilities[nodes, best] = 0
    # NumPy is slow to reduce short rows, so the columns are compared.
    runners_up = functools.reduce(np.maximum, probabilities.T)
    return Verdict(np.array(model.ids, np.int32)[best], runners_up / highest)


def _probabilities(model: ClassModel, features: Floats, pairs: Ints, weights: Floats) -> Floats:
    """The forest's votes, diffused a short way over the graph."""
    size = features.shape[1]
    pull, steps, momentum = _DIFFUSION if model.refines_rims else _FORMAT_1_DIFFUSION
    own = before = shared = vote(model.forest, features)
    pulls = (pull * weights).astype(np.float32).repeat(2)
    links = sparse.csr_array((pulls, (pairs.ravel(), pairs[:, ::-1].ravel())), shape=(size, size))
    totals = np.repeat(1 + links.sum(1)[:, None], own.shape[1], 1)  # quicker than broadcasting
    for _ in range(steps):
        after = (own + links @ shared) / totals
        before, shared = shared, after + momentum * (after - before)
    return np.maximum(shared, 0)
