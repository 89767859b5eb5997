"""What a segmentation gives to Python callers and to the exporters."""

from typing import TYPE_CHECKING

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels
from segapp.core.image import Image
from segapp.core.lazy import lazy
from segapp.core.settings import FIELDS, Settings
from segapp.engine.pipeline import Pipeline

if TYPE_CHECKING:
    import networkx


class Result:
    """A finished segmentation. Anything but the labels is worked out when first asked for."""

    def __init__(self, image: Image, pipeline: Pipeline) -> None:
        self.image, self.pipeline = image, pipeline
        self.labels: Ints = self.spatial(pipeline.labels)
        """An id for each pixel, with axes (Y, X), or (Z, Y, X) for a stack."""

    @lazy
    def superpixels(self) -> Ints:
        """The superpixel of each pixel, counted from 1."""
        return self.spatial(self.pipeline.superpixels.runs.paint())

    @lazy
    def eigenvalues(self) -> Floats:
        """The lowest eigenvalues of the Laplacian, ascending; at least `embedding_dim` of them."""
        return self.pipeline.spectrum.values

    @lazy
    def settings(self) -> Settings:
        """The settings as used, with a value in place of each "auto"."""
        return Settings(**self.pipeline.resolve(FIELDS))

    def to_networkx(self) -> "networkx.Graph":
        """The graph that was cut.

        Nodes are superpixel ids, with `mean` (features), `centroid` (z, y, x), `area` (pixels) and
        `label`. Edges have `weight`.
        """
        import networkx

        superpixels, graph = self.pipeline.superpixels, self.pipeline.graph
        columns = {
            "mean": np.array(superpixels.means),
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
