"""One layer through all frames of an image. Frames are put away as they are done."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from segapp.analysis.result import Result
from segapp.analysis.spool import Spool, SpooledLabels
from segapp.core.arrays import Ints, Labels, Table
from segapp.core.boxes import corner_of
from segapp.core.errors import ImageError
from segapp.core.fields import can_be_automatic
from segapp.core.image import EVERYTHING, Image
from segapp.core.labels import LabelSource, PackedLabels, Renumbered, read_block
from segapp.core.layer import LayerSpec
from segapp.core.lazy import lazy
from segapp.core.settings import FIELDS
from segapp.core.volume import channel_indices, spacing_of
from segapp.engine.measure.scores import merge_overlaps, overlaps
from segapp.engine.tracking.linking import Tracker


@dataclass(frozen=True, eq=False)
class DoneFrame:
    place: dict[str, int]
    """The columns that say which frame this is, where there is more than one."""
    labels: LabelSource
    largest: int
    table: Callable[[], Table]
    summary: dict[str, Any]
    used: dict[str, Any]
    """The values that were, or could have been, worked out automatically."""
    is_corrected: bool


@dataclass(frozen=True, eq=False)
class Series:
    """All frames of an image, from `segment_series`. Objects keep their ids through time.

    Attributes
    ----------
    labels : ndarray
        With axes (T, Z, Y, X). Of a long film it is large, and `read` gives a part.
    tracks : dict of str to ndarray, or None
        One row per object of a time series, with its first and last frame and its parent.
    image : Image
        What was segmented.

    Examples
    --------
    >>> from skimage import data
    >>> series = segapp.segment_series([data.coins()] * 3, axes="TYX", mode="objects")
    >>> series.labels.shape, set(series.tracks["last_t"].tolist())
    ((3, 1, 303, 384), {2})
    """

    image: Image
    spec: LayerSpec = field(repr=False)
    frames: list[DoneFrame] = field(repr=False)
    tracks: Table | None = field(repr=False)

    @property
    def shape(self) -> tuple[int, int, int, int]:
        """Of `labels`."""
        sizes, planes = self.image.sizes, self.image.planes_per_time
        return sizes["T"] // planes, sizes["Z"] * planes, sizes["Y"], sizes["X"]

    @lazy
    def labels(self) -> Labels:
        labels = np.empty(self.shape, np.int32)
        for t in range(len(labels)):
            labels[t] = self.read(t)
        return labels

    def read(
        self, t: int, z: slice = EVERYTHING, y: slice = EVERYTHING, x: slice = EVERYTHING
    ) -> Ints:
        """Read a block of one time point's labels without the rest.

        Parameters
        ----------
        t : int
            The time point, counted from 0.
        z, y, x : slice
            The planes, rows and columns.

        Returns
        -------
        ndarray
            With axes (Z, Y, X).

        Examples
        --------
        >>> from skimage import data
        >>> series = segapp.segment_series([data.coins()] * 3, axes="TYX", mode="objects")
        >>> series.read(2, y=slice(0, 50)).shape
        (1, 50, 384)
        """
        if not 0 <= t < self.shape[0]:
            raise ImageError(f"T runs from 0 to {self.shape[0] - 1}; there is no {t}.")
        planes = self.image.planes_per_time
        if planes == 1:
            return read_block(self.frames[t].labels, z, y, x)
        frames = self.frames[t * planes : (t + 1) * planes][z]
        return np.concatenate([read_block(frame.labels, EVERYTHING, y, x) for frame in frames])

    def measure(self) -> Table:
        """Measure each object, region or class in each frame.

        Returns
        -------
        dict of str to ndarray
            The columns of `Result.measure`, after `t` and `z` where there are several frames.

        Examples
        --------
        >>> from skimage import data
        >>> series = segapp.segment_series([data.coins()] * 3, axes="TYX", mode="objects")
        >>> list(series.measure())[:3]
        ['t', 'label', 'area_px']
        """
        tables = list(self.tables())
        return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}

    def summary(self) -> Table:
        """Sum up each frame.

        Returns
        -------
        dict of str to ndarray
            The values of `Result.summary` as columns, with a row for each frame.

        Examples
        --------
        >>> from skimage import data
        >>> segapp.segment_series([data.cell()] * 2, axes="TYX", n_clusters=2).summary()["count"]
        array([2, 2])
        """
        rows = [frame.place | frame.summary for frame in self.frames]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    def tables(self) -> Iterator[Table]:
        """One frame's at a time."""
        for frame in self.frames:
            table = frame.table()
            count = len(table["label"])
            yield {name: np.full(count, value) for name, value in frame.place.items()} | table


class SeriesBuilder:
    """Takes the results of an image's frames in order, and holds only the last."""

    def __init__(self, image: Image, spec: LayerSpec, spool: Spool) -> None:
        self._image, self._spec, self._spool = image, spec, spool
        self._frames: list[DoneFrame] = []
        self._last: LabelSource | None = None
        self._highest = 0
        self._tracker: Tracker | None = None
        if image.sizes["T"] > 1 and image.planes_per_time == 1 and spec.traits.has_background:
            depth = image.sizes["Z"]
            self._tracker = Tracker(spacing_of(image.pixel_size, depth), 3 if depth > 1 else 2)

    def add(self, result: Result) -> None:
        image, segmentation = self._image, result.segmentation
        t, z = divmod(len(self._frames), image.planes_per_time)
        place = {"t": t} if image.sizes["T"] > image.planes_per_time else {}
        place |= {"z": z} if image.planes_per_time > 1 else {}

        labels, table = result.source, lambda: result.measured.table
        largest = int(np.flatnonzero(result.sizes).max(initial=-1)) + 1
        if image.sizes["T"] > 1:
            ids = self._ids(result, is_first_plane=z == 0)
            stored = {
                corner_of(box): self._spool.put_labels(PackedLabels.of(labels[box]))
                for box in segmentation.blocks
            }
            frame = segmentation.frame
            labels = Renumbered(SpooledLabels(frame.shape, frame.side, stored), ids)
            table = self._spool.put_table(result.measured.table | {"label": ids[1:].astype(int)})
            largest = int(ids[: largest + 1].max())
        used = _automatic_values(result)
        self._frames.append(
            DoneFrame(place, labels, largest, table, result.summary(), used, bool(result.edits))
        )

    def series(self) -> Series:
        tracks = self._tracker.tracks() if self._tracker else None
        return Series(self._image, self._spec, self._frames, tracks)

    def _ids(self, result: Result, is_first_plane: bool) -> Ints:
        """What each of a frame's labels from 0 is called in the whole image."""
        ids = np.arange(result.row_count + 1, dtype=np.int32)
        if self._tracker and (shapes := result.measured.shapes):
            last, self._last = self._last, result.source
            shared = None
            if last is not None:
                blocks = result.segmentation.blocks
                shared = merge_overlaps([overlaps(last[b], result.source[b]) for b in blocks])
            return self._tracker.link(shapes.sizes, shapes.centroids, shared)
        if self._spec.traits.are_instances and not is_first_plane:  # ids run on through a stack
            ids[1:] += self._highest
        self._highest = max(int(ids.max()), 0 if is_first_plane else self._highest)
        return ids


def _automatic_values(result: Result) -> dict[str, Any]:
    used, names = result.segmentation.used, result.image.channel_names
    values = {name: value for name, value in used.items() if can_be_automatic(FIELDS[name])}
    chosen = channel_indices(names, used.get("channels", result.settings.channels))
    return {"channels": " + ".join(names[channel] for channel in chosen), **values}
