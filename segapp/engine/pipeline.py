"""The one path from pixels to labels, shared by the window, the command and Python."""

from functools import cached_property

import numpy as np

from segapp.core.arrays import Ints, Labels, Planes
from segapp.core.fields import AUTO
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.blur import blur
from segapp.engine.borders import Borders, find_borders
from segapp.engine.cache import StageCache
from segapp.engine.features import Features, channel_indices, extract_features, find_scaling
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

_GAP_SEARCH = 64  # eigenvalues among which the gap is looked for


class Pipeline:
    """The stages for one volume and one choice of settings, each run when first asked for.

    Pipelines that share a cache share every stage up to the first setting in which they differ.
    """

    def __init__(self, volume: Volume, settings: Settings, cache: StageCache | None = None) -> None:
        self.volume, self.settings = volume, settings
        self.run = cache or StageCache()

    @cached_property
    def channels(self) -> tuple[int, ...]:
        return channel_indices(self.volume.channel_names, self.settings.channels)

    @cached_property
    def features(self) -> Features:
        scaling = self.run(find_scaling, self.volume, self.channels)
        return self.run(extract_features, self.volume, scaling)

    @property
    def pixel_count(self) -> int:
        return int(np.prod(self.volume.shape))

    @property
    def n_segments(self) -> int:
        if self.settings.n_segments != AUTO:
            return min(self.settings.n_segments, self.pixel_count)
        usual = np.clip(round(1.5 * self.pixel_count**0.5, -2), 1500, 8000)
        return int(min(usual, -(-self.pixel_count // 16)))

    @property
    def sigma(self) -> float:
        if self.settings.sigma != AUTO:
            return self.settings.sigma
        noise = self.features.scaling.noise
        return round(min(0.5 + noise / 6, 2.0), 1) if noise > 1 else 0.0

    @cached_property
    def smoothed(self) -> Planes:
        planes = self.features.planes
        return self.run(blur, planes, self.sigma, self.features.spacing) if self.sigma else planes

    @cached_property
    def superpixels(self) -> Superpixels:
        features = self.features
        return self.run(
            find_superpixels,
            features.planes,
            self.smoothed,
            features.spacing,
            self.n_segments,
            self.settings.compactness,
            features.mask,
        )

    @cached_property
    def borders(self) -> Borders:
        features = self.features
        return self.run(find_borders, self.superpixels.runs, features.planes, features.spacing)

    @cached_property
    def topology(self) -> Topology:
        return self.run(connect, len(self.superpixels), self.borders.pairs)

    @cached_property
    def distances(self) -> Distances:
        boundary_weight = self.settings.boundary_weight
        return self.run(neighbour_distances, self.superpixels, self.borders, boundary_weight)

    @property
    def weight_sigma(self) -> float:
        chosen = self.settings.weight_sigma
        return self.run(automatic_sigma, self.distances) if chosen == AUTO else chosen

    @cached_property
    def graph(self) -> Graph:
        return self.run(weigh, self.topology, self.distances, self.weight_sigma)

    def spectrum_of(self, count: int) -> Spectrum:
        """At least `count` eigenpairs: a few to spare, so that a slider seldom asks anew."""
        with serial_blas():
            return self.run(find_spectrum, self.graph, self.settings.laplacian, -(-count // 8) * 8)

    @cached_property
    def gap(self) -> int:
        """The number of clusters that the spectrum suggests."""
        plain = 2.5 / len(self.graph)
        if self.settings.laplacian == "weighted":
            plain *= self.graph.degrees().mean()
        return spectral_gap(self.spectrum_of(_GAP_SEARCH).values, plain + 1e-9)

    @property
    def n_clusters(self) -> int:
        chosen = self.settings.n_clusters
        if chosen == AUTO:
            chosen = self.settings.embedding_dim
        return self.gap if chosen == AUTO else min(chosen, len(self.graph))

    @property
    def embedding_dim(self) -> int:
        chosen = self.settings.embedding_dim
        return min(self.n_clusters, 500) if chosen == AUTO else min(chosen, len(self.graph))

    @cached_property
    def spectrum(self) -> Spectrum:
        return self.spectrum_of(self.embedding_dim)

    @cached_property
    def tree(self) -> CutTree:
        return self.run(grow_tree, self.graph, self.settings.laplacian)

    @cached_property
    def node_labels(self) -> Ints:
        """The label of each superpixel."""
        if self.settings.method == "ncut":
            return self.tree.cut(self.settings.ncut_threshold)
        with serial_blas():
            return self.run(
                cluster_embedding,
                self.spectrum,
                self.embedding_dim,
                self.n_clusters,
                self.settings.seed,
            )

    @cached_property
    def runs(self) -> Runs:
        return self.superpixels.runs.relabelled(np.append(0, self.node_labels))

    @cached_property
    def labels(self) -> Labels:
        return self.runs.paint()

    def resolved_settings(self) -> Settings:
        """The settings with each automatic or lowered value as it was used."""
        names = "channels", "n_segments", "sigma", "weight_sigma", "embedding_dim", "n_clusters"
        return self.settings.replace(**{name: getattr(self, name) for name in names})
