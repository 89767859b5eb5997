"""The peaks of an image at one scale: where they are, how wide, and how much like a spot."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Spacing, frozen
from segapp.engine.jit import helper, kernel
from segapp.engine.pixels.resample import finest_step, smooth
from segapp.engine.threads import in_bands

_SURROUND = 1.25  # the further blur that is taken off, in scales
_RAYS, _RAY_STEPS = 12, np.array([1.5, 3, 4.5, 6.5])  # in scales
_LEAST_Z_BLUR = 0.7  # planes
# A lone spot's response is about 0.45 of its height and 0.7 of its least curvature. The weights
# leave room for noise and neighbours, and were fitted on drawn nuclei with nucleoli and fibres.
_HEIGHT_WEIGHT, _CURVATURE_WEIGHT = 0.62, 1.9
_HOT = 1.5  # times the neighbours' own rise; a spot 2 pixels wide stays under it

REACH = 10
"""How many scales away a pixel can bear on a peak."""


@dataclass(frozen=True, eq=False)
class Peaks:
    scale: float
    """The deviation of the blur, in steps along X."""
    noise_gain: float
    """The deviation of the response to white noise of deviation 1."""
    smoothed: Floats
    response: Floats
    """A difference of Gaussians."""
    pixels: Ints
    """The (z, y, x) of each local maximum of the response."""
    strengths: Floats
    """Its response, less what an edge, a corner or a line would explain."""
    grounds: Floats
    """The level that it rises from."""
    widths: Floats
    """The deviation of the Gaussian that falls as it does, before the blur."""


def find_peaks(values: Floats, scale: float, spacing: Spacing) -> Peaks:
    smoothed, response = _filtered(values, scale, spacing)
    is_peak = np.zeros(values.shape, bool)
    in_bands(_mark_maxima, len(values) * values.shape[1], values.size, response, is_peak)
    pixels = np.column_stack(np.unravel_index(np.flatnonzero(is_peak), values.shape))
    angles = np.arange(_RAYS) * 2 * np.pi / _RAYS
    directions = np.column_stack([np.sin(angles), np.cos(angles)]) / spacing[1:]
    rays = np.rint(directions[:, None] * _RAY_STEPS[:, None] * scale).astype(np.int64)
    is_too_short = ~rays.any(2)  # across the long side of an oblong pixel
    rays[is_too_short] = np.sign(directions).astype(np.int64)[is_too_short.nonzero()[0]]
    squares = np.square(rays * spacing[1:]).sum(2) / scale**2
    shapes = np.empty((4, len(pixels)))
    in_bands(_probe, len(pixels), 50 * len(pixels), smoothed, pixels, rays, squares, shapes)
    grounds, curvatures, near, far = shapes
    at = tuple(pixels.T)
    limits = np.minimum(_HEIGHT_WEIGHT * (smoothed[at] - grounds), _CURVATURE_WEIGHT * curvatures)
    strengths = np.minimum(response[at], limits)
    widths = scale * _widths(near, far, squares)
    gain = _noise_gain(len(values), scale, spacing)
    kept = strengths > 0
    return Peaks(
        scale, gain, smoothed, response, pixels[kept], strengths[kept], grounds[kept], widths[kept]
    )


def without_hot_pixels(values: Floats) -> Floats:
    """Lower each pixel that stands far above all its neighbours in the plane to the highest."""
    padded = frozen(np.pad(values, ((0, 0), (2, 2), (2, 2)), "reflect"))
    cleaned = np.empty(values.shape, np.float32)
    in_bands(_cool_rows, len(values) * values.shape[1], values.size, padded, cleaned)
    return cleaned


def z_blur(scale: float, spacing: Spacing) -> float:
    """In planes."""
    return max(scale / spacing[0], _LEAST_Z_BLUR)


def _filtered(values: Floats, scale: float, spacing: Spacing) -> tuple[Floats, Floats]:
    """The surround is taken within each plane, so the top and bottom of a nucleus give nothing."""
    smoothed = smooth(values, scale, (scale / z_blur(scale, spacing), *spacing[1:]))
    surround = smooth(smoothed, _SURROUND * scale, (np.inf, *spacing[1:]))
    return smoothed, np.subtract(smoothed, surround, out=surround)


def _noise_gain(depth: int, scale: float, spacing: Spacing) -> float:
    reach = int(7 * scale / finest_step(spacing)) + 2
    planes = 2 * int(3 * z_blur(scale, spacing) + 2) + 1 if depth > 1 else 1
    impulse = np.zeros((planes, 2 * reach + 1, 2 * reach + 1), np.float32)
    impulse[planes // 2, reach, reach] = 1
    return float(np.sqrt(np.square(_filtered(impulse, scale, spacing)[1]).sum()))


def _widths(near: Floats, far: Floats, squares: Floats) -> Floats:
    """In scales, from how much more a peak has fallen at the rays' second step than the first."""
    widths = np.geomspace(0.3, 6, 40)
    falls = (1 - np.exp(-squares[:, :2, None] / (2 + 2 * widths**2))).sum(0)
    found: Floats = np.interp(far / np.maximum(near, 1e-30), falls[1] / falls[0], widths)
    return found


@kernel
def _cool_rows(start: int, stop: int, padded: Floats, cleaned: Floats) -> None:
    for row in range(start, stop):
        z, y = divmod(row, cleaned.shape[1])
        top, up, own = padded[z, y], padded[z, y + 1], padded[z, y + 2]
        down, bottom, target = padded[z, y + 3], padded[z, y + 4], cleaned[z, y]
        for x in range(len(target)):
            beside = max(max(up[x + 2], down[x + 2]), max(own[x + 1], own[x + 3]))
            beyond = min(min(top[x + 2], bottom[x + 2]), min(own[x], own[x + 4]))
            is_hot = own[x + 2] - beside > np.float32(_HOT) * abs(beside - beyond)
            target[x] = beside if is_hot else own[x + 2]


@kernel
def _mark_maxima(start: int, stop: int, response: Floats, is_peak: Ints) -> None:
    """Of equal neighbours the first is marked. The sides of the image have none."""
    depth, height, width = response.shape
    for row in range(start, stop):
        z, y = divmod(row, height)
        if y == 0 or y == height - 1:
            continue
        up, own, down = response[z, y - 1], response[z, y], response[z, y + 1]
        marks = is_peak[z, y, 1:]
        for x in range(width - 2):
            before = max(max(up[x], up[x + 1]), max(up[x + 2], own[x]))
            after = max(max(down[x], down[x + 1]), max(down[x + 2], own[x + 2]))
            marks[x] = (own[x + 1] > max(before, np.float32(0))) & (own[x + 1] >= after)
        for x in range(width - 2 if depth > 1 else 0):
            if marks[x] and z > 0:
                marks[x] = own[x + 1] > _highest(response[z - 1], y, x + 1)
            if marks[x] and z < depth - 1:
                marks[x] = own[x + 1] >= _highest(response[z + 1], y, x + 1)


@helper
def _highest(plane: Floats, y: int, x: int) -> float:
    highest: float = plane[y, x]
    for v in range(y - 1, y + 2):
        for u in range(x - 1, x + 2):
            highest = max(highest, plane[v, u])
    return highest


@kernel
def _probe(
    start: int,
    stop: int,
    smoothed: Floats,
    pixels: Ints,
    rays: Ints,
    squares: Floats,
    shapes: Floats,
) -> None:
    """For each peak: its ground, its least curvature, and its fall at the first two steps.

    The ground is the highest of the rays' lowest points. A ray soon passes a neighbouring spot, but
    from the rim of a nucleus one stays on the plateau.
    """
    _, height, width = smoothed.shape
    falls, half = np.empty((_RAYS, len(_RAY_STEPS))), _RAYS // 2
    for i in range(start, stop):
        z, y, x = pixels[i, 0], pixels[i, 1], pixels[i, 2]
        top, rise, curvature, near, far = smoothed[z, y, x], np.inf, np.inf, 0.0, 0.0
        for ray in range(_RAYS):
            deepest = -np.inf
            for step in range(len(_RAY_STEPS)):
                v = np.uintp(min(max(y + rays[ray, step, 0], 0), height - 1))
                u = np.uintp(min(max(x + rays[ray, step, 1], 0), width - 1))
                falls[ray, step] = top - smoothed[np.uintp(z), v, u]
                deepest = max(deepest, falls[ray, step])
            rise = min(rise, deepest)
            near, far = near + falls[ray, 0], far + falls[ray, 1]
        for ray in range(half):
            fall = (falls[ray, 0] + falls[ray + half, 0]) / 2
            curvature = min(curvature, fall * (1 + 4 / squares[ray, 0]) / 2)
        shapes[0, i], shapes[1, i], shapes[2, i], shapes[3, i] = top - rise, curvature, near, far
