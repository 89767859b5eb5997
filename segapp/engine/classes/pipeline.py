"""The pipeline for classes: the graph also joins superpixels that look alike."""

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.core.fields import AUTO
from segapp.core.lazy import lazy
from segapp.engine.classes.features import material_features, measure_roughness
from segapp.engine.classes.likeness import Likeness, link_alike
from segapp.engine.classes.rims import settle_rims
from segapp.engine.graph import Distances, Topology, connect
from segapp.engine.pipeline import Pipeline

_MOST_SUGGESTED = 8


class ClassPipeline(Pipeline):
    def usual_n_segments(self, pixels: int) -> float:
        return min(max(pixels // 50, 100), 8000, pixels)

    @property
    def touching(self) -> Topology:
        return self.run(connect, len(self.superpixels), self.borders.pairs)

    @lazy
    def node_features(self) -> Floats:
        roughness = self.run(measure_roughness, self.features, self.superpixels, self.touching)
        stains, texture = self.settings.stains, self.settings.texture
        return self.run(
            material_features, self.features, self.superpixels, roughness, stains, texture
        )

    @lazy
    def likeness(self) -> Likeness:
        return self.run(link_alike, self.node_features, self.touching)

    @lazy
    def topology(self) -> Topology:
        return self.likeness.topology

    @lazy
    def distances(self) -> Distances:
        return self.likeness.distances

    @property
    def weight_sigma(self) -> float:
        chosen = self.settings.weight_sigma
        return self.likeness.sigma if chosen == AUTO else chosen

    def uses(self, name: str) -> bool:
        is_idle = name == "stains" and self.settings.stains == "none" and not self.volume.is_rgb
        return super().uses(name) and not is_idle

    @lazy
    def gap(self) -> int:
        """The widest step among the first few eigenvalues, relative to their size."""
        values = self.spectrum_of(_MOST_SUGGESTED).values
        is_even = np.ptp(self.node_features, axis=0).max() < 10
        if len(values) < 3 or is_even:
            return 1
        # The step up from the first eigenvalue, which is always 0, says nothing.
        return int(np.diff(np.log(values[1:] + 0.015 * values[-1] + 1e-9)).argmax()) + 2

    @lazy
    def node_labels(self) -> Ints:
        """Classes are numbered from dark to bright, so that their order repeats."""
        areas, means, features = self.superpixels.areas, self.superpixels.means, self.node_features
        groups = settle_rims(self.clusters, features, areas, self.touching, self.borders) - 1
        brightness = means[:, 0] if self.scaling.is_colour else means.mean(1)
        order = np.argsort(np.bincount(groups, areas * brightness) / np.bincount(groups, areas))
        labels: Ints = (np.argsort(order) + 1).astype(np.int32)[groups]
        return labels
