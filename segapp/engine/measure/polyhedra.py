"""The faces of the convex hull of some voxels."""

import numpy as np

from segapp.core.arrays import Floats, Ints

_SIDES = np.concatenate([np.eye(3, dtype=np.int64), -np.eye(3, dtype=np.int64)])


def find_faces(voxels: Ints) -> Floats:
    """Outward normals in whole numbers. The hull passes through the middle of the voxels' sides."""
    from scipy.spatial import ConvexHull

    points = (2 * (voxels - voxels[0])[:, None] + _SIDES).reshape(-1, 3)
    hull = ConvexHull(points)
    a, b, c = points[hull.simplices.T]
    normals = np.cross(b - a, c - a)
    outward: Floats = normals * np.sign((normals * hull.equations[:, :3]).sum(1, keepdims=True))
    return outward[outward.any(1)]
