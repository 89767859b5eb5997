"""One layer through all frames of an image. Frames are put away as they are done."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from segapp.core.arrays import Array, Ints, Labels, Table
from segapp.core.boxes import selection
from segapp.core.image import EVERYTHING, Image, check_index
from segapp.core.labels import LabelSource, read_block
from segapp.core.layer import LayerSpec
from segapp.core.lazy import lazy
from segapp.core.links import LinkEdit, LinkKind

if TYPE_CHECKING:
    from segapp.analysis.film import Film


@dataclass(frozen=True, eq=False)
class DoneFrame:
    place: dict[str, int]
    """The columns that say which frame this is, where there is more than one."""
    labels: LabelSource
    largest: int
    table: Callable[[], Mapping[str, Array]]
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
    links : tuple
        The corrections made by `link`, `unlink` and `divide`. `segment_series(links=...)` applies
        them again, with any settings.
    image : Image
        What was segmented.

    Examples
    --------
    >>> series = segapp.segment_series("sample_images/drawn_film.tif", mode="objects")
    >>> series.labels.shape, int(series.tracks["last_t"].max())
    ((18, 1, 176, 256), 17)
    """

    image: Image
    spec: LayerSpec = field(repr=False)
    frames: list[DoneFrame] = field(repr=False)
    tracks: Table | None = field(repr=False)
    recipe: Sequence[LayerSpec] = field(repr=False)
    """This layer and all that bear on it."""
    film: "Film | None" = field(default=None, repr=False)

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
        >>> series = segapp.segment_series("sample_images/drawn_film.tif", mode="objects")
        >>> series.read(2, y=slice(0, 50)).shape
        (1, 50, 256)
        """
        check_index("T", t, self.shape[0], self.image.name)
        planes = self.image.planes_per_time
        if planes == 1:
            return read_block(self.frames[t].labels, z, y, x)
        (some,), (step,) = selection((planes,), (z,))
        frames = self.frames[t * planes : (t + 1) * planes][some][step]
        if not frames:
            return read_block(self.frames[0].labels, slice(0), y, x)
        return np.concatenate([read_block(frame.labels, EVERYTHING, y, x) for frame in frames])

    def measure(self) -> Table:
        """Measure each object, region or class in each frame.

        Returns
        -------
        dict of str to ndarray
            The columns of `Result.measure`, after `t` and `z` where there are several frames.

        Examples
        --------
        >>> series = segapp.segment_series("sample_images/drawn_film.tif", mode="objects")
        >>> list(series.measure())[:3]
        ['t', 'label', 'area_um2']
        """
        tables = list(self.tables())
        return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}

    def summary(self) -> Table:
        """Summarise each frame.

        Returns
        -------
        dict of str to ndarray
            The values of `Result.summary` as columns, with a row for each frame.

        Examples
        --------
        >>> series = segapp.segment_series("sample_images/drawn_film.tif", mode="objects")
        >>> series.summary()["count"][:3].tolist()
        [16, 16, 16]
        """
        rows = [frame.place | frame.summary for frame in self.frames]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    @property
    def links(self) -> tuple[LinkEdit, ...]:
        layers = self.film.layers if self.film else ()
        return next((layer.links for layer in layers if layer.spec.name == self.spec.name), ())

    def link(self, earlier: Sequence[float], later: Sequence[float]) -> "Series":
        """Link two objects in different frames into one track.

        Parameters
        ----------
        earlier, later : sequence of float
            A point in each: (t, y, x), or (t, z, y, x) in a film of stacks.

        Returns
        -------
        Series
            Linked again, without being segmented again.

        Examples
        --------
        >>> series = segapp.segment_series("sample_images/drawn_film.tif", mode="objects")
        >>> labels = series.link((0, 96, 154), (1, 68, 135)).labels
        >>> bool(labels[0, 0, 96, 154] == labels[1, 0, 68, 135])
        True
        """
        return self._after("link", earlier, later)

    def unlink(self, point: Sequence[float]) -> "Series":
        """Begin a new track at an object. For a daughter, that undoes the division.

        Parameters
        ----------
        point : sequence of float
            (t, y, x), or (t, z, y, x) in a film of stacks.

        Returns
        -------
        Series
            Linked again, without being segmented again.

        Examples
        --------
        >>> series = segapp.segment_series("sample_images/drawn_film.tif", mode="objects")
        >>> len(series.unlink((1, 94, 154)).tracks["label"]) - len(series.tracks["label"])
        1
        """
        return self._after("unlink", point)

    def divide(
        self, mother: Sequence[float], first: Sequence[float], second: Sequence[float]
    ) -> "Series":
        """Record that an object divides into two daughters.

        Parameters
        ----------
        mother, first, second : sequence of float
            A point in the mother's last frame, and in each daughter's first:
            (t, y, x), or (t, z, y, x) in a film of stacks.

        Returns
        -------
        Series
            Linked again, without being segmented again.

        Examples
        --------
        >>> series = segapp.segment_series("sample_images/drawn_film.tif", mode="objects")
        >>> divided = series.divide((0, 96, 154), (1, 94, 154), (1, 68, 135))
        >>> int(divided.tracks["divides"].sum() - series.tracks["divides"].sum())
        1
        """
        return self._after("divide", mother, first, second)

    def _after(self, kind: LinkKind, *points: Sequence[float]) -> "Series":
        from segapp.analysis.relinking import relinked

        return relinked(self, kind, points)

    def tables(self) -> Iterator[Table]:
        """One frame's at a time."""
        for frame in self.frames:
            table = dict(frame.table())
            count = len(table["label"])
            yield {name: np.full(count, value) for name, value in frame.place.items()} | table
