"""Polygons that follow pixel edges exactly, in time that grows with their length."""

from collections.abc import Iterator

import numpy as np

from segapp.core.arrays import Ints
from segapp.engine.jit import kernel
from segapp.engine.runs import encode

Polygon = list[Ints]
"""An outer ring and then any holes, each as (x, y) corners without the first repeated."""


def outlines(plane: Ints) -> Iterator[tuple[int, list[Polygon]]]:
    """Yield each label of a (Y, X) plane, ascending, with one polygon per connected part.

    No ring crosses or touches itself, so the polygons are valid by the OGC's rules.
    """
    ids = None
    if plane.max() > np.iinfo(np.int32).max:
        ids = np.union1d(np.zeros(1, plane.dtype), plane)
        plane = np.searchsorted(ids, plane)
    runs = encode(plane.astype(np.int32)[None])
    pieces, count = runs.pieces()
    owners = np.zeros(count + 1, np.int32)
    owners[pieces.labels] = runs.labels
    corners, rings = _trace(np.pad(pieces.paint()[0], 1), 4 * int((runs.labels > 0).sum()))
    polygons: list[Polygon] = [[] for _ in range(count)]
    for piece, start, stop in rings.tolist():
        polygons[piece - 1].append(corners[start:stop])
    shapes: dict[int, list[Polygon]] = {}
    for label, polygon in zip(owners[1:].tolist(), polygons, strict=True):
        shapes.setdefault(label if ids is None else int(ids[label]), []).append(polygon)
    yield from sorted(shapes.items())


# East, south, west and north: the step, and where the pixel ahead on the right lies from a corner.
_STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))
_AHEAD = ((0, 0), (0, -1), (-1, -1), (-1, 0))


@kernel
def _trace(pieces: Ints, most_corners: int) -> tuple[Ints, Ints]:
    """Walk round each piece, keeping it on the right. Rings are rows of (piece, start, stop)."""
    corners = np.empty((most_corners, 2), np.int32)
    rings = np.empty((most_corners // 4, 3), np.int64)
    walked = np.zeros(pieces.shape, np.bool_)  # the top edge of each pixel
    size = count = 0
    for top in range(1, pieces.shape[0] - 1):
        for left in range(1, pieces.shape[1] - 1):
            piece = pieces[top, left]
            if piece == 0 or pieces[top - 1, left] == piece or walked[top, left]:
                continue
            rings[count, 0], rings[count, 1] = piece, size
            y, x, heading = top, left, 0
            while heading or not walked[y, x]:
                walked[y, x] |= heading == 0
                y, x = y + _STEPS[heading][0], x + _STEPS[heading][1]
                to_left = (heading + 3) % 4
                # Turning left first where a piece meets itself at a corner keeps rings simple.
                if pieces[y + _AHEAD[to_left][0], x + _AHEAD[to_left][1]] == piece:
                    heading = to_left
                elif pieces[y + _AHEAD[heading][0], x + _AHEAD[heading][1]] != piece:
                    heading = (heading + 1) % 4
                else:
                    continue
                corners[size, 0], corners[size, 1] = x - 1, y - 1
                size += 1
            rings[count, 2] = size
            count += 1
    return corners[:size], rings[:count]
