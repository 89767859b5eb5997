"""Find the circle to which a field stop or an eyepiece confines an image."""

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Mask
from segapp.core.volume import Volume
from segapp.engine.evidence.estimates import Circle
from segapp.engine.evidence.objects.silhouettes import holds_objects

_GRID = 128
_ROUND = 0.012  # how far the edge may stray, as a share of the radius; no cell is as round


def find_field_stop(volume: Volume, channels: tuple[int, ...]) -> Circle | None:
    """The lit circle, less its blurred edge. One that holds nothing is itself an object."""
    depth, height, width = volume.shape
    step = max(1, min(height, width) // _GRID)
    plane = volume.data[depth // 2, ::step, ::step][..., channels].mean(-1, dtype=np.float64)
    if min(plane.shape) < 48 or not np.isfinite(plane).all():
        return None
    corners = [plane[::down, ::across][:3, :3] for down in (1, -1) for across in (1, -1)]
    dark, lit = np.sort(np.median(corners, (1, 2)))[1], np.median(plane[::2, ::2])
    if lit - dark <= 6 * np.sort(np.std(corners, (1, 2)))[1]:
        return None
    pieces = ndimage.label(plane < (dark + lit) / 2)[0]
    at_corners = pieces[[0, 0, -1, -1], [0, -1, 0, -1]]
    outside = np.isin(pieces, at_corners[at_corners > 0])
    ys, xs = np.nonzero(ndimage.binary_dilation(outside) & ~outside)
    if len(ys) < 40 or np.median(plane[outside]) > dark + 0.15 * (lit - dark):
        return None
    is_near = np.ones(len(ys), bool)
    for _ in range(3):  # objects that touch the edge bend it
        terms = np.column_stack([2 * ys, 2 * xs, np.ones(len(ys))])[is_near]
        y, x, rest = np.linalg.lstsq(terms, (ys**2 + xs**2)[is_near])[0]
        radius = np.sqrt(max(rest + y**2 + x**2, 1))
        errors = np.abs(np.hypot(ys - y, xs - x) - radius)
        is_near = errors <= np.quantile(errors, 0.75)
    if errors[is_near].max() > max(_ROUND * radius, 0.6) or radius > max(plane.shape):
        return None
    rows, columns = np.indices(plane.shape)
    inward = radius - np.hypot(rows - y, columns - x)
    for blur in range(1, round(radius / 8)):
        ring = plane[(inward >= blur) & (inward < blur + 1)]
        further = plane[(inward >= blur + 2) & (inward < blur + 3)]
        if ring.size and further.size and np.median(ring - dark) > 0.97 * np.median(further - dark):
            scaled = 100 * (plane - dark) / (lit - dark)
            if not holds_objects(scaled, inward > blur, 0):
                return None
            return Circle(float(y * step), float(x * step), float((radius - blur - 0.5) * step))
    return None


def beyond(circle: Circle, volume: Volume) -> Mask:
    _, top, left = volume.placement.corner if volume.placement else (0, 0, 0)
    ys, xs = np.ogrid[top : top + volume.shape[1], left : left + volume.shape[2]]
    return (xs - circle.x) ** 2 > circle.radius**2 - (ys - circle.y) ** 2
