"""What the film's links add to a frame on show: ids, colours and trails. Runs on worker threads."""

from dataclasses import replace

import numpy as np

from segapp.analysis.result import Result
from segapp.analysis.trajectories import Trajectories
from segapp.core.arrays import Floats, Ints
from segapp.render.display import pack
from segapp.render.numbers import NumberOverlay
from segapp.render.overlays import LineOverlay, Overlay
from segapp.render.palette import COLOURS
from segapp.workspace.outcome import Request
from segapp.workspace.shown import Shown

_TRAIL = 15  # frames
_WHITE = np.array([255, 255, 255])


def coloured_by_track(shown: Shown, ids: Ints) -> Shown:
    return replace(shown, choices=ids[shown.result.numbering] % len(COLOURS))


def track_overlays(request: Request, result: Result, paths: Trajectories) -> list[Overlay]:
    """For the objects that the plane on show passes through."""
    t, view, spacing = request.frame.t, request.tracks, request.frame.volume.spacing
    rows, ndim = paths.rows_at(t), result.units.ndim
    sizes = np.zeros(paths.ids[t].max() + 1)
    sizes[paths.ids[t][1:]] = result.sizes
    widths = (sizes[paths.track[rows]] * np.prod(spacing) / (np.pi / 2 / ndim)) ** (1 / ndim)
    is_seen = abs(paths.place[rows, 0] - request.z) * spacing[0] < widths / 2
    rows, overlays = rows[is_seen], list[Overlay]()
    if view.shows_trails:
        overlays.append(_trails(paths, rows, t, view.chosen))
    for row in np.flatnonzero(paths.track[rows] == view.chosen):
        overlays.append(
            _ring(
                paths.place[rows[row], 1:] + 0.5,
                (0.7 * widths[is_seen][row] + 2) / np.array(spacing[1:]),
            )
        )
    if view.shows_ids and len(rows):
        width = float(np.median(widths[is_seen]))
        overlays.append(NumberOverlay(paths.track[rows], paths.place[rows, 1:] + 0.5, width))
    return overlays


def _ring(centre: Floats, radii: Floats) -> LineOverlay:
    angles = np.linspace(0, 2 * np.pi, 33)
    points = centre + radii * np.column_stack([np.sin(angles), np.cos(angles)])
    return LineOverlay(np.stack([points[:-1], points[1:]], axis=1), pack(np.tile(_WHITE, (32, 1))))


def _trails(paths: Trajectories, rows: Ints, t: int, chosen: int) -> LineOverlay:
    """Back from each object to where its mother was last, with the stage's drift taken out."""

    def seen_from_now(rows: Ints) -> Floats:
        return np.asarray((paths.place[rows] - paths.drift[paths.t[rows]] + paths.drift[t])[:, 1:])

    ends, colours = [np.zeros((0, 2, 2))], [np.zeros((0, 3), int)]
    own = np.where(
        (paths.track[rows] == chosen)[:, None], _WHITE, COLOURS[paths.track[rows] % len(COLOURS)]
    )
    for _ in range(_TRAIL):
        before = paths.previous[rows]
        goes_on = (before >= 0) & (paths.t[before] >= t - _TRAIL)
        rows, before, own = rows[goes_on], before[goes_on], own[goes_on]
        ends.append(np.stack([seen_from_now(rows), seen_from_now(before)], axis=1) + 0.5)
        colours.append(own)
        is_own = ~paths.is_first[rows]  # sisters would draw their mother's way over each other
        rows, own = before[is_own], own[is_own]
    return LineOverlay(np.concatenate(ends), pack(np.concatenate(colours)))
