"""Where each track of a layer is in each frame, and how fast it moves."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from segapp.analysis.kept import Kept
from segapp.core.arrays import Array, Floats, Ints, Table
from segapp.engine.measure.tables import Units

if TYPE_CHECKING:
    from segapp.engine.tracking.lineage import Lineage


class Trajectories:
    """Each array has a row for each sighting, by track and then by time."""

    def __init__(
        self, lineage: "Lineage", frames: Sequence[Kept], units: Units, interval_s: float | None
    ) -> None:
        self.ids, self.drift, self.interval_s = lineage.ids, lineage.drift, interval_s
        """For each frame, the track of each of its own labels from 0; and the stage's place."""
        labels = [np.flatnonzero(frame.is_there) + 1 for frame in frames]
        tracks = _picked(lineage.ids, labels)
        order = np.argsort(tracks, kind="stable")
        centroids = [frame.detections.centroids for frame in frames if frame.detections]
        self.track: Ints = tracks[order]
        self.t: Ints = np.repeat(np.arange(len(frames)), [len(own) for own in labels])[order]
        self.place: Floats = _picked(centroids, [own - 1 for own in labels])[order]
        """(z, y, x) in pixels."""
        self.doubt: Floats = _picked(lineage.doubts, labels)[order]
        self._rows = np.split(order.argsort(), np.cumsum([len(own) for own in labels])[:-1])

        self.is_first = np.diff(self.track, prepend=0) != 0
        steps = np.diff((self.place - self.drift[self.t]) * units.strides, axis=0, prepend=np.nan)
        elapsed = np.diff(self.t, prepend=0) * (interval_s or 1)
        self.speed: Floats = np.linalg.norm(steps, axis=1) / np.where(
            self.is_first, np.nan, elapsed
        )
        self._speed_name = f"speed_{units.length}_per_{'s' if interval_s else 'frame'}"
        self.tracks = self._tabulate(np.append(0, lineage.tracks["parent"]))
        self.previous: Ints = np.arange(len(self.t)) - 1
        """The sighting before: the track's own, or its mother's last; -1 if there is none."""
        mothers = self.tracks["parent"]
        lasts = self.track.searchsorted(mothers, "right") - 1
        self.previous[self.is_first] = np.where(mothers > 0, lasts, -1)

    def rows_at(self, t: int) -> Ints:
        """Those of a frame, in the order of its table."""
        return self._rows[t]

    def rows_of(self, track: int) -> slice:
        start, stop = self.track.searchsorted([track, track + 1]).tolist()
        return slice(start, stop)

    def columns_at(self, t: int) -> Table:
        """What a frame's table gains from the film."""
        rows = self.rows_at(t)
        times = {"time_s": np.full(len(rows), t * self.interval_s)} if self.interval_s else {}
        return times | {self._speed_name: self.speed[rows], "link_doubt": self.doubt[rows]}

    def _tabulate(self, parents: Ints) -> Table:
        firsts = np.flatnonzero(self.is_first)
        labels, lasts = self.track[firsts].astype(int), np.append(firsts, len(self.t))[1:] - 1
        parents = np.where(np.isin(parents[labels], labels), parents[labels], 0)
        table: Table = {
            "label": labels,
            "first_t": self.t[firsts],
            "last_t": self.t[lasts],
            "parent": parents,
            "divides": np.isin(labels, parents),
            "frames": lasts - firsts + 1,
        }
        duration = table["last_t"] - table["first_t"]
        if self.interval_s:
            table["duration_s"] = duration * self.interval_s
        number = np.cumsum(self.is_first) - 1
        ways = np.bincount(
            number, np.nan_to_num(self.speed * np.diff(self.t, prepend=0)), len(labels)
        )
        table[f"mean_{self._speed_name}"] = ways / np.where(duration > 0, duration, np.nan)
        table["link_doubt"] = np.zeros(len(labels))
        np.maximum.at(table["link_doubt"], number, self.doubt)
        return table


def _picked(columns: Sequence[Array], rows: Sequence[Ints]) -> Array:
    return np.concatenate([column[own] for column, own in zip(columns, rows, strict=True)])
