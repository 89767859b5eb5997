"""Polygons that follow pixel edges exactly, in time and memory that grow with their length."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from segapp.core.arrays import Ints
from segapp.engine.jit import helper, kernel
from segapp.engine.pixels.runs import ROW, START, STOP, Runs, encode, fill_around

Polygon = list[Ints]
"""An outer ring and then any holes, each as (x, y) corners without the first repeated."""

Outlines = Iterator[tuple[int, list[Polygon]]]


def outlines(plane: Ints) -> Outlines:
    """Yield each label of a (Y, X) plane, ascending, with one polygon per connected part.

    No ring crosses or touches itself, so the polygons are valid by the OGC's rules.
    """
    if plane.max() <= np.iinfo(np.int32).max:
        yield from _outlines_of(encode(plane.astype(np.int32, copy=False)[None]))
        return
    ids = np.union1d(np.zeros(1, plane.dtype), plane)
    for label, polygons in outlines(ids.searchsorted(plane)):
        yield int(ids[label]), polygons


def outlines_by_bands(read: Callable[[slice], Ints], bands: Sequence[slice]) -> Outlines:
    """The same for a plane that is read in bands of rows. A label comes when its last band has."""
    if len(bands) == 1:
        yield from outlines(read(bands[0]))
        return
    last_band: dict[int, int] = {}
    for number, rows in enumerate(bands):
        last_band |= dict.fromkeys(np.unique(encode(read(rows)[None]).labels).tolist(), number)
    waiting: defaultdict[int, list[tuple[Ints, Ints]]] = defaultdict(list)
    for number, rows in enumerate(bands):
        runs = encode(read(rows)[None])
        ids, compact = runs.compacted()
        due = np.array([-1, *(last_band[label] for label in ids[1:].tolist())])[compact.labels]
        for band in np.unique(due[due >= 0]).tolist():
            spans = runs.spans[due == band] + np.array([rows.start, 0, 0], np.int32)
            waiting[band].append((spans, runs.labels[due == band]))
        if finished := waiting.pop(number, None):
            spans, labels = map(np.concatenate, zip(*finished, strict=True))
            top = int(spans[0, ROW])
            spans[:, ROW] -= top
            yield from _outlines_of(
                fill_around((1, rows.stop - top, runs.shape[2]), spans, labels), top
            )


def _outlines_of(runs: Runs, top: int = 0) -> Outlines:
    pieces, count = runs.pieces()
    owners = np.zeros(count + 1, np.int32)
    owners[pieces.labels] = runs.labels
    firsts = runs.spans[:, ROW].searchsorted(np.arange(runs.shape[1] + 1))
    corners, rings = _trace(firsts, runs.spans, pieces.labels, 4 * int((runs.labels > 0).sum()))
    corners[:, 1] += top
    polygons: list[Polygon] = [[] for _ in range(count)]
    for piece, start, stop in rings.tolist():
        polygons[piece - 1].append(corners[start:stop])
    shapes: dict[int, list[Polygon]] = {}
    for label, polygon in zip(owners[1:].tolist(), polygons, strict=True):
        shapes.setdefault(label, []).append(polygon)
    yield from sorted(shapes.items())


# East, south, west and north: the step, and where the pixel ahead on the right lies from a corner.
_STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))
_AHEAD = ((0, 0), (0, -1), (-1, -1), (-1, 0))
_NORTH = 3


@kernel
def _trace(firsts: Ints, spans: Ints, pieces: Ints, most_corners: int) -> tuple[Ints, Ints]:
    """Walk round each piece, keeping it on the right. Rings are rows of (piece, start, stop)."""
    corners = np.empty((most_corners, 2), np.int32)
    rings = np.empty((most_corners // 4, 3), np.int64)
    walked = np.zeros(len(pieces), np.bool_)  # the left side of each run
    latest = firsts.copy()
    size = count = 0
    for origin in range(len(pieces)):
        piece = pieces[origin]
        if piece == 0 or walked[origin]:
            continue
        rings[count, 0], rings[count, 1] = piece, size
        y, x, heading = spans[origin, ROW] + 1, spans[origin, START] + 0, _NORTH
        while True:
            if heading == _NORTH:
                run = _run_at(firsts, spans, latest, y - 1, x)
                if walked[run]:
                    break
                walked[run] = True
            y, x = y + _STEPS[heading][0], x + _STEPS[heading][1]
            to_left = (heading + 3) % 4
            left = _run_at(firsts, spans, latest, y + _AHEAD[to_left][0], x + _AHEAD[to_left][1])
            right = _run_at(firsts, spans, latest, y + _AHEAD[heading][0], x + _AHEAD[heading][1])
            # Turning left first where a piece meets itself at a corner keeps rings simple.
            if left >= 0 and pieces[left] == piece:
                heading = to_left
            elif right < 0 or pieces[right] != piece:
                heading = (heading + 1) % 4
            else:
                continue
            corners[size, 0], corners[size, 1] = x, y
            size += 1
        rings[count, 2] = size
        count += 1
    return corners[:size], rings[:count]


@helper
def _run_at(firsts: Ints, spans: Ints, latest: Ints, y: int, x: int) -> int:
    """The run that holds a pixel, or -1. The search begins where the last one in its row ended."""
    if y < 0 or y >= len(firsts) - 1 or x < 0 or x >= spans[-1, STOP]:
        return -1
    run = latest[y]
    while x < spans[run, START]:
        run -= 1
    while x >= spans[run, STOP]:
        run += 1
    latest[y] = run
    return int(run)
