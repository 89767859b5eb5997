"""The faces of the convex hull of some voxels. Qhull takes several times as long for each."""

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.jit import helper, kernel

_SCRAMBLE = 2_147_483_647  # a prime; in raster order most points would be on the hull for a while


def find_faces(voxels: Ints) -> Floats:
    """Outward normals in whole numbers. The hull passes through the middle of the voxels' sides."""
    return _grow_hull(2.0 * (voxels - voxels[0]))


@kernel
def _grow_hull(centres: Floats) -> Floats:
    """Add one point after another. In half voxels the sums are exact, so none needs a tolerance."""
    points = np.empty((6 * len(centres), 3))
    for i in range(len(points)):
        for axis in range(3):
            points[i, axis] = centres[i // 6, axis]
        points[i, i % 3] += 1 if i % 6 < 3 else -1
    faces, planes = np.empty((2 * len(points), 3), np.int64), np.empty((4, 2 * len(points)))
    edges = np.empty((3 * len(faces), 2), np.int64)
    for count in range(8):  # the first voxel's sides make an octahedron
        a, b, c = 3 * (count & 1), 1 + 3 * (count >> 1 & 1), 2 + 3 * (count >> 2)
        is_mirrored = (a + b + c) % 2 == 0
        _put_face(points, a, c if is_mirrored else b, b if is_mirrored else c, faces, planes, count)
    count = 8
    for turn in range(len(points)):
        new, seen = turn * _SCRAMBLE % len(points), 0
        z, y, x = points[new, 0], points[new, 1], points[new, 2]
        for i in range(np.uintp(count)):
            seen += planes[0, i] * z + planes[1, i] * y + planes[2, i] * x > planes[3, i]
        # The faces that the point sees go, and it is joined to the edges that only one of them had.
        face, found = count, 0
        while found < 3 * seen:
            face -= 1
            if planes[0, face] * z + planes[1, face] * y + planes[2, face] * x > planes[3, face]:
                count -= 1
                for k in range(3):
                    edges[found, 0], edges[found, 1] = faces[face, k], faces[face, (k + 1) % 3]
                    found += 1
                for k in range(3):
                    faces[face, k] = faces[count, k]
                for k in range(4):
                    planes[k, face] = planes[k, count]
        for edge in range(found):
            a, b, twins = edges[edge, 0], edges[edge, 1], 0
            for other in range(found):
                twins += (edges[other, 0] == b) & (edges[other, 1] == a)
            if not twins:
                _put_face(points, a, b, new, faces, planes, count)
                count += 1
    normals = np.empty((count, 3))
    for face in range(count):
        for axis in range(3):
            normals[face, axis] = planes[axis, face]
    return normals


@helper
def _put_face(points: Floats, a: int, b: int, c: int, faces: Ints, planes: Floats, at: int) -> None:
    """Its plane is its normal, and how far it lies along that."""
    faces[at, 0], faces[at, 1], faces[at, 2], planes[3, at] = a, b, c, 0
    for axis in range(3):
        i, j = (axis + 1) % 3, (axis + 2) % 3
        normal = (points[b, i] - points[a, i]) * (points[c, j] - points[a, j])
        normal -= (points[b, j] - points[a, j]) * (points[c, i] - points[a, i])
        planes[axis, at] = normal
        planes[3, at] += normal * points[a, axis]
