"""What a segmentation gives to Python callers, to the window and to the exporters."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Mask
from segapp.core.image import Image
from segapp.core.lazy import lazy
from segapp.core.project import Edit, class_name
from segapp.core.settings import FIELDS, Settings
from segapp.engine.measure import Table, Units, measure_intensities, measure_shapes
from segapp.engine.pipeline import Pipeline
from segapp.engine.runs import Runs, encode

if TYPE_CHECKING:
    import networkx


class _Corrections(NamedTuple):
    runs: Runs
    is_edited: Mask
    working_ids: Ints
    """What each final label was numbered before the gaps were closed."""


class Result:
    """A segmentation of one frame. Anything but the labels is worked out when first asked for."""

    def __init__(
        self,
        image: Image,
        pipeline: Pipeline,
        edits: tuple[Edit, ...] = (),
        saved: Labels | None = None,
        class_names: tuple[str, ...] = (),
    ) -> None:
        """`saved` labels stand in for the pipeline's, and `edits` are laid over either."""
        self.image = image
        self.pipeline = pipeline
        self.edits = edits
        self.class_names = class_names
        self.computed = pipeline.labels if saved is None else saved
        self.is_saved = saved is not None
        self._is_plain = saved is None and not edits

    def with_edits(self, edits: tuple[Edit, ...], class_names: tuple[str, ...]) -> "Result":
        if (edits, class_names) == (self.edits, self.class_names):
            return self
        saved = self.computed if self.is_saved else None
        return Result(self.image, self.pipeline, edits, saved, class_names)

    @property
    def labels(self) -> Ints:
        """An id for each pixel, with axes (Y, X), or (Z, Y, X) for a stack."""
        return self.spatial(self.stack)

    @lazy
    def stack(self) -> Labels:
        """The labels with axes (Z, Y, X), whatever the image."""
        return self.runs.paint() if self.edits else self.computed

    @property
    def runs(self) -> Runs:
        return self.pipeline.runs if self._is_plain else self._corrected.runs

    @lazy
    def _corrected(self) -> _Corrections:
        from segapp.engine.editing.corrected import Corrected

        corrected = Corrected(self.computed, self.pipeline.settings.mode)
        corrected.follow(self.edits)
        numbering = corrected.numbering()
        runs = encode(corrected.labels).relabelled(numbering)
        return _Corrections(runs, corrected.edited(), np.flatnonzero(numbering))

    @lazy
    def superpixels(self) -> Ints:
        """The superpixel of each pixel, counted from 1; 0 outside the graph."""
        return self.spatial(self.pipeline.superpixels.runs.paint())

    @lazy
    def eigenvalues(self) -> Floats:
        """The lowest eigenvalues of the Laplacian, ascending; at least `embedding_dim` of them."""
        return self.pipeline.spectrum.values

    @lazy
    def settings(self) -> Settings:
        """The settings as used, with a value in place of each "auto" that this mode resolves."""
        return Settings(**self.pipeline.resolve(FIELDS))

    def measure(self) -> Table:
        """One row per object, region or class. docs/measurements.md describes the columns."""
        return {name: column.copy() for name, column in self._table.items()}

    @lazy
    def doubts(self) -> Floats:
        """For each object from 0 to 1. Edited ones have none, and saved ones leave it unknown."""
        count = int(self.runs.labels.max())
        if self.pipeline.settings.mode != "objects" or self.is_saved or not count:
            return np.full(count, np.nan)
        computed = self.pipeline.doubts() if len(self.pipeline.superpixels) else np.zeros(0)
        if self._is_plain:
            return computed
        return np.append(computed, 0).take(self._corrected.working_ids - 1, mode="clip")

    @lazy
    def _table(self) -> Table:
        volume, runs = self.pipeline.volume, self.runs
        if self.pipeline.settings.mode == "classes":
            return self._measure_classes()
        count = int(runs.labels.max())
        return {
            "label": np.arange(1, count + 1),
            **measure_shapes(runs, self.stack, volume),
            **measure_intensities(runs, volume, count),
            **({"doubt": self.doubts} if self.pipeline.settings.mode == "objects" else {}),
            "edited": np.zeros(count, bool) if self._is_plain else self._corrected.is_edited,
        }

    def _measure_classes(self) -> Table:
        volume, runs, units = self.pipeline.volume, self.runs, Units(self.pipeline.volume)
        count = max(int(runs.labels.max()), self.pipeline.class_count)
        sizes, analysed = self._analysed_sizes(count)
        pieces, piece_count = runs.pieces()
        owners = np.zeros(piece_count + 1, int)
        owners[pieces.labels] = runs.labels
        return {
            "label": np.arange(1, count + 1),
            "class": np.array(
                [class_name(self.class_names, c) for c in range(1, count + 1)], object
            ),
            "pieces": np.bincount(owners, minlength=count + 1)[1:],
            **units.fractions(sizes * units.pixel, analysed * units.pixel),
            **measure_intensities(runs, volume, count),
        }

    def summary(self) -> dict[str, Any]:
        """One row for the whole image: the count, the area covered and what it is a fraction of."""
        units = Units(self.pipeline.volume)
        sizes, analysed = self._analysed_sizes(int(self.runs.labels.max()))
        count = int(np.count_nonzero(self.runs.sizes(0)[1:]))
        return units.summary(count, sizes.sum() * units.pixel, analysed * units.pixel)

    def _analysed_sizes(self, count: int) -> tuple[Floats, int]:
        """Pixels of each label within the analysis area, which an edited one may overstep."""
        mask = self.pipeline.volume.mask
        if mask is None:
            return self.runs.sizes(count)[1:], self.stack.size
        return encode(self.stack * mask).sizes(count)[1:], int(mask.sum())

    def to_networkx(self) -> "networkx.Graph":
        """The graph that was cut.

        Nodes are superpixel ids, with `mean` (features), `centroid` (z, y, x), `area` (pixels) and
        `label` (before any edits). Edges have `weight`.
        """
        import networkx

        superpixels, graph = self.pipeline.superpixels, self.pipeline.graph
        columns = {
            "mean": np.array(self.pipeline.node_features),
            "centroid": np.array(superpixels.centroids),
            "area": superpixels.areas.astype(int).tolist(),
            "label": self.pipeline.node_labels.tolist(),
        }
        result = networkx.Graph()
        for node, values in enumerate(zip(*columns.values(), strict=True), 1):
            result.add_node(node, **dict(zip(columns, values, strict=True)))
        first, second = (graph.topology.pairs + 1).T.tolist()
        result.add_weighted_edges_from(zip(first, second, graph.weights.tolist(), strict=True))
        return result

    @staticmethod
    def spatial(labels: Labels) -> Ints:
        flat_or_stack: Ints = labels[0] if len(labels) == 1 else labels
        return flat_or_stack
