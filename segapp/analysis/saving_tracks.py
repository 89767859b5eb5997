"""A film's tracks on their way to other programs."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from segapp.analysis.layers import Analysis
from segapp.analysis.saving import series_mask
from segapp.analysis.series import Series
from segapp.core.arrays import Array, Table
from segapp.core.errors import ImageError
from segapp.io.tracks import write_tracks
from segapp.io.writers.common import TrackExport

_DECIMALS = 4  # of a pixel; more would only show the way through micrometres


def save_tracks(
    path: str | os.PathLike[str],
    series: Series,
    *,
    format: Literal["ctc", "napari"] | None = None,
) -> None:
    """Write a film's tracks for napari, or in the Cell Tracking Challenge's layout.

    Parameters
    ----------
    path : path
        A .csv for napari, with track_id, t, (z,) y and x in pixels, and the parent's track_id. Or
        a folder for the challenge, which gets a mask for each frame and res_track.txt. A folder is
        replaced only if it is empty or an earlier export.
    series : Series
        Of objects in a film.
    format : {"ctc", "napari"}, optional
        By default "napari" for a .csv, and "ctc" for a name without a suffix.

    Returns
    -------
    None

    Examples
    --------
    >>> from pathlib import Path
    >>> series = segapp.segment_series("sample_images/drawn_film.tif", mode="objects")
    >>> segapp.save_tracks("film_tracks.csv", series)
    >>> segapp.save_tracks("01_RES", series)
    >>> sorted(file.name for file in Path("01_RES").iterdir())[-3:]
    ['mask016.tif', 'mask017.tif', 'res_track.txt']
    """
    if isinstance(series, Analysis):
        raise ImageError(f"Tracks are of one layer. Name it: analysis[{next(iter(series))!r}].")
    if not isinstance(series, Series):
        raise ImageError("Tracks take all frames of a film, as `segment_series` gives them.")
    write_tracks(Path(path), track_export(series), format, series.image.paths)


def track_export(series: Series) -> TrackExport:
    if not series.tracks:
        raise ImageError(
            f"The layer '{series.spec.name}' of {series.image.name} has no tracks. Only objects in "
            "a film are tracked, and not plane by plane. A layer that grows from another carries "
            "that one's ids, so export the tracks of that."
        )
    axes = "zyx" if series.shape[1] > 1 else "yx"

    def in_pixels(table: Table, axis: str) -> Array:
        if (name := f"centroid_{axis}_px") in table:
            return table[name]
        return table[f"centroid_{axis}_um"] / (series.image.pixel_size_um[axis.upper()] or 1)

    def frames() -> Iterator[Table]:
        for table in series.tables():
            places = {axis: in_pixels(table, axis).round(_DECIMALS) for axis in axes}
            yield {"track_id": table["label"], "t": table["t"], **places}

    pairs = zip(series.tracks["label"].tolist(), series.tracks["parent"].tolist(), strict=True)
    return TrackExport(series_mask(series), frames, dict(pairs))
