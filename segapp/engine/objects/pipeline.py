"""The pipeline for objects: the graph covers only the foreground, and its cuts part the objects."""

import numpy as np

from segapp.core.arrays import Floats, Ints, Mask
from segapp.core.fields import AUTO
from segapp.core.lazy import lazy
from segapp.core.settings import MOST_SUPERPIXELS
from segapp.core.volume import Placement
from segapp.engine.borders import Borders, find_borders
from segapp.engine.graph import Distances, Graph, Topology, connect
from segapp.engine.ncut import CutTree
from segapp.engine.objects.foreground import (
    Levels,
    find_levels,
    least_contrast,
    threshold_foreground,
)
from segapp.engine.objects.links import SUPERPIXELS_ACROSS, valley_distances
from segapp.engine.objects.rims import trim_rims
from segapp.engine.objects.seams import refine_seams
from segapp.engine.objects.signal import Signal, combine_channels, inverted, squared
from segapp.engine.objects.survey import Survey, survey_blobs
from segapp.engine.pipeline import Pipeline
from segapp.engine.resample import finest_step, is_oblong, smooth, values_at
from segapp.engine.runs import Runs
from segapp.engine.spectrum import Spectrum
from segapp.engine.superpixels import Superpixels, find_superpixels

_CUT_THRESHOLDS = {2: 7.4, 3: 28.0}  # well under what it costs to halve a typical round object
_SIZE_BIAS = 0.1  # makes a clump cheaper to cut than a small object of the same shape
_LEAST_DIAMETER = 2.0  # that the setting allows
_LARGE_CLUMP = 2000  # superpixels; smaller ones factor quickly in raster order


class ObjectPipeline(Pipeline):
    @lazy
    def combined(self) -> Signal:
        like = None if self.whole is self else self.whole.combined
        return self.run(combine_channels, self.volume, self.scaling, like)

    @property
    def finest_step(self) -> float:
        """The side of a square pixel. Like all lengths here, it is in pixels along X."""
        return finest_step(self.volume.spacing)

    def on_square_pixels(self, signal: Signal) -> Signal:
        return self.run(squared, signal) if is_oblong(signal.spacing) else signal

    def diameter_from_square_pixels(self, diameter: float) -> float:
        return max(round(diameter * self.finest_step, 1), _LEAST_DIAMETER)

    @property
    def survey(self) -> Survey:
        """In square pixels, on which a round object is a round blob."""
        return self.run(survey_blobs, self.on_square_pixels(self.whole.combined))

    @property
    def guessed_polarity(self) -> str:
        if self.settings.polarity != AUTO:
            return self.settings.polarity
        # In crowded tissue the gaps stand out as much as the nuclei, but a stain is always dark.
        return "dark" if self.combined.is_stain or self.survey.skew < 0 else "bright"

    @lazy
    def polarity(self) -> str:
        return self.guessed_polarity

    @lazy
    def signal(self) -> Signal:
        return self.combined if self.polarity == "bright" else self.run(inverted, self.combined)

    @property
    def guessed_diameter(self) -> float:
        if self.settings.diameter != AUTO:
            return self.settings.diameter
        typical = self.survey.typical_diameter(self.polarity == "bright")
        return self.diameter_from_square_pixels(typical)

    @lazy
    def diameter(self) -> float:
        return self.guessed_diameter

    @property
    def typical_size(self) -> float:
        """The pixels in a round object of the typical diameter."""
        ball = np.pi / 4 if self.signal.ndim == 2 else np.pi / 6
        return float(ball * self.diameter**self.signal.ndim / np.prod(self.signal.spacing))

    @property
    def sigma(self) -> float:
        if self.settings.sigma != AUTO:
            return self.settings.sigma
        # At the least, noise is averaged over as many pixels whatever their shape.
        least = 0.7 * (self.signal.spacing[1] ** 0.5 if is_oblong(self.signal.spacing) else 1)
        return round(min(max(least, self.diameter / 20), 20), 1)

    @lazy
    def smoothed_signal(self) -> Floats:
        return self.run(smooth, self.signal.values, self.sigma, self.signal.spacing)

    @lazy
    def levels(self) -> Levels:
        whole = None if self.whole is self else self.whole.levels
        return self.run(find_levels, self.signal, self.smoothed_signal, self.diameter, whole)

    @lazy
    def foreground(self) -> Mask:
        return self.run(
            threshold_foreground,
            self.signal,
            self.smoothed_signal,
            self.levels,
            self.whole.levels,
            self.diameter,
            self.settings.detection,
        )

    def usual_n_segments(self, pixels: int) -> float:
        side = max(self.diameter / SUPERPIXELS_ACROSS, 2 * self.finest_step)
        size = np.prod([max(side / step, 1) for step in self.signal.spacing[-self.signal.ndim :]])
        return min(int(pixels / size), MOST_SUPERPIXELS)

    @lazy
    def superpixels(self) -> Superpixels:
        return self.run(
            _clipped_superpixels,
            self.signal,
            self.smoothed_signal,
            self.foreground,
            self.n_segments,
            self.compactness,
            self.volume.placement,
        )

    @lazy
    def borders(self) -> Borders:
        return self.run(_borders, self.superpixels, self.smoothed_signal, self.signal)

    @lazy
    def topology(self) -> Topology:
        return self.run(_topology, self.superpixels, self.borders)

    @lazy
    def distances(self) -> Distances:
        return self.valley_distances

    @property
    def valley_distances(self) -> Distances:
        return self.run(
            valley_distances,
            self.signal,
            self.smoothed_signal,
            self.levels,
            self.superpixels,
            self.borders,
            self.diameter,
        )

    @property
    def weight_sigma(self) -> float:
        return 100.0 if self.settings.weight_sigma == AUTO else self.settings.weight_sigma

    @lazy
    def tree(self) -> CutTree:
        return self.run(
            _object_tree, self.graph, self.superpixels, self.typical_size, self.signal.ndim
        )

    def spectrum_of(self, count: int) -> Spectrum:
        """Each clump of objects adds an eigenvalue 0."""
        if not len(self.graph):
            return Spectrum(np.zeros(0), np.zeros((0, 1)))
        return super().spectrum_of(count)

    @lazy
    def gap(self) -> int:
        return max(int((self.spectrum_of(self.GAP_SEARCH).values < 0.01).sum()), 1)

    @property
    def cut_threshold(self) -> float:
        return float(_CUT_THRESHOLDS[self.signal.ndim] * 2 ** (self.settings.splitting / 2))

    @property
    def smallest_share(self) -> float:
        """Of the typical size."""
        return 0.15 if self.signal.ndim == 2 else 0.05

    @property
    def min_size(self) -> int:
        chosen = self.settings.min_size
        return max(4, round(self.smallest_share * self.typical_size)) if chosen == AUTO else chosen

    @property
    def faintness(self) -> Floats:
        """For each superpixel, from 0 to 1: how near it is to not being foreground."""
        zoom = np.array(self.levels.contrast.shape) / self.volume.shape
        contrasts = values_at(self.levels.contrast, (self.superpixels.centroids + 0.5) * zoom - 0.5)
        least = least_contrast(self.whole.levels, self.settings.detection)
        return least / np.maximum(contrasts, least)

    def doubts(self) -> Floats:
        """For each object, from 0 to 1: how nearly it was split, or lost to the background."""
        labels, areas = self.node_labels, self.superpixels.areas
        nearness = self.cut_threshold / self.tree.next_costs(self.cut_threshold)
        sizes = np.bincount(labels, areas, 1)[1:]
        faint, split = (
            np.bincount(labels, areas * x, 1)[1:] / sizes for x in (self.faintness, nearness)
        )
        return np.maximum(faint, split**2)

    def is_credible(self, parts: Ints) -> Mask | bool:
        """Which parts of the foreground may be objects."""
        return True

    def _with_scraps_joined(self, parts: Ints, sizes: Floats) -> Ints:
        """A scrap, or the floor of a valley between objects, joins the one it is linked to best."""
        ends = parts[self.borders.pairs]
        touching = np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]]), axis=0)
        is_between = np.bincount(touching.ravel(), minlength=len(sizes)) > 1
        is_scrap = sizes < self.smallest_share * np.where(is_between, 2, 1)
        links = np.flatnonzero(is_scrap[ends[:, 0]] != is_scrap[ends[:, 1]])
        ends = ends[links[np.argsort(self.weights[links], kind="stable")]]
        scraps, hosts = np.where(is_scrap[ends[:, :1]], ends, ends[:, ::-1]).T
        owners = np.arange(len(is_scrap))
        owners[scraps] = hosts  # the strongest link is written last
        return owners[parts]

    @lazy
    def node_labels(self) -> Ints:
        parts = self.tree.cut(self.cut_threshold)
        sizes = np.bincount(parts, self.superpixels.areas, 1)
        parts = self._with_scraps_joined(parts, sizes / self.typical_size)
        sizes = np.bincount(parts, self.superpixels.areas, 1)
        is_kept = (sizes >= max(self.min_size, 1)) & (sizes <= (self.settings.max_size or np.inf))
        is_kept &= self.is_credible(parts)
        if self.settings.edge_objects == "drop":
            runs = self.superpixels.runs
            is_kept[np.append(0, parts)[runs.labels[runs.on_edge(self.volume.area)]]] = False
        labels: Ints = (np.cumsum(is_kept, dtype=np.int32) * is_kept)[parts]
        return labels

    @lazy
    def runs(self) -> Runs:
        blocky = self.superpixels.runs.relabelled(np.append(0, self.node_labels))
        return self.with_true_rims(
            refine_seams(blocky, self.smoothed_signal, self.signal.spacing, self.seam_radius)
        )

    def with_true_rims(self, runs: Runs) -> Runs:
        return trim_rims(
            runs,
            self.smoothed_signal,
            self.levels,
            self.signal.spacing,
            self.settings.detection,
        )

    @property
    def seam_radius(self) -> float:
        return max(self.diameter / SUPERPIXELS_ACROSS, 1.5 * self.finest_step)


def _clipped_superpixels(
    signal: Signal,
    smoothed: Floats,
    foreground: Mask,
    count: int,
    compactness: float,
    placement: Placement | None,
) -> Superpixels:
    planes = smoothed[None].astype(np.float32, copy=False)
    return find_superpixels(
        planes, planes, signal.spacing, count, compactness, foreground, 1, placement
    )


def _borders(superpixels: Superpixels, smoothed: Floats, signal: Signal) -> Borders:
    return find_borders(
        superpixels.runs, smoothed[None].astype(np.float32, copy=False), signal.spacing
    )


def _topology(superpixels: Superpixels, borders: Borders) -> Topology:
    topology = connect(len(superpixels), borders.pairs, reorder=False)
    if np.bincount(topology.components(), minlength=1).max() > _LARGE_CLUMP:
        return connect(len(superpixels), borders.pairs)
    return topology


def _object_tree(graph: Graph, superpixels: Superpixels, typical_size: float, ndim: int) -> CutTree:
    """Areas are the masses. At this exponent a cut's cost depends on shape, and little on size."""
    exponent = (ndim - 1) / ndim + _SIZE_BIAS
    return CutTree(graph, superpixels.areas / typical_size, exponent, graph.topology.components())
