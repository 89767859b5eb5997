"""What a network says around a click, read along rays.

The rays' steps grow with the distance, so an object of any size and direction looks much the same.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Floats, Mask
from segapp.core.boxes import Box, corner_of, shape_of
from segapp.core.edits import Point
from segapp.engine.evidence.objects.network import architecture as outputs
from segapp.engine.evidence.objects.network.detector import NetworkDetector
from segapp.engine.evidence.objects.network.grid import Axis, Grid
from segapp.engine.evidence.objects.network.inputs import compressed, linear_inputs
from segapp.engine.evidence.objects.network.links import describe_links, log_affinities
from segapp.engine.evidence.objects.network.runtime import answer_batch

RAYS, STEPS = 24, 24
RADII = np.geomspace(0.06, 3, STEPS)
"""Of the steps, in diameters."""
_ANGLES = np.arange(RAYS) * 2 * np.pi / RAYS
_OUTWARD = np.stack([np.sin(_ANGLES), np.cos(_ANGLES)])[:, :, None]
_NODES = np.arange(RAYS * STEPS, dtype=np.int32).reshape(RAYS, STEPS) + 1  # 0 is the click
_ALONG = np.column_stack([np.pad(_NODES[:, :-1], ((0, 0), (1, 0))).ravel(), _NODES.ravel()])
_LINKS = np.concatenate([_ALONG, _ALONG * np.array([0, 1], np.int32)])
_CLOSER, _FARTHER = 0.55, 1.8  # the other diameters at which the network is asked
_SIDE = 64  # of what it is then shown
_MOST_GAIN = 5.0


@dataclass(frozen=True, eq=False)
class Rays:
    """Around a point in a plane. Arrays on them have axes (..., ray, step)."""

    detector: NetworkDetector
    centre: Point

    @property
    def diameters(self) -> Floats:
        """The typical one, in rows and in columns."""
        image = self.detector.image
        return np.array([image.diameter / step for step in image.spacing[1:]])

    @property
    def box(self) -> Box:
        reaches = (RADII[-1] * self.diameters).tolist()
        axes = zip(self.centre, reaches, self.detector.inputs.volume.shape[1:], strict=True)
        return slice(0, 1), *(slice(max(int(c - r), 0), min(int(c + r) + 1, n)) for c, r, n in axes)

    @property
    def places(self) -> Floats:
        """Rows and columns, in the image's coordinates."""
        offsets = _OUTWARD * RADII * self.diameters[:, None, None]
        places: Floats = np.reshape(self.centre, (2, 1, 1)) + offsets
        return places

    def read(self, plane: Mask) -> Mask:
        """From the pixels of `box`. Beyond the image there is nothing."""
        places = np.floor(self.places) - np.reshape(corner_of(self.box)[1:], (2, 1, 1))
        return np.asarray(ndimage.map_coordinates(plane, places, order=0))

    def spread(self, values: Floats, box: Box) -> Floats:
        """From the rays to the pixels of a box."""
        y, x = (
            ((np.arange(part.start, part.stop) + 0.5 - centre) / diameter).astype(np.float32)
            for part, centre, diameter in zip(box[1:], self.centre, self.diameters, strict=True)
        )
        rays = np.arctan2(-y[:, None], -x) * np.float32(RAYS / (2 * np.pi)) + RAYS / 2
        steps = np.log((y[:, None] ** 2 + x**2) / np.float32(RADII[0] ** 2) + np.float32(1e-9))
        steps /= np.float32(2 * np.log(RADII[1] / RADII[0]))
        closed = np.concatenate([values, values[:1]])
        return np.asarray(ndimage.map_coordinates(closed, [rays, steps], order=1, mode="nearest"))

    def box_of(self, is_chosen: Mask) -> Box:
        """One that holds some of the steps, and the step after each."""
        places = self.places[:, ndimage.binary_dilation(is_chosen) | (np.arange(STEPS) == 0)]
        ends = zip(places.min(1) - 1, places.max(1) + 2, self.box[1:], strict=True)
        return slice(0, 1), *(slice(max(int(a), p.start), min(int(b), p.stop)) for a, b, p in ends)

    def describe(self, host: Mask, others: Mask, cleared: Mask, usual_size: float) -> Floats:
        """The image, the network's answers at three scales, and what the labels in `box` say."""
        answers, stride = self.detector.answers, max(int(self.diameters.min() / 36), 1)
        _, rows, columns = self.box
        data = self.detector.inputs.volume.data[0, rows, columns][::stride, ::stride]
        linear = linear_inputs(data, self.detector.presentation)
        points = np.column_stack([self.centre, self.places.reshape(2, -1)]) - 0.5
        corner = np.reshape(corner_of(self.box)[1:], (2, 1))
        local, diameters = (points - corner) / stride, self.diameters / stride
        grids = [_grid(local[:, 0], s * diameters, linear) for s in (_CLOSER, _FARTHER)]
        shown = np.stack([grid.take(linear) for grid in grids])
        # From close by, a faint object is shown as brightly as the others were.
        middle = shown[0, 0, _SIDE // 4 : -_SIDE // 4, _SIDE // 4 : -_SIDE // 4]
        shown[0, 0] /= np.clip(middle.max(), 1 / _MOST_GAIN, 1)
        closer, farther = answer_batch(self.detector.model, compressed(shown))
        labels = [host, others, cleared, np.ones(shape_of(self.box)[1:], bool)]
        usual = math.sqrt(usual_size / self.detector.image.typical_size) / 2
        planes = [
            *_answers_on_rays(answers.values[0], answers.grid, points, 1),
            *_answers_on_rays(closer, grids[0], local, _CLOSER),
            *_answers_on_rays(farther, grids[1], local, _FARTHER),
            *_image_on_rays(linear, local, diameters),
            *map(self.read, labels),
            np.log(2 * RADII) / 2,
            np.tanh(np.log(RADII / usual)),
        ]
        return np.array(np.broadcast_arrays(*planes), np.float32)


def _grid(centre: Floats, diameters: Floats, linear: Floats) -> Grid:
    axes = zip(centre + 0.5, diameters / outputs.DIAMETER, linear.shape[1:], strict=True)
    return Grid(*(Axis(at - step * _SIDE / 2, step, _SIDE, length) for at, step, length in axes))


def _sampled(planes: Floats, places: Floats) -> Floats:
    """At all places but the first, which is the click."""
    values = [ndimage.map_coordinates(p, places[:, 1:], order=1, mode="nearest") for p in planes]
    return np.reshape(values, (-1, RAYS, STEPS))


def _answers_on_rays(answers: Floats, grid: Grid, points: Floats, scale: float) -> list[Floats]:
    """With the graph's links from step to step, and from the click to each."""
    places = np.stack([grid.y.places(points[0], 2), grid.x.places(points[1], 2)])
    is_within = (places > -1) & (places < np.reshape(answers.shape[1:], (2, 1)))
    is_seen = (is_within[0] & is_within[1])[1:].reshape(RAYS, STEPS)
    values, links = _sampled(answers, places), describe_links(answers, places.T, _LINKS)
    along, from_click = log_affinities(links).reshape(2, RAYS, STEPS)
    planes = [
        np.tanh(values[outputs.FOREGROUND].mean(0) / 3),
        2 * values[outputs.DEPTH],
        np.tanh(values[outputs.SEAM] / 4 + 0.5),
        (values[outputs.CENTREWARD] * _OUTWARD).sum(0),
        (values[outputs.INWARD] * _OUTWARD).sum(0),
        np.tanh(values[outputs.SIZE] + np.log(scale / (2 * RADII))),
        np.exp(along),
        np.exp(from_click),
        np.exp(np.minimum.accumulate(along, 1)),
    ]
    return [plane * is_seen for plane in planes]


def _image_on_rays(linear: Floats, places: Floats, diameters: Floats) -> list[Floats]:
    """How each step differs from the click, in the main signal and in the rest."""
    values = _sampled(ndimage.uniform_filter(linear, (1, *(1 + diameters // 24 * 2))), places)
    values = compressed(values)
    change = values - values[:, :, :3].mean((1, 2), keepdims=True)
    change /= np.sqrt((change[:, :, : STEPS * 3 // 4] ** 2).mean((1, 2), keepdims=True)) + 0.02
    rest = np.sqrt((change[1:] ** 2).sum(0) / max(len(change) - 1, 1))
    return [values[0] / 2, change[0].clip(-3, 3), np.abs(change[0]).clip(max=3), rest.clip(max=3)]
