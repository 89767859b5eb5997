"""The one path from pixels to labels, shared by the window, the command and Python."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels
from segapp.core.fields import AUTO
from segapp.core.lazy import lazy
from segapp.core.model import Model
from segapp.core.settings import FIELDS, MOST_SUPERPIXELS, Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.evidence.choice import covering_evidence, model_in_use, object_evidence
from segapp.engine.evidence.estimates import Estimates
from segapp.engine.evidence.interface import Evidence, Inputs, Links, Verdict
from segapp.engine.graph.topology import Topology, connect
from segapp.engine.graph.weights import Graph, weigh
from segapp.engine.pixels.runs import Runs, encode
from segapp.engine.spectral.classes import MOST_SUGGESTED, SPARE_CLUSTERS, class_gap, classes_of
from segapp.engine.spectral.gap import spectral_gap
from segapp.engine.spectral.kmeans import cluster_embedding
from segapp.engine.spectral.ncut import CutTree, grow_tree
from segapp.engine.spectral.objects import (
    FRAIL,
    cut_threshold,
    grow_object_tree,
    join_fragments,
    nearness_of_undone,
    object_uncertainty,
    undo_firm_cuts,
)
from segapp.engine.spectral.regions import count_distinct, cut_exponent, trade_even_cuts
from segapp.engine.spectral.spectrum import Spectrum, find_spectrum
from segapp.engine.superpixels.borders import Borders, find_borders
from segapp.engine.superpixels.nodes import Superpixels, find_superpixels
from segapp.engine.superpixels.snapping import snap_borders
from segapp.engine.threads import serial_blas

if TYPE_CHECKING:
    from segapp.engine.evidence.objects.evidence import ObjectEvidence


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
        estimates: Estimates | None = None,
    ) -> None:
        self.volume, self.settings, self.run = volume, settings, cache or StageCache()
        self.inputs = inputs = Inputs(volume, settings, self.run, estimates)
        self.model = model_in_use(inputs, model)
        self.objects = object_evidence(inputs, self.model) if self._has_background else None
        """The evidence, if it is for objects; that has more to say."""
        self.evidence: Evidence = self.objects or covering_evidence(inputs, self.model)

    @property
    def _has_background(self) -> bool:
        return self.settings.traits.has_background

    # Steps 1 to 3: pixels, evidence and superpixels

    @property
    def chosen_channels(self) -> tuple[int, ...]:
        return self.inputs.chosen_channels

    @property
    def channels(self) -> tuple[int, ...]:
        return self.evidence.channels

    @property
    def n_segments(self) -> int:
        """In the whole image."""
        return self.evidence.n_segments

    @property
    def compactness(self) -> float:
        return self.evidence.pixels.compactness

    @property
    def sigma(self) -> float:
        return self.evidence.pixels.sigma

    @lazy
    def superpixels(self) -> Superpixels:
        evidence = self.evidence
        return self.run(
            find_superpixels,
            evidence.planes,
            evidence.clustered,
            self.volume.spacing,
            self.n_segments,
            self.compactness,
            evidence.foreground,
            evidence.slic_iterations,
            self.volume.placement,
        )

    @property
    def superpixel_labels(self) -> Labels:
        return self.run(Runs.paint, self.superpixels.runs)

    @lazy
    def borders(self) -> Borders:
        planes = self.evidence.planes
        return self.run(find_borders, self.superpixels.runs, planes, self.volume.spacing)

    # Step 4: the graph

    @lazy
    def node_features(self) -> Floats:
        """What the distances between nodes are measured on."""
        return self.evidence.node_features(self.superpixels, self.borders)

    @lazy
    def links(self) -> Links:
        return self.evidence.links(self.superpixels, self.borders)

    @property
    def weight_sigma(self) -> float:
        chosen = self.settings.weight_sigma
        return self.links.sigma if chosen == AUTO else chosen

    @lazy
    def weights(self) -> Floats:
        return self.run(weigh, self.links.distances, self.weight_sigma)

    @lazy
    def _touching(self) -> Topology:
        return self.run(connect, len(self.superpixels), self.borders.pairs)

    @lazy
    def graph(self) -> Graph:
        topology = self.links.topology
        return self.run(Graph, self._touching if topology is None else topology, self.weights)

    # Step 5: the spectrum, and its clusters and cuts

    def spectrum_of(self, count: int) -> Spectrum:
        """At least `count` eigenpairs: a few to spare, so that a slider seldom asks anew."""
        if not len(self.graph):
            return Spectrum(np.zeros(0), np.zeros((0, 1)))
        with serial_blas():
            return self.run(find_spectrum, self.graph, self.settings.laplacian, -(-count // 8) * 8)

    @lazy
    def gap(self) -> int:
        """The number of clusters that the spectrum suggests."""
        if self._has_background:  # each clump of objects adds an eigenvalue 0
            return max(int((self.spectrum_of(self.GAP_SEARCH).values < 0.01).sum()), 1)
        if not self.settings.traits.are_instances and self.model is None:
            spectrum = self.spectrum_of(MOST_SUGGESTED)
            with serial_blas():
                return self.run(class_gap, spectrum, self.node_features, self.superpixels)
        plain = 2.5 / len(self.graph)
        if self.settings.laplacian == "weighted":
            plain *= self.graph.degrees().mean()
        return spectral_gap(self.spectrum_of(self.GAP_SEARCH).values, plain + 1e-9)

    @property
    def n_clusters(self) -> int:
        chosen = self.evidence.value_of("n_clusters") or self.settings.n_clusters
        if chosen == AUTO:
            chosen = self.settings.embedding_dim
        if chosen != AUTO:
            return min(chosen, len(self.graph) or 1)
        if not self._weighs_salience:
            return self.gap
        distinct = self.run(count_distinct, self.graph, self.links.distances.strengths)
        return distinct if distinct >= self.GAP_SEARCH else max(self.gap, distinct)

    @property
    def _weighs_salience(self) -> bool:
        return self.settings.boundary_weight > 0 and self.uses("boundary_weight")

    @property
    def embedding_dim(self) -> int:
        chosen = self.settings.embedding_dim
        return min(self.n_clusters, 500) if chosen == AUTO else min(chosen, len(self.graph))

    @lazy
    def spectrum(self) -> Spectrum:
        return self.spectrum_of(self.embedding_dim)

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
    def tree(self) -> CutTree:
        if not self.objects:
            exponent = cut_exponent(self.volume.shape, self.settings.boundary_weight)
            return self.run(grow_tree, self.graph, self.settings.laplacian, exponent)
        image, areas = self.objects.pixels, self.superpixels.areas
        frail = FRAIL if self.objects.detector.undoes_firm_cuts else 0
        return self.run(grow_object_tree, self.graph, areas, image.typical_size, image.ndim, frail)

    @property
    def cut_threshold(self) -> float:
        if not self.objects:
            return self.settings.ncut_threshold
        usual = cut_threshold(self.objects.pixels.ndim, self.settings.splitting)
        return usual * self.objects.detector.cut_scale

    # The labels

    @lazy
    def _verdict(self) -> Verdict | None:
        return self.evidence.verdict(self.superpixels, self.borders, self.weights)

    @lazy
    def node_labels(self) -> Ints:
        """The label of each superpixel."""
        if self._verdict:
            return self._verdict.labels
        if self.objects:
            return self._objects_among(self.parts, self.objects)
        if not self.settings.traits.are_instances:
            return self._classes()
        if self.settings.method == "ncut":
            return self.tree.cut(self.cut_threshold)
        if not self._weighs_salience:
            return self.clusters
        return self.run(trade_even_cuts, self.clusters, self.graph, self.links.distances.strengths)

    @lazy
    def parts(self) -> Ints:
        """For each superpixel, the part of the foreground that the cuts leave it in."""
        assert self.objects
        run, detector = self.run, self.objects.detector
        parts = run(CutTree.cut, self.tree, self.cut_threshold)
        if detector.undoes_firm_cuts:
            lengths = self.links.distances.strengths
            parts = run(undo_firm_cuts, parts, self.graph, lengths, self.settings.splitting)
        smallest = detector.smallest_share * self.objects.pixels.typical_size
        return run(join_fragments, parts, self.superpixels.areas, smallest, self.graph)

    @lazy
    def _judged_parts(self) -> Ints:
        """A network judges the parts that it would make itself. Joined or split, they stay real."""
        assert self.objects
        usual = self.settings.replace(splitting=0, weight_sigma=AUTO)
        if usual == self.settings or not self.objects.detector.undoes_firm_cuts:
            return self.parts
        return Pipeline(self.volume, usual, self.run, self.model, self.inputs.estimates).parts

    def _objects_among(self, parts: Ints, objects: "ObjectEvidence") -> Ints:
        settings, superpixels = self.settings, self.superpixels
        sizes = np.bincount(parts, superpixels.areas, 1)
        is_kept = (sizes >= max(objects.min_size, 1)) & (sizes <= (settings.max_size or np.inf))
        judged = self._judged_parts
        is_credible = np.resize(objects.is_credible(superpixels, judged), judged.max(initial=0) + 1)
        is_kept &= np.bincount(parts, superpixels.areas * is_credible[judged], 1) > sizes / 2
        if settings.edge_objects == "drop":
            runs = superpixels.runs
            is_kept[np.append(0, parts)[runs.labels[runs.on_edge(self.volume.area)]]] = False
        labels: Ints = (np.cumsum(is_kept, dtype=np.int32) * is_kept)[parts]
        return labels

    def _classes(self) -> Ints:
        count, dimensions = self.n_clusters, self.embedding_dim + SPARE_CLUSTERS
        spectrum, finer = self.spectrum_of(dimensions), min(count + SPARE_CLUSTERS, len(self.graph))
        nodes = self.node_features, self.superpixels, self.borders
        with serial_blas():
            clusters = self.run(cluster_embedding, spectrum, dimensions, finer, self.settings.seed)
            is_colour = self.evidence.pixels.scaling.is_colour
            return self.run(classes_of, clusters, count, *nodes, is_colour)

    @lazy
    def runs(self) -> Runs:
        if self._snaps_borders:
            smoothed = self.evidence.pixels.smoothed
            return encode(snap_borders(self.superpixels, self.node_labels, smoothed))
        runs = self.evidence.outlined(self.node_labels, self.superpixels, self.borders)
        return self.objects.with_true_outlines(runs) if self.objects else runs

    @lazy
    def labels(self) -> Labels:
        return self.runs.paint()

    @property
    def _snaps_borders(self) -> bool:
        """Not in tiles, which must agree where they meet, nor over a network's rims."""
        return self._weighs_salience and not (self._verdict or self.model)

    @property
    def node_uncertainty(self) -> Floats | None:
        """For each superpixel of taught classes: the second-best probability over the best."""
        return self._verdict.uncertainty if self._verdict else None

    def doubts(self) -> Floats:
        """For each label, from 0 to 1: how much it needs a look. NaN is unknown."""
        labels, superpixels, splitting = self.node_labels, self.superpixels, self.settings.splitting
        if not (self.objects and labels.any()):
            return np.full(labels.max(initial=0), np.nan)
        detector, lengths = self.objects.detector, self.links.distances.strengths
        faintness = detector.faintness(superpixels, self._judged_parts)
        if detector.undoes_firm_cuts:
            cuts = self.tree.cut(self.cut_threshold)
            nearness = nearness_of_undone(cuts, labels, self.graph, lengths, splitting)
        else:
            nearness = self.cut_threshold / self.tree.next_costs(self.cut_threshold)
        chances = detector.error_chances(superpixels, labels, self.graph, lengths)
        if chances is None:
            return object_uncertainty(labels, superpixels.areas, faintness, nearness)
        # The chances were learned at the usual settings, and miss what a slider has brought about.
        nearness = nearness * np.clip(-splitting, 0, 1)
        at_limit = object_uncertainty(labels, superpixels.areas, faintness, nearness)
        doubts: Floats = np.maximum(np.sqrt(chances), 0.9 * at_limit**4)
        return doubts

    # The settings as they were worked out

    def uses(self, name: str) -> bool:
        """Whether a setting has any effect."""
        return self.evidence.uses(name)

    @property
    def used(self) -> dict[str, Any]:
        """The value of each setting that has an effect."""
        return self.resolve(filter(self.uses, FIELDS))

    def resolve(self, names: Iterable[str]) -> dict[str, Any]:
        """The values used for some settings."""
        used = {name: self._value_of(name) for name in names}
        if used.get("n_segments", AUTO) != AUTO:  # a slide may have more than can be asked for
            used["n_segments"] = min(used["n_segments"], MOST_SUPERPIXELS)
        return used

    def _value_of(self, name: str) -> Any:
        """What can be automatic comes from the evidence, or has a property of its name here."""
        if (value := self.evidence.value_of(name)) is not None:
            return value
        # Regions report the counts of k-means under cuts too, so that the method can be switched.
        is_regions = self.settings.traits.are_instances and not self._has_background
        is_worked_out = hasattr(Pipeline, name) and (self.uses(name) or is_regions)
        return getattr(self if is_worked_out else self.settings, name)
