"""Feret diameters and solidity, from each label's convex hull as scikit-image draws it.

That hull passes through the middle of the pixels' sides. In half pixels all of its corners are
whole numbers, so that whether a pixel lies inside is decided exactly.
"""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Spacing
from segapp.core.boxes import Shape
from segapp.engine.jit import helper, kernel
from segapp.engine.measure.members import Members
from segapp.engine.measure.polyhedra import find_faces
from segapp.engine.pixels.runs import ROW, START, STOP

LABEL, Z, Y, X = range(4)


@dataclass(frozen=True, eq=False)
class Hulls:
    """Each array has an entry for each label."""

    sizes: Floats
    """The pixels within the hull."""
    longest: Floats
    narrowest: Floats


def find_corners(members: Members, ids: Ints, corner: Shape) -> Ints:
    """The few pixels that decide each label's hull, as rows of (id, z, y, x) in the image."""
    ends = np.empty((len(members.spans), 2, 4), np.int32)
    z, y = np.divmod(members.spans[:, ROW], members.shape[1])
    ends[..., LABEL] = ids.repeat(np.diff(members.first_runs))[:, None]
    ends[..., Z], ends[..., Y] = (z + corner[0])[:, None], (y + corner[1])[:, None]
    ends[:, 0, X] = members.spans[:, START] + corner[2]
    ends[:, 1, X] = members.spans[:, STOP] + (corner[2] - 1)
    points = ends.reshape(-1, 4)
    return points[_are_corners(points)]


def measure_hulls(parts: list[Ints], count: int, strides: Spacing, ndim: int) -> Hulls:
    """For labels 1..count, from the corners of each block."""
    corners = np.concatenate(parts)
    if len(parts) > 1:
        corners = corners[np.lexsort(corners.T[::-1])]
        corners = corners[_are_corners(corners)]
    firsts = corners[:, LABEL].searchsorted(np.arange(1, count + 2))
    steps, table = np.array(strides, float), np.full((count, 3), np.nan)
    if ndim == 2:
        _measure_polygons(corners, firsts, steps, table)
    else:
        for row in np.flatnonzero(np.diff(firsts)).tolist():
            points = corners[firsts[row] : firsts[row + 1]]
            table[row] = _measure(points, find_faces(points[:, Z:]), steps)
    return Hulls(*table.T.copy())


@kernel
def _are_corners(points: Ints) -> Ints:
    """The indices of the corners of each label in each plane. The points are in order."""
    is_corner, chain = np.zeros(len(points), np.bool_), np.empty(len(points), np.int32)
    start = len(points[:0])  # for a plain 0, Numba would compile `_chain` twice
    for stop in range(1, len(points) + 1):
        if (
            stop == len(points)
            or points[stop, LABEL] != points[start, LABEL]
            or points[stop, Z] != points[start, Z]
        ):
            for side in (-1, 1):
                for i in range(_chain(points, start, stop, side, chain)):
                    is_corner[chain[i]] = True
            start = stop
    found = 0
    for i in range(len(points)):
        chain[found] = i
        found += is_corner[i]
    return chain[:found]


@helper
def _chain(points: Ints, start: int, stop: int, side: int, chain: Ints) -> int:
    """Andrew's monotone chain, down the left (-1) or the right (1). Return its length."""
    length = 0
    for i in range(start, stop):
        if start < i < stop - 1 and points[i, Y] == points[i + side, Y]:
            continue  # another lies further out in its row
        while length > 1:
            a, b = chain[length - 2], chain[length - 1]
            turn = (points[b, X] - points[a, X]) * (points[i, Y] - points[a, Y])
            turn -= (points[i, X] - points[a, X]) * (points[b, Y] - points[a, Y])
            if side * turn > 0:
                break
            length -= 1
        chain[length] = i
        length += 1
    return length


@kernel
def _measure_polygons(corners: Ints, firsts: Ints, steps: Floats, table: Floats) -> None:
    for row in range(len(table)):
        start, stop = firsts[row], firsts[row + 1]
        points = corners[start:stop]
        if not len(points):
            continue
        # The hull of the pixels' sides has the edges of their centres', and a pixel's diagonals.
        normals, chain = np.zeros((len(points) + 6, 3)), np.empty(len(points), np.int32)
        count = 0
        for side in (-1, 1):
            for dy in range(-1, 2):
                normals[count, 1], normals[count, 2] = dy, side
                count += 1
            for i in range(1, _chain(corners, start, stop, side, chain)):
                a, b = chain[i - 1] - start, chain[i] - start
                if points[a, Y] != points[b, Y] or points[a, X] != points[b, X]:
                    normals[count, 1] = side * (points[a, X] - points[b, X])
                    normals[count, 2] = side * (points[b, Y] - points[a, Y])
                    count += 1
        table[row, 0], table[row, 1], table[row, 2] = _measure(points, normals[:count], steps)


@kernel
def _measure(points: Ints, normals: Floats, steps: Floats) -> tuple[float, float, float]:
    """The size, length and width of a hull, from its corners and its faces' outward normals."""
    limits, narrowest, thickness = np.empty(len(normals)), np.inf, 0.0
    for face in range(len(normals)):
        nz, ny, nx = normals[face, 0], normals[face, 1], normals[face, 2]
        thickness = steps[0] if nz else thickness  # a flat pixel has none
        low, high = np.inf, -np.inf
        for i in range(len(points)):
            along = nz * points[i, Z] + ny * points[i, Y] + nx * points[i, X]
            low, high = min(low, along), max(high, along)
        pixel = max(abs(nz), abs(ny), abs(nx))
        limits[face] = high + pixel / 2
        scale = np.sqrt((nz / steps[0]) ** 2 + (ny / steps[1]) ** 2 + (nx / steps[2]) ** 2)
        narrowest = min(narrowest, (high - low + pixel) / scale)

    top = bottom = points[0, Y]
    for i in range(len(points)):
        top, bottom = min(top, points[i, Y]), max(bottom, points[i, Y])
    front, back = points[0, Z], points[len(points) - 1, Z]
    ends = np.zeros((2 * (back - front + 1) * (bottom - top + 1), 4), np.int32)
    size, count = 0.0, 0
    for z in range(front, back + 1):
        for y in range(top, bottom + 1):
            left, right = _row_within(normals, limits, z, y)
            if left <= right:
                size += right - left + 1
                for x in (left, right):
                    ends[count, Z], ends[count, Y], ends[count, X] = z, y, x
                    count += 1
    return size, _longest(ends, _are_corners(ends[:count]), steps, thickness), narrowest


@helper
def _row_within(normals: Floats, limits: Floats, z: int, y: int) -> tuple[float, float]:
    """The first and the last x of a row's pixels that lie behind every face."""
    left, right = -np.inf, np.inf
    for face in range(len(normals)):
        room, nx = limits[face] - normals[face, 0] * z - normals[face, 1] * y, normals[face, 2]
        if nx > 0:
            right = min(right, room / nx)
        elif nx < 0:
            left = max(left, room / nx)
        elif room < 0:
            return 1.0, 0.0
    return np.ceil(left), np.floor(right)


@helper
def _longest(points: Ints, chosen: Ints, steps: Floats, thickness: float) -> float:
    """Between the sides of two pixels, which is one step more than between their centres."""
    sz, sy, sx = thickness, steps[1], steps[2]
    places = np.empty((3, len(chosen)))
    for i in range(len(chosen)):
        for axis in range(3):
            places[axis, i] = points[chosen[i], Z + axis] * steps[axis]
    longest = 0.0
    for i in range(len(chosen)):
        for j in range(np.uintp(i + 1)):
            dz, dy = abs(places[0, i] - places[0, j]), abs(places[1, i] - places[1, j])
            dx = abs(places[2, i] - places[2, j])
            more = max(sz * (2 * dz + sz), sy * (2 * dy + sy), sx * (2 * dx + sx))
            longest = max(longest, dz * dz + dy * dy + dx * dx + more)
    return float(np.sqrt(longest))
