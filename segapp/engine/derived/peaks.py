"""The peaks of an image at one scale: where they are, how wide, and how much like a spot."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Mask, Spacing, frozen
from segapp.engine.jit import helper, kernel
from segapp.engine.pixels.resample import finest_step, smooth
from segapp.engine.threads import in_bands

_SURROUND = 1.25  # the further blur that is taken off, in scales
_RAYS, _RAY_STEPS = 12, np.array([1.5, 3, 4.5, 6.5])  # in scales
_LEAST_Z_BLUR = 0.7  # planes
# A lone spot's response is about 0.45 of its height and 0.7 of its least curvature. The weights
# leave room for noise and neighbours, and were fitted on drawn nuclei with nucleoli.
_HEIGHT_WEIGHT, _CURVATURE_WEIGHT = 0.62, 1.9
_EDGE_WEIGHT = 0.07  # of a drop nearby; between two drops a plateau looks like a peak
_INNER_WEIGHT = 1.3  # of the fall within the parent, which is read nearer than the height
_BLOCKED = 2  # rays that neighbouring spots may block; the corner of a plateau blocks more
_HOT = 1.5  # times the neighbours' own rise; a spot 2 pixels wide stays under it

REACH = 10
"""How many scales away a pixel can bear on a peak."""


@dataclass(frozen=True, eq=False)
class Filtered:
    scale: float
    """The deviation of the blur, in steps along X."""
    spacing: Spacing
    noise_gain: float
    """The deviation of the response to white noise of deviation 1."""
    smoothed: Floats
    response: Floats
    """A difference of Gaussians."""
    maxima: Ints
    """The (z, y, x) of the response's."""
    minima: Ints

    def rays(self) -> Ints:
        """Steps (z, y, x) along rays in the plane; opposite ones are half the list apart."""
        angles = np.arange(_RAYS) * 2 * np.pi / _RAYS
        directions = np.column_stack([0 * angles, np.sin(angles), np.cos(angles)]) / self.spacing
        # However oblong the pixels are, a step leaves the first.
        lengths = np.maximum(self.scale, 0.5 / np.abs(directions).max(1))[:, None, None]
        rays: Ints = np.rint(directions[:, None] * _RAY_STEPS[:, None] * lengths).astype(np.int64)
        return rays


@dataclass(frozen=True, eq=False)
class Peaks:
    pixels: Ints
    """The (z, y, x) of each."""
    strengths: Floats
    """Its response, less what an edge, a corner or a line would explain."""
    crowded_strengths: Floats
    """The same, if other spots are known to block some of its rays."""
    grounds: Floats
    """The level that it rises from."""
    widths: Floats
    """The deviation of the Gaussian that falls as it does, before the blur."""

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, chosen: Mask | slice) -> "Peaks":
        return Peaks(
            self.pixels[chosen],
            self.strengths[chosen],
            self.crowded_strengths[chosen],
            self.grounds[chosen],
            self.widths[chosen],
        )


def filter_at(values: Floats, scale: float, spacing: Spacing) -> Filtered:
    smoothed, response = _filtered(values, scale, spacing)
    marks = np.zeros(values.shape, np.int8)
    in_bands(_mark_extremes, len(values) * values.shape[1], values.size, response, marks)
    places = np.flatnonzero(marks != 0)
    is_maximum = marks.take(places) > 0
    maxima, minima = (
        np.column_stack(np.unravel_index(some, values.shape))
        for some in (places[is_maximum], places[~is_maximum])
    )
    gain = _noise_gain(len(values) > 1, scale, spacing)
    return Filtered(scale, spacing, gain, smoothed, response, maxima, minima)


def measure_peaks(image: Filtered, pixels: Ints, parents: Labels | None, sign: int = 1) -> Peaks:
    """Those of the `pixels` that are at all like a spot; or with a `sign` of -1, like a pit."""
    rays = image.rays()
    squares = np.square(rays * image.spacing).sum(2) / image.scale**2
    planes = np.ceil(_RAY_STEPS * z_blur(image.scale, image.spacing)).astype(np.int64)
    labels = np.zeros((0, 0, 0), np.int32) if parents is None else parents
    shapes = np.empty((6, len(pixels)))
    inputs = frozen(image.smoothed), frozen(labels), float(sign), frozen(pixels)
    in_bands(_probe, len(pixels), 50 * len(pixels), *inputs, rays, planes, squares, shapes)
    heights, crowded_heights, drops, curvatures, near, far = shapes
    at = tuple(pixels.T)
    roundness = np.minimum(sign * image.response[at], _CURVATURE_WEIGHT * curvatures)
    strengths = np.minimum(roundness, _HEIGHT_WEIGHT * (heights - _EDGE_WEIGHT * drops))
    crowded = np.minimum(roundness, _HEIGHT_WEIGHT * crowded_heights)
    widths = image.scale * _widths(near, far, squares)
    grounds = image.smoothed[at] - sign * heights
    return Peaks(pixels, strengths, crowded, grounds, widths)[crowded > 0]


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


@lru_cache(maxsize=64)
def _noise_gain(is_stack: bool, scale: float, spacing: Spacing) -> float:
    reach = int(7 * scale / finest_step(spacing)) + 2
    planes = 2 * int(3 * z_blur(scale, spacing) + 2) + 1 if is_stack else 1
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
def _mark_extremes(start: int, stop: int, response: Floats, marks: Ints) -> None:
    """1 at positive maxima and -1 at negative minima. The sides of the image have none."""
    depth, height, width = response.shape
    zero = np.float32(0)
    for row in range(start, stop):
        z, y = divmod(row, height)
        if y == 0 or y == height - 1:
            continue
        up, own, down = response[z, y - 1], response[z, y], response[z, y + 1]
        line = marks[z, y, 1:]
        for x in range(width - 2):
            a, b, c, d = up[x], up[x + 1], up[x + 2], own[x]
            e, f, g, h = own[x + 2], down[x], down[x + 1], down[x + 2]
            here = own[x + 1]  # of equal neighbours, the first is marked
            is_top = (here > max(a, b, c, d, zero)) & (here >= max(e, f, g, h))
            is_bottom = (here < min(a, b, c, d, zero)) & (here <= min(e, f, g, h))
            line[x] = np.int8(is_top) - np.int8(is_bottom)
        for x in range(width - 2 if depth > 1 else 0):
            sign = line[x]
            if sign and z > 0 and sign * own[x + 1] <= _highest(response[z - 1], y, x + 1, sign):
                line[x] = 0
            if (
                sign
                and z < depth - 1
                and sign * own[x + 1] < _highest(response[z + 1], y, x + 1, sign)
            ):
                line[x] = 0


@helper
def _highest(plane: Floats, y: int, x: int, sign: int) -> float:
    highest = -np.inf
    for v in range(y - 1, y + 2):
        for u in range(x - 1, x + 2):
            highest = max(highest, sign * plane[v, u])
    return highest


@kernel
def _probe(
    start: int,
    stop: int,
    smoothed: Floats,
    parents: Labels,
    sign: float,
    pixels: Ints,
    rays: Ints,
    planes: Ints,
    squares: Floats,
    shapes: Floats,
) -> None:
    """For each peak: its height, alone and crowded; the drop nearby; its curvature; two falls.

    The height is the least of the rays' greatest falls. A ray soon passes a neighbouring spot, but
    from the rim of a nucleus one stays on the plateau. The fall within the parent bounds it too,
    so that a small nucleus is not its own spot.
    """
    depth, rows, columns = smoothed.shape
    firsts, least = np.empty(_RAYS), np.empty(_BLOCKED + 1)
    for i in range(start, stop):
        z, y, x = pixels[i, 0], pixels[i, 1], pixels[i, 2]
        plane, top = smoothed[z], smoothed[z, y, x]
        least[:] = np.inf
        greatest = near = far = inner = inside = 0.0
        for ray in range(_RAYS):
            deepest = -np.inf
            for step in range(len(_RAY_STEPS)):
                v = np.uintp(min(max(y + rays[ray, step, 1], 0), rows - 1))
                u = np.uintp(min(max(x + rays[ray, step, 2], 0), columns - 1))
                fall = sign * (top - plane[v, u])
                deepest = max(deepest, fall)
                if step == 0:
                    firsts[ray], near = fall, near + fall
                elif step == 1:
                    far += fall
                    if len(parents) and parents[z, v, u] == parents[z, y, x]:
                        inner, inside = inner + fall, inside + 1
            greatest = max(greatest, deepest)
            for rank in range(_BLOCKED + 1):
                least[rank], deepest = min(least[rank], deepest), max(least[rank], deepest)
        height, bound = least[0], np.inf
        for side in (-1, 1):
            if 0 <= z + side * planes[1] < depth:  # else the stack ends before a spot does
                deepest = -np.inf
                for offset in planes:
                    w = min(max(z + side * offset, 0), depth - 1)
                    deepest = max(deepest, sign * (top - smoothed[w, y, x]))
                bound = min(bound, deepest)
        if inside:
            height = min(height, _INNER_WEIGHT * inner / inside)
        curvature = np.inf
        for ray in range(_RAYS // 2):  # rounding makes the first steps differ in length
            fall = (firsts[ray] + firsts[ray + _RAYS // 2]) / 2
            curvature = min(curvature, fall * (1 + 4 / squares[ray, 0]) / 2)
        shapes[0, i], shapes[1, i] = min(height, bound), min(least[_BLOCKED], bound)
        shapes[2, i], shapes[3, i] = greatest - least[0], curvature
        shapes[4, i], shapes[5, i] = near, far
