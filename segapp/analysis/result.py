"""One layer of one frame: what Python callers, the window and the exporters all get."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from segapp.analysis.measuring import Measured, measure
from segapp.analysis.segmentation import Segmentation
from segapp.core.arrays import Floats, Ints, Labels, Mask, Table, frozen
from segapp.core.boxes import shape_of, whole_box
from segapp.core.edits import Add, Delete, Edit, Gesture, Join, Split, Voxel
from segapp.core.errors import ImageError
from segapp.core.image import EVERYTHING, Image
from segapp.core.labels import LabelSource, Renumbered, read_block
from segapp.core.lazy import lazy
from segapp.core.settings import FIELDS, Settings
from segapp.engine.editing.corrected import Corrected
from segapp.engine.measure.tables import Units
from segapp.engine.pipeline import Pipeline
from segapp.engine.pixels.runs import Runs, encode

if TYPE_CHECKING:
    import networkx


class Result:
    """The labels of one frame, from `segment` or `analyze`. A result never changes.

    Attributes
    ----------
    labels : ndarray
        An id for each pixel, with axes (Y, X), or (Z, Y, X) for a stack. It is your own copy. Of
        a slide it is large, and `read` gives a part.
    superpixels : ndarray
        The superpixel of each pixel, counted from 1; 0 outside the graph.
    eigenvalues : ndarray
        The lowest eigenvalues of the Laplacian, ascending; at least `embedding_dim` of them.
    settings : Settings
        As they were used, with a value in place of each "auto" that this mode resolves.
    image : Image
        What was segmented.

    Examples
    --------
    >>> from skimage import data
    >>> result = segapp.segment(data.coins(), mode="objects", diameter=50)
    >>> result.labels.shape, result.settings.polarity
    ((303, 384), 'bright')
    """

    def __init__(
        self,
        segmentation: Segmentation,
        edits: tuple[Edit, ...] = (),
        in_pixels: bool = False,
        start: Corrected | None = None,
    ) -> None:
        """`start` has the same computed labels under nearly the same edits, which saves work."""
        segmentation.compute()
        self.segmentation, self.edits = segmentation, edits
        self.image: Image = segmentation.frame.image
        self.units = Units(self.image.pixel_size, self.image.sizes["Z"], in_pixels)
        self._in_pixels, self._start = in_pixels, start
        is_in_one_piece = segmentation.is_whole and not segmentation.frame.is_tiled
        self._is_plain = is_in_one_piece and not edits and not segmentation.saved

    # What users call

    @lazy
    def labels(self) -> Ints:
        if self.segmentation.is_tiled:
            return self.read()
        return _spatial(self.runs.paint())

    def read(self, z: slice = EVERYTHING, y: slice = EVERYTHING, x: slice = EVERYTHING) -> Ints:
        """Read a block of the labels without the rest.

        Parameters
        ----------
        z, y, x : slice
            The planes, rows and columns.

        Returns
        -------
        ndarray
            With axes (Y, X), or (Z, Y, X) if the image is a stack.

        Examples
        --------
        >>> from skimage import data
        >>> segapp.segment(data.coins(), mode="objects").read(y=slice(0, 50)).shape
        (50, 384)
        """
        block = read_block(self.source, z, y, x)
        return block[0] if self.image.sizes["Z"] == 1 and len(block) else block

    @lazy
    def superpixels(self) -> Ints:
        return _spatial(self.pipeline.superpixels.runs.paint())

    @lazy
    def eigenvalues(self) -> Floats:
        return self.pipeline.spectrum.values

    @lazy
    def settings(self) -> Settings:
        segmentation = self.segmentation
        if segmentation.is_tiled or segmentation.saved:
            return segmentation.spec.settings.replace(**segmentation.used)
        return Settings(**self.pipeline.resolve(FIELDS))

    def measure(self) -> Table:
        """Measure each object, region or class.

        Returns
        -------
        dict of str to ndarray
            Columns, which `pandas.DataFrame` accepts. docs/measurements.md describes them.

        Examples
        --------
        >>> from skimage import data
        >>> table = segapp.segment(data.coins(), mode="objects", diameter=50).measure()
        >>> list(table)[:3]
        ['label', 'area_px', 'perimeter_px']
        """
        return {name: column.copy() for name, column in self.measured.table.items()}

    def summary(self) -> dict[str, Any]:
        """Sum up the whole frame.

        Returns
        -------
        dict
            The count, the area covered, its fraction, and the area that was analysed.

        Examples
        --------
        >>> from skimage import data
        >>> segapp.segment(data.cell(), n_clusters=2).summary()["count"]
        2
        """
        covered = self.units.fractions(float(self.sizes.sum()), self.analysed_pixels)
        return {"count": int(np.count_nonzero(self.sizes)), **covered}

    def split(self, point: Sequence[float]) -> "Result":
        """Cut the object or region at a point in two, along its own Fiedler vector.

        Parameters
        ----------
        point : sequence of float
            (y, x), or (z, y, x) in a stack.

        Returns
        -------
        Result
            As the window's tool gives it. Where there is nothing to do, this one.

        Examples
        --------
        >>> from skimage import data
        >>> coins = segapp.segment(data.coins(), mode="objects", diameter=50)
        >>> coins.split((125, 45)).summary()["count"] - coins.summary()["count"]
        1
        """
        return self.after(Split(self._voxels(point)))

    def join(self, *points: Sequence[float]) -> "Result":
        """Make one of the objects or regions at some points.

        Parameters
        ----------
        *points : sequence of float
            Each (y, x), or (z, y, x) in a stack.

        Returns
        -------
        Result
            As the window's tool gives it. Where there is nothing to do, this one.

        Examples
        --------
        >>> from skimage import data
        >>> coins = segapp.segment(data.coins(), mode="objects", diameter=50)
        >>> joined = coins.join((125, 45), (126, 102))
        >>> bool(joined.labels[125, 45] == joined.labels[126, 102])
        True
        """
        return self.after(Join(self._voxels(*points))) if points else self

    def add(self, point: Sequence[float]) -> "Result":
        """Add the object that was missed at a point.

        Parameters
        ----------
        point : sequence of float
            (y, x), or (z, y, x) in a stack.

        Returns
        -------
        Result
            As the window's tool gives it. Where there is nothing to do, this one.

        Examples
        --------
        >>> from skimage import data
        >>> coins = segapp.segment(data.coins(), mode="objects", diameter=50).delete((125, 45))
        >>> bool(coins.add((125, 45)).labels[125, 45])
        True
        """
        return self.after(Add(self._voxels(point)))

    def delete(self, point: Sequence[float]) -> "Result":
        """Remove the object or region at a point.

        Parameters
        ----------
        point : sequence of float
            (y, x), or (z, y, x) in a stack.

        Returns
        -------
        Result
            As the window's tool gives it. Where there is nothing to do, this one.

        Examples
        --------
        >>> from skimage import data
        >>> coins = segapp.segment(data.coins(), mode="objects", diameter=50)
        >>> int(coins.delete((125, 45)).labels[125, 45])
        0
        """
        return self.after(Delete(self._voxels(point)))

    def to_networkx(self) -> "networkx.Graph":
        """Give the graph that was cut.

        Returns
        -------
        networkx.Graph
            Nodes are superpixel ids, with `mean` (features), `centroid` (z, y, x), `area` (pixels)
            and `label` (before any edits). Edges have `weight`.

        Examples
        --------
        >>> from skimage import data
        >>> result = segapp.segment(data.cell(), n_segments=100)
        >>> len(result.to_networkx()) == int(result.superpixels.max())
        True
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

    # What the rest of segapp builds on

    def after(self, gesture: Gesture) -> "Result":
        from segapp.analysis.correcting import edit_for

        edit = edit_for(self, gesture)
        return self.with_edits((*self.edits, edit)) if edit else self

    def with_edits(self, edits: tuple[Edit, ...]) -> "Result":
        if edits == self.edits:
            return self
        start = vars(self).get("corrected", self._start)
        return Result(self.segmentation, edits, self._in_pixels, start)

    @property
    def pipeline(self) -> Pipeline:
        return self.segmentation.pipeline

    @lazy
    def corrected(self) -> Corrected:
        return (self._start or self.segmentation.unedited).following(self.edits)

    @lazy
    def numbering(self) -> Ints:
        """The final id for each of the ids in `corrected`."""
        if self._is_plain:
            return np.arange(self.runs.labels.max() + 1, dtype=np.int32)
        return self.corrected.numbering()

    @lazy
    def source(self) -> LabelSource:
        """The final labels, to be read by box."""
        if self.segmentation.is_tiled:
            return Renumbered(self.corrected.labels, self.numbering)
        return self.stack

    @lazy
    def runs(self) -> Runs:
        """The final labels of a result that is held in one piece."""
        if self._is_plain:
            return self.segmentation.runs
        labels = self.corrected.labels
        return encode(labels[whole_box(labels.shape)]).relabelled(self.numbering)

    @lazy
    def stack(self) -> Labels:
        """The same as an array with axes (Z, Y, X)."""
        return frozen(self.pipeline.labels if self._is_plain else self.runs.paint())

    @lazy
    def sizes(self) -> Ints:
        """The pixels of each final label from 1."""
        if self._is_plain:
            return self.runs.sizes(0)[1:].astype(np.int64)
        return self.corrected.sizes[np.flatnonzero(self.numbering)]

    @property
    def row_count(self) -> int:
        """A class that a model knows has a row even where it does not occur."""
        model = self.segmentation.spec.active_model
        highest = int(np.flatnonzero(self.sizes).max(initial=-1)) + 1
        return max([highest, *getattr(model, "ids", ())])

    @property
    def analysed_pixels(self) -> int:
        segmentation = self.segmentation
        if segmentation.is_whole:
            return segmentation.frame.analysed_pixels
        mask = segmentation.volume_in(segmentation.box).mask
        return int(np.prod(shape_of(segmentation.box)) if mask is None else max(mask.sum(), 1))

    @property
    def edited(self) -> Mask:
        return np.zeros(len(self.sizes), bool) if self._is_plain else self.corrected.edited()

    @lazy
    def doubts(self) -> Floats:
        """For each object from 0 to 1; an edited one has none. NaN is unknown."""
        computed = self.segmentation.doubts
        if computed is None:
            return np.full(len(self.sizes), np.nan)
        return np.append(computed, 0).take(np.flatnonzero(self.numbering) - 1, mode="clip")

    @lazy
    def measured(self) -> Measured:
        with self.image.naming_errors():
            return measure(self)

    def _voxels(self, *points: Sequence[float]) -> tuple[Voxel, ...]:
        """Python's points are the centres of pixels, as the table's centroids are."""
        ndim = self.units.ndim
        form = "(z, y, x)" if ndim == 3 else "(y, x)"
        refusal = ImageError(f"A point in {self.image.name} is {form}, in finite numbers.")
        try:
            places = np.array(points, float).reshape(len(points), ndim)
        except (TypeError, ValueError):
            raise refusal from None
        if not np.isfinite(places).all():
            raise refusal
        centres = np.pad(places, ((0, 0), (3 - ndim, 0))).clip(-1e7, 1e7) + 0.5
        return tuple((z, y, x) for z, y, x in centres.tolist())

    def __repr__(self) -> str:
        count = self.summary()["count"]
        return f"<segapp.Result of {self.image.name}: {count} {self.settings.mode}>"


def _spatial(labels: Labels) -> Ints:
    flat_or_stack: Ints = labels[0] if len(labels) == 1 else labels
    return flat_or_stack
