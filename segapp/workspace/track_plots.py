"""The numbers behind the lineage tree and the plot of a track. Runs on worker threads."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from segapp.core.arrays import Floats, Ints, Table
from segapp.core.relations import id_owners
from segapp.workspace.outcome import Outcome
from segapp.workspace.plots import numeric_columns

if TYPE_CHECKING:
    from segapp.analysis.film import Film
    from segapp.analysis.trajectories import Trajectories

_MOST_IN_TREE = 12  # families, while none is chosen


@dataclass(frozen=True, eq=False)
class Branch:
    track: int
    row: float
    first_t: int
    last_t: int
    root: tuple[int, float] | None
    """The mother's last frame and her row."""


@dataclass(frozen=True, eq=False)
class TrackData:
    caption: str
    frame_count: int = 1
    branches: tuple[Branch, ...] = ()
    columns: tuple[str, ...] = ()
    column: str = ""
    curves: tuple[tuple[int, Ints, Floats], ...] = ()
    """Each track of the chosen family, with its frames and its values."""


def track_data(outcome: Outcome, column: str) -> TrackData:
    request = outcome.request
    film, name, chosen = request.tracks.film, request.layer_name, request.tracks.chosen
    paths = film.paths.get(id_owners(request.project.layers)[name]) if film else None
    if film is None or paths is None or name not in film.passes[0].kept:
        if request.frame.image.sizes["T"] == 1 or not request.settings.traits.has_background:
            return TrackData("Tracks are for the objects of a film.")
        is_linked = not request.frame.is_part and request.frame.image.planes_per_time == 1
        return TrackData(
            "Linking the frames…" if is_linked else "These frames are not linked here."
        )
    tracks = paths.tracks
    parents = dict(zip(tracks["label"].tolist(), tracks["parent"].tolist(), strict=True))
    columns = (*numeric_columns(film.passes[0].kept[name].done.table()), *_moving(paths))
    column = column if column in columns else columns[0]
    caption = f"{len(parents):,} tracks, {tracks['divides'].sum():,} divisions. "
    if chosen not in parents:
        founders = tracks["label"][tracks["parent"] == 0]
        founders = founders[np.argsort(~tracks["divides"][tracks["parent"] == 0], kind="stable")]
        branches = _tree(tracks, parents, founders[:_MOST_IN_TREE].tolist())
        caption += "Click an object, or one of these."
        return TrackData(caption, len(film.passes), branches, columns, column)
    founder = chosen
    while parents[founder]:
        founder = parents[founder]
    branches = _tree(tracks, parents, [founder])
    curves = _curves(film, name, paths, [branch.track for branch in branches], column)
    caption += f"The lineage of track {chosen}."
    return TrackData(caption, len(film.passes), branches, columns, column, curves)


def _moving(paths: "Trajectories") -> list[str]:
    return [name for name in paths.columns_at(0) if name != "time_s"]


def _tree(tracks: Table, parents: dict[int, int], founders: list[int]) -> tuple[Branch, ...]:
    """Each mother lies midway between her daughters."""
    daughters: dict[int, list[int]] = {}
    for track, parent in parents.items():
        daughters.setdefault(parent, []).append(track)
    order, waiting = [], founders[::-1]
    while waiting:
        order.append(waiting.pop())
        waiting += daughters.get(order[-1], [])[::-1]
    leaves = [track for track in order if track not in daughters]
    rows = {track: float(row) for row, track in enumerate(leaves)}
    for track in (track for track in reversed(order) if track in daughters):
        rows[track] = float(np.mean([rows[daughter] for daughter in daughters[track]]))
    index = dict(zip(order, tracks["label"].searchsorted(order).tolist(), strict=True))
    firsts, lasts = (
        {k: int(tracks[end][i]) for k, i in index.items()} for end in ("first_t", "last_t")
    )
    return tuple(
        Branch(k, rows[k], firsts[k], lasts[k], (lasts[p], rows[p]) if (p := parents[k]) else None)
        for k in order
    )


def _curves(
    film: "Film", name: str, paths: "Trajectories", family: list[int], column: str
) -> tuple[tuple[int, Ints, Floats], ...]:
    values = np.full(len(paths.t), np.nan)
    for t in np.unique(paths.t[np.isin(paths.track, family)]).tolist():
        rows = paths.rows_at(t)
        if column in (moving := paths.columns_at(t)):
            values[rows] = moving[column]
        else:  # a layer that shares the ids may lack some
            table, by_track = (
                film.passes[t].kept[name].done.table(),
                np.full(paths.ids[t].max() + 1, np.nan),
            )
            by_track[paths.ids[t][table["label"]]] = table[column]
            values[rows] = by_track[paths.track[rows]]
    return tuple((k, paths.t[paths.rows_of(k)], values[paths.rows_of(k)]) for k in family)
