"""The one path from pixels to labels, shared by the window, the command and Python."""

import math
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Planes
from segapp.core.fields import AUTO
from segapp.core.lazy import lazy
from segapp.core.model import Model
from segapp.core.settings import FIELDS, MOST_SUPERPIXELS, Settings
from segapp.core.volume import Volume, channel_indices
from segapp.engine.blur import blur
from segapp.engine.borders import Borders, find_borders
from segapp.engine.cache import StageCache
from segapp.engine.features import Features, Scaling, extract_features, find_scaling
from segapp.engine.gap import spectral_gap
from segapp.engine.graph import (
    Distances,
    Graph,
    Topology,
    automatic_sigma,
    connect,
    neighbour_distances,
    weigh,
)
from segapp.engine.kmeans import cluster_embedding
from segapp.engine.ncut import CutTree, grow_tree
from segapp.engine.runs import Runs
from segapp.engine.spectrum import Spectrum, find_spectrum
from segapp.engine.superpixels import Superpixels, find_superpixels
from segapp.engine.threads import serial_blas


class Pipeline:
    """The stages for one volume and one choice of settings, each run when first asked for.

    Pipelines that share a cache share every stage up to the first setting in which they differ.
    """

    GAP_SEARCH = 64
    """The number of eigenvalues among which the gap is looked for."""

    def __init__(
        self,
        volume: Volume,
        settings: Settings,
        cache: StageCache | None = None,
        model: Model | None = None,
    ) -> None:
        self.volume, self.settings, self.model = volume, settings, model
        self.run = cache or StageCache()

    @property
    def chosen_channels(self) -> tuple[int, ...]:
        return channel_indices(self.volume.channel_names, self.settings.channels)

    @lazy
    def channels(self) -> tuple[int, ...]:
        return self.chosen_channels

    @lazy
    def scaling(self) -> Scaling:
        return self.run(find_scaling, self.whole.volume, self.channels)

    @lazy
    def _sampled(self) -> Self:
        assert self.volume.sample
        return type(self)(self.volume.sample, self.settings, self.run, self.model)

    @property
    def whole(self) -> Self:
        """The pipeline that speaks for the whole image, so that all its parts are treated alike."""
        return self if self.volume.sample is None else self._sampled

    @lazy
    def features(self) -> Features:
        return self.run(extract_features, self.volume, self.scaling)

    @property
    def pixel_count(self) -> int:
        """Of the whole image, as is the number of superpixels."""
        placement = self.volume.placement
        return math.prod(placement.whole if placement else self.volume.shape)

    @property
    def n_segments(self) -> int:
        if self.settings.n_segments != AUTO:
            return min(self.settings.n_segments, self.pixel_count)
        sampled = math.prod(self.whole.volume.shape)
        return max(1, round(self.usual_n_segments(sampled) * (self.pixel_count / sampled)))

    def usual_n_segments(self, pixels: int) -> float:
        """For an image of some size that is done in one piece."""
        return min(max(round(1.5 * pixels**0.5, -2), 800), 8000, -(-pixels // 16))

    @property
    def compactness(self) -> float:
        """Smaller superpixels must bend further to follow a border."""
        usual = {"regions": 30.0, "objects": 15.0, "classes": 5.0}[self.settings.mode]
        return usual if self.settings.compactness == AUTO else self.settings.compactness

    @property
    def sigma(self) -> float:
        if self.settings.sigma != AUTO:
            return self.settings.sigma
        noise = self.scaling.noise
        frays_borders = noise > self.compactness / 5
        return round(min(0.5 + noise / 6, 2.0), 1) if frays_borders else 0.0

    @property
    def iterations(self) -> int:
        """Of SLIC."""
        return 6

    @lazy
    def smoothed(self) -> Planes:
        planes = self.features.planes
        return self.run(blur, planes, self.sigma, self.features.spacing) if self.sigma else planes

    @lazy
    def superpixels(self) -> Superpixels:
        features = self.features
        return self.run(
            find_superpixels,
            features.planes,
            self.smoothed,
            features.spacing,
            self.n_segments,
            self.compactness,
            features.mask,
            self.iterations,
            self.volume.placement,
        )

    @property
    def superpixel_labels(self) -> Labels:
        return self.run(Runs.paint, self.superpixels.runs)

    @lazy
    def node_features(self) -> Floats:
        """What the distances between nodes are measured on."""
        return self.superpixels.means

    @lazy
    def borders(self) -> Borders:
        features = self.features
        return self.run(find_borders, self.superpixels.runs, features.planes, features.spacing)

    @lazy
    def topology(self) -> Topology:
        return self.run(connect, len(self.superpixels), self.borders.pairs)

    @lazy
    def distances(self) -> Distances:
        boundary_weight = self.settings.boundary_weight
        return self.run(neighbour_distances, self.superpixels, self.borders, boundary_weight)

    @property
    def weight_sigma(self) -> float:
        chosen = self.settings.weight_sigma
        return self.run(automatic_sigma, self.whole.distances) if chosen == AUTO else chosen

    @lazy
    def weights(self) -> Floats:
        return self.run(weigh, self.distances, self.weight_sigma)

    @lazy
    def graph(self) -> Graph:
        return self.run(Graph, self.topology, self.weights)

    def spectrum_of(self, count: int) -> Spectrum:
        """At least `count` eigenpairs: a few to spare, so that a slider seldom asks anew."""
        with serial_blas():
            return self.run(find_spectrum, self.graph, self.settings.laplacian, -(-count // 8) * 8)

    @lazy
    def gap(self) -> int:
        """The number of clusters that the spectrum suggests."""
        plain = 2.5 / len(self.graph)
        if self.settings.laplacian == "weighted":
            plain *= self.graph.degrees().mean()
        return spectral_gap(self.spectrum_of(self.GAP_SEARCH).values, plain + 1e-9)

    @property
    def n_clusters(self) -> int:
        chosen = self.settings.n_clusters
        if chosen == AUTO:
            chosen = self.settings.embedding_dim
        return self.gap if chosen == AUTO else min(chosen, len(self.graph) or 1)

    @property
    def embedding_dim(self) -> int:
        chosen = self.settings.embedding_dim
        return min(self.n_clusters, 500) if chosen == AUTO else min(chosen, len(self.graph))

    @lazy
    def spectrum(self) -> Spectrum:
        return self.spectrum_of(self.embedding_dim)

    @lazy
    def tree(self) -> CutTree:
        return self.run(grow_tree, self.graph, self.settings.laplacian)

    @lazy
    def node_labels(self) -> Ints:
        """The label of each superpixel."""
        if self.settings.method == "ncut":
            return self.tree.cut(self.settings.ncut_threshold)
        return self.clusters

    @property
    def clusters(self) -> Ints:
        with serial_blas():
            return self.run(
                cluster_embedding,
                self.spectrum,
                self.embedding_dim,
                self.n_clusters,
                self.settings.seed,
            )

    @lazy
    def runs(self) -> Runs:
        return self.superpixels.runs.relabelled(np.append(0, self.node_labels))

    @lazy
    def labels(self) -> Labels:
        return self.runs.paint()

    @property
    def class_count(self) -> int:
        """How many classes there could be, of which some may not occur."""
        return 0

    def doubts(self) -> Floats:
        """For each label, from 0 to 1: how nearly it came out otherwise. NaN is unknown."""
        return np.full(self.node_labels.max(initial=0), np.nan)

    def uses(self, name: str) -> bool:
        """Whether a setting has any effect."""
        return FIELDS[name].applies(self.settings)

    def resolve(self, names: Iterable[str]) -> dict[str, Any]:
        """The values used for some settings; those that can be automatic have a property here."""
        used = {n: getattr(self if self._resolves(n) else self.settings, n) for n in names}
        if used.get("n_segments", AUTO) != AUTO:  # a slide may have more than can be asked for
            used["n_segments"] = min(used["n_segments"], MOST_SUPERPIXELS)
        return used

    def _resolves(self, name: str) -> bool:
        return hasattr(type(self), name) and (self.uses(name) or self.settings.mode == "regions")
