"""One layer of one frame: what Python callers, the window and the exporters all get."""

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from segapp.analysis.measuring import Measured, measure
from segapp.analysis.points import as_voxel
from segapp.analysis.segmentation import Segmentation
from segapp.core.arrays import Array, Floats, Ints, Labels, Mask, Table, frozen
from segapp.core.boxes import shape_of, whole_box
from segapp.core.columns import Columns
from segapp.core.edits import Add, Delete, Edit, Gesture, Join, Split, Voxel
from segapp.core.errors import SettingsError
from segapp.core.image import EVERYTHING, Image
from segapp.core.labels import LabelSource, Renumbered, flat_or_stack, read_block
from segapp.core.layer import LayerSpec
from segapp.core.lazy import lazy
from segapp.core.settings import FIELDS, Settings
from segapp.engine.editing.corrected import Corrected
from segapp.engine.measure.percentiles import size_percentiles
from segapp.engine.measure.tables import Units
from segapp.engine.pipeline import Pipeline
from segapp.engine.pixels.runs import Runs, encode

if TYPE_CHECKING:
    import networkx

    from segapp.analysis.relating import Relations


class Result:
    """The labels of one frame, from `segment` or `analyze`. A result never changes.

    Attributes
    ----------
    labels : ndarray
        An id for each pixel, with axes (Y, X), or (Z, Y, X) for a stack. You may modify it. For
        a slide it is large; `read` gives a part.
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
    >>> result = segapp.segment("sample_images/nuclei.tif", "nuclei")
    >>> result.labels.shape, result.settings.polarity
    ((512, 512), 'bright')
    """

    def __init__(
        self,
        segmentation: Segmentation,
        edits: tuple[Edit, ...] = (),
        in_pixels: bool = False,
        start: Corrected | None = None,
        is_dropped: Mask | None = None,
    ) -> None:
        """`start` has the same computed labels under nearly the same edits, which saves work.

        `is_dropped` tells for each id from 1 whether it is left out. The others keep their ids.
        """
        segmentation.compute()
        self.segmentation, self.edits = segmentation, edits
        self.image: Image = segmentation.frame.image
        self.units = Units(self.image.pixel_size, self.image.sizes["Z"], in_pixels)
        self.in_pixels, self._start, self._is_dropped = in_pixels, start, is_dropped
        self.among: Relations | None = None
        """The frame's layers, if they have anything to say of this one."""
        is_in_one_piece = segmentation.is_whole and not segmentation.frame.is_tiled
        self._is_plain = is_in_one_piece and not edits and not segmentation.saved
        self._is_plain &= is_dropped is None

    # What users call

    @lazy
    def labels(self) -> Ints:
        if self.segmentation.is_tiled:
            return self.read()
        return flat_or_stack(self.runs.paint())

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
        >>> segapp.segment("sample_images/nuclei.tif", "nuclei").read(y=slice(0, 50)).shape
        (50, 512)
        """
        block = read_block(self.source, z, y, x)
        return block[0] if self.image.sizes["Z"] == 1 and len(block) else block

    @lazy
    def superpixels(self) -> Ints:
        return flat_or_stack(self.pipeline.superpixels.runs.paint())

    @lazy
    def eigenvalues(self) -> Floats:
        return self.pipeline.spectrum.values

    @lazy
    def settings(self) -> Settings:
        segmentation = self.segmentation
        if segmentation.is_tiled or segmentation.saved or not segmentation.spec.traits.is_cut:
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
        >>> table = segapp.segment("sample_images/nuclei.tif", "nuclei").measure()
        >>> list(table)[:3]
        ['label', 'area_px', 'perimeter_px']
        """
        return {name: column.copy() for name, column in self.table.items()}

    def summary(self) -> dict[str, Any]:
        """Summarise the whole frame.

        Returns
        -------
        dict
            The count, the area covered, its fraction, and the area that was analysed. For objects,
            also percentiles of their equivalent diameters.

        Examples
        --------
        >>> segapp.segment("sample_images/cell.png", n_clusters=2).summary()["count"]
        2
        """
        covered = self.units.fractions(float(self.sizes.sum()), self.analysed_pixels)
        summary = {"count": int(np.count_nonzero(self.sizes)), **covered}
        if self.segmentation.spec.traits.has_background:
            summary |= size_percentiles(self.sizes[self.sizes > 0], self.units)
        return summary | (self.among.summary(self.name) if self.among else {})

    def split(self, point: Sequence[float]) -> "Result":
        """Cut the object or region at a point in two, or with a network cut out the one there.

        Parameters
        ----------
        point : sequence of float
            (y, x), or (z, y, x) in a stack.

        Returns
        -------
        Result
            A new result, as the window's tool gives it; or this one if nothing changes.

        Examples
        --------
        >>> nuclei = segapp.segment("sample_images/nuclei.tif", "nuclei")
        >>> nuclei.split((227, 192)).summary()["count"] - nuclei.summary()["count"]
        1
        """
        return self.after(Split(self._voxels(point)))

    def join(self, *points: Sequence[float]) -> "Result":
        """Merge the objects or regions at some points into one.

        Parameters
        ----------
        *points : sequence of float
            Each (y, x), or (z, y, x) in a stack.

        Returns
        -------
        Result
            A new result, as the window's tool gives it; or this one if nothing changes.

        Examples
        --------
        >>> nuclei = segapp.segment("sample_images/nuclei.tif", "nuclei")
        >>> joined = nuclei.join((227, 192), (207, 229))
        >>> bool(joined.labels[227, 192] == joined.labels[207, 229])
        True
        """
        return self.after(Join(self._voxels(*points))) if points else self

    def add(self, point: Sequence[float]) -> "Result":
        """Add the object that was missed at a point. Called there again, it tries another size.

        Parameters
        ----------
        point : sequence of float
            (y, x), or (z, y, x) in a stack.

        Returns
        -------
        Result
            A new result, as the window's tool gives it; or this one if nothing changes.

        Examples
        --------
        >>> nuclei = segapp.segment("sample_images/nuclei.tif", "nuclei").delete((227, 192))
        >>> bool(nuclei.add((227, 192)).labels[227, 192])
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
            A new result, as the window's tool gives it; or this one if nothing changes.

        Examples
        --------
        >>> nuclei = segapp.segment("sample_images/nuclei.tif", "nuclei")
        >>> int(nuclei.delete((227, 192)).labels[227, 192])
        0
        """
        return self.after(Delete(self._voxels(point)))

    def to_networkx(self) -> "networkx.Graph":
        """Return the graph of superpixels that was cut.

        Returns
        -------
        networkx.Graph
            Nodes are superpixel ids, with `mean` (features), `centroid` (z, y, x), `area` (pixels)
            and `label` (before any edits). Edges have `weight`.

        Examples
        --------
        >>> result = segapp.segment("sample_images/cell.png", n_segments=100)
        >>> len(result.to_networkx()) == int(result.superpixels.max())
        True
        """
        from segapp.analysis.graphs import networkx_graph  # NetworkX is slow to import

        return networkx_graph(self.pipeline)

    # What the rest of segapp builds on

    def after(self, gesture: Gesture) -> "Result":
        from segapp.analysis.correcting import edit_for

        edit = edit_for(self, gesture)
        return self.with_edits((*self.edits, edit)) if edit else self

    def with_edits(self, edits: tuple[Edit, ...]) -> "Result":
        if edits == self.edits:
            return self
        if self.among:
            return self.among.with_edits(self.name, edits).result(self.name)
        start = vars(self).get("corrected", self._start)
        return Result(self.segmentation, edits, self.in_pixels, start)

    def without(self, is_dropped: Mask) -> "Result":
        """With no pixels for some of the ids from 1."""
        dropped = is_dropped if self._is_dropped is None else is_dropped | self._is_dropped
        return Result(self.segmentation, self.edits, self.in_pixels, self.corrected, dropped)

    def related_to(self, layers: "Relations") -> "Result":
        """The same labels, with the columns that other layers and gates give them."""
        related = copy.copy(self)
        related.among = layers
        return related

    @property
    def name(self) -> str:
        return self.segmentation.spec.name

    @property
    def recipe(self) -> list[LayerSpec]:
        """The layers that made this one and its table, with the values that were used."""
        results = self.among.made if self.among else {self.name: self}
        specs = self.among.specs if self.among else {self.name: self.segmentation.spec}
        return [spec.with_method(results[n].settings, spec.model) for n, spec in specs.items()]

    @property
    def pipeline(self) -> Pipeline:
        if not self.segmentation.spec.traits.is_cut:
            raise SettingsError(f"The layer '{self.name}' is not cut from a graph of its own.")
        return self.segmentation.pipeline

    @lazy
    def corrected(self) -> Corrected:
        return (self._start or self.segmentation.unedited).following(self.edits)

    @lazy
    def _ids(self) -> Ints:
        """As `numbering`, before any are dropped."""
        if self._is_plain:
            return np.arange(self.runs.labels.max() + 1, dtype=np.int32)
        return self.corrected.numbering()

    @lazy
    def numbering(self) -> Ints:
        """The final id for each of the ids in `corrected`."""
        if self._is_dropped is None:
            return self._ids
        return np.where(np.append(False, self._is_dropped)[self._ids], np.int32(0), self._ids)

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
        return frozen(self.segmentation.computed.labels if self._is_plain else self.runs.paint())

    @lazy
    def sizes(self) -> Ints:
        """The pixels of each id from 1. Some may have none."""
        if self._is_plain:
            return self.runs.sizes(self.row_count)[1:].astype(np.int64)
        return self._by_id(self.corrected.sizes[: len(self.numbering)], 0)

    @lazy
    def row_count(self) -> int:
        """The highest id that there could be."""
        if self._is_plain:
            highest = self._ids[-1]
        else:
            highest = self._ids[self.corrected.sizes[: len(self._ids)] > 0].max(initial=0)
        return max(int(highest), self.segmentation.least_count)

    def _by_id(self, working: Array, missing: object) -> Array:
        """From a value for each id of `corrected` to one for each final id from 1."""
        values = np.full(max(self.row_count, self.numbering.max()) + 1, missing, working.dtype)
        values[self.numbering] = working
        return values[1 : self.row_count + 1]

    @property
    def analysed_pixels(self) -> int:
        segmentation = self.segmentation
        if segmentation.is_whole:
            return segmentation.frame.analysed_pixels
        mask = segmentation.volume_in(segmentation.box).mask
        return int(np.prod(shape_of(segmentation.box)) if mask is None else max(mask.sum(), 1))

    @property
    def edited(self) -> Mask:
        if self._is_plain:
            return np.zeros(self.row_count, bool)
        return self._by_id(self.corrected.edited(), False)

    @lazy
    def doubts(self) -> Floats:
        """For each object from 0 to 1; an edited one has none. NaN is unknown."""
        computed = self.segmentation.doubts
        if computed is None:
            return np.full(len(self.sizes), np.nan)
        working = np.concatenate([[0], computed, [0]])
        return self._by_id(working.take(np.arange(len(self.numbering)), mode="clip"), np.nan)

    @lazy
    def measured(self) -> Measured:
        if self.among:
            return self.among.kept[self.name].measured
        with self.image.naming_errors():
            return measure(self)

    @property
    def table_by_id(self) -> Columns:
        """A row for each id from 1, whether it occurs or not."""
        return self.among.table(self.name) if self.among else self.measured.table

    @property
    def table(self) -> Columns:
        """A row for each object or region that there is, and for each class."""
        is_there = self.sizes > 0
        if is_there.all() or not self.segmentation.spec.traits.are_instances:
            return self.table_by_id
        return self.table_by_id.mapped(lambda column: column[is_there])

    def _voxels(self, *points: Sequence[float]) -> tuple[Voxel, ...]:
        return tuple(as_voxel(point, self.image) for point in points)

    def __repr__(self) -> str:
        count = self.summary()["count"]
        return f"<segapp.Result of {self.image.name}: {count} {self.settings.mode}>"
