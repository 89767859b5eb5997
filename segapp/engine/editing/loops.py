"""From a loop or a box around an object to that object, out to its rim."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from segapp.core.arrays import Floats, Ints, Mask
from segapp.core.boxes import Box, corner_of, shape_of
from segapp.engine.editing.selections import Selection, Stroke
from segapp.engine.pipeline import Pipeline

_CORNERS = 64
_SHARES = np.linspace(0.1, 1.5, 43)  # of the way from a loop's core out to its line
_WIDEST_GAP = 0.2  # of a loop's length; three quarters of a circle leave 0.3, and are a stroke
_LEAST_ROUNDNESS = 0.25  # 1 for a circle, and less than this for a scribble
_LOOSENESS = 1.5  # what a rim pays for background within it; by IoU on drawn and training images
_BEND = 0.04  # what a rim pays for each share that it moves in or out, where an edge gains 1


@dataclass(frozen=True, eq=False)
class Loop:
    stroke: Stroke
    corners: Floats
    """Rows and columns, evenly spaced along it."""
    leeway: Floats | float
    """For each corner, the share beyond which no rim is looked for."""

    @property
    def box(self) -> Box:
        reach = 0.15 * np.ptp(self.corners * self.stroke.steps, axis=0).max() + 2
        return replace(self.stroke, points=self.corners.tolist()).box(reach)

    def filled(self, corners: Floats | None = None) -> Selection:
        box, section = self.box, self.stroke.section
        places = (self.corners if corners is None else corners) - section.project(corner_of(box))
        return Selection(box, section.thicken(_polygon(section.project(shape_of(box)), places)))


def loop_of(stroke: Stroke, radius: float = 0) -> Loop | None:
    """If the stroke comes back to about where it began, around more than it paints."""
    path = _evenly(np.array(stroke.points) * stroke.steps, 2 * _CORNERS)
    # The hand may stop short or overshoot, so the loop closes where its ends are nearest.
    ends = len(path) // 4
    gaps = np.linalg.norm(path[:ends, None] - path[-ends:], axis=2)
    first, last = np.unravel_index(gaps.argmin(), gaps.shape)
    path = path[first : len(path) - ends + last + 1]
    length = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    y, x = (path - path.mean(0)).T
    area = abs(y @ np.roll(x, 1) - x @ np.roll(y, 1)) / 2
    if gaps.min() > _WIDEST_GAP * length or 2 * area <= (radius + 1) * length:
        return None
    if 4 * np.pi * area < _LEAST_ROUNDNESS * length**2:
        return None
    return Loop(stroke, _evenly(np.vstack([path, path[:1]]), _CORNERS + 1)[1:] / stroke.steps, 1.25)


def loop_in_box(stroke: Stroke) -> Loop | None:
    """The ellipse in the box between a drag's ends, which may swell out into the box's corners."""
    first, last = np.array(stroke.points)[[0, -1]]
    if (np.abs(last - first) * stroke.steps).min() < 4:
        return None
    angles = np.arange(_CORNERS) * 2 * np.pi / _CORNERS
    circle = np.column_stack([np.sin(angles), np.cos(angles)])
    leeway = 1.1 / np.abs(circle).max(1, keepdims=True)
    return Loop(stroke, (first + last + circle * (last - first)) / 2, leeway)


def snapped(pipeline: Pipeline, loop: Loop) -> Selection:
    """Within the closed line near a loop that has the most edge. With none, that is the loop."""
    box, section = loop.box, loop.stroke.section
    if not all(shape_of(box)):
        return loop.filled()
    core = _nearest_in_core(loop)
    spokes = core[:, None] + (loop.corners - core)[:, None] * _SHARES[:, None]
    places = (spokes - section.project(corner_of(box)) - 0.5).transpose(2, 0, 1)

    def on_spokes(values: Floats | Mask) -> Floats:
        plane = section.flatten(values[box])
        return np.asarray(ndimage.map_coordinates(plane, places, float, order=1, mode="nearest"))

    def slopes(values: Floats) -> Floats:
        return np.asarray(ndimage.gaussian_filter1d(values, 1, order=1, mode="nearest"))

    edges = np.sqrt(sum(slopes(on_spokes(p)) ** 2 for p in pipeline.evidence.pixels.smoothed))
    edges /= np.quantile(edges.max(1), 0.75) + 1e-3
    gains, grain = edges.clip(max=1), float(np.median(edges))
    passed = np.zeros_like(gains)
    if objects := pipeline.objects:  # the evidence knows rims and seams that barely show
        heights, covered = on_spokes(objects.clustered[0]), on_spokes(objects.foreground)
        heights = ((heights - heights.min()) / (0.3 * np.ptp(heights) + 1e-9)).clip(max=1)
        gains += (-4 * slopes(heights * covered)).clip(0, 1)
        passed = covered[:, 0].mean() * (1 - covered).cumsum(1) * (_SHARES[1] - _SHARES[0])
    gains *= np.exp(-((_SHARES - 1) ** 2))
    gains += (1.5 * grain + 0.05) * np.exp(-(((_SHARES - 1) / 0.06) ** 2))
    gains -= _LOOSENESS * passed
    gains -= 10 * (loop.leeway < _SHARES)
    shares = ndimage.uniform_filter1d(_SHARES[_best_round(gains)], 3, mode="wrap")
    return loop.filled(core + (loop.corners - core) * shares[:, None])


def _evenly(path: Floats, count: int) -> Floats:
    along = np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())
    return np.column_stack([np.interp(np.linspace(0, along[-1], count), along, v) for v in path.T])


def _polygon(shape: tuple[int, int], corners: Floats) -> Mask:
    """The pixels whose centres lie inside. Pillow would add all that the outline touches."""
    fine = 4 if shape[0] * shape[1] < 200**2 else 1
    canvas = Image.new("L", (shape[1] * fine, shape[0] * fine))
    ImageDraw.Draw(canvas).polygon((corners[:, ::-1] * fine).ravel().tolist(), 1)
    drawn = np.asarray(canvas).reshape(canvas.height, canvas.width)
    return drawn[fine // 2 :: fine, fine // 2 :: fine] > 0


def _nearest_in_core(loop: Loop) -> Floats:
    """For each corner. The core of a long loop is long, so spokes meet its line squarely."""
    true = (loop.corners - loop.corners.min(0)) * loop.stroke.steps
    scale = 44 / true.max()
    depths = ndimage.distance_transform_edt(_polygon((48, 48), true * scale + 2))
    core = (np.argwhere(depths >= 0.8 * depths.max()) - 1.5) / scale
    nearest = core[np.linalg.norm(true[:, None] - core, axis=2).argmin(1)]
    smooth: Floats = ndimage.uniform_filter1d(nearest, 5, axis=0, mode="wrap")
    return np.asarray(smooth / loop.stroke.steps + loop.corners.min(0))


def _best_round(gains: Floats) -> Ints:
    """A column for each row, which seldom jumps. Of two laps the middle is taken, so it closes."""
    count, columns = len(gains), np.arange(gains.shape[1])
    jumps = np.abs(columns[:, None] - columns)
    costs, totals, sources = _BEND * jumps * (1 + jumps / 2), np.zeros(len(columns)), []
    for row in range(2 * count):
        options = totals - costs
        sources.append(options.argmax(1))
        totals = options[columns, sources[-1]] + gains[row % count]
    path = [totals.argmax()]
    for source in sources[:0:-1]:
        path.append(source[path[-1]])
    return np.roll(path[::-1][count // 2 : count // 2 + count], count // 2)
