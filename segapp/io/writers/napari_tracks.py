"""Tracks as the rows that napari's `add_tracks` takes, each with its track's parent."""

from pathlib import Path

import numpy as np

from segapp.io.tables import open_table, write_rows
from segapp.io.writers.common import TrackExport


def write(path: Path, tracks: TrackExport) -> None:
    frames = list(tracks.frames())
    table = {name: np.concatenate([frame[name] for frame in frames]) for name in frames[0]}
    order = np.argsort(table["track_id"], kind="stable")  # and by t, as they came
    table = {name: column[order] for name, column in table.items()}
    ids, rows = np.unique(table["track_id"], return_inverse=True)
    parents = np.array([tracks.parents.get(track, 0) for track in ids.tolist()], int)
    # napari refuses a graph that names a track without points.
    table["parent"] = np.where(np.isin(parents, ids), parents, 0)[rows]
    with open_table(path, list(table)) as file:
        write_rows(file, [table], list(table))
