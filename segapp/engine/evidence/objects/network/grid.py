"""The pixels that a network is shown, which are scaled to the objects, and the way back."""

import math
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, frozen
from segapp.core.volume import Volume
from segapp.engine.evidence.objects.network.architecture import DIAMETER, STRIDE
from segapp.engine.jit import kernel
from segapp.engine.pixels.resample import finest_step
from segapp.engine.threads import in_bands

_MOST_ZOOM = 2.0  # more costs time and shows nothing new


@dataclass(frozen=True)
class Axis:
    start: float
    """Where the grid begins, in the image's pixels."""
    step: float
    count: int
    length: int
    """Of the image."""

    def places(self, pixels: Floats, pitch: int) -> Floats:
        """Where some of the image's pixels lie among cells of `pitch` grid pixels."""
        return (pixels + 0.5 - self.start) / (self.step * pitch) - 0.5

    def taking(self) -> list[Ints | Floats]:
        places = self.start + (np.arange(self.count) + 0.5) * self.step - 0.5
        return _taps(places, max(1.0, 0.75 * self.step), self.length)

    def giving(self, pitch: int) -> list[Ints | Floats]:
        return _taps(self.places(np.arange(float(self.length)), pitch), 1.0, self.count // pitch)


@dataclass(frozen=True)
class Grid:
    y: Axis
    x: Axis

    def take(self, planes: Floats) -> Floats:
        """From the image's pixels to the grid's, on the last two axes. Edges are mirrored."""
        return _resampled(planes, self.y.taking() + self.x.taking())

    def give(self, planes: Floats) -> Floats:
        """Back to the image's pixels, from the grid's or from the answers', which are larger."""
        pitch = self.x.count // planes.shape[-1]
        return _resampled(planes, self.y.giving(pitch) + self.x.giving(pitch))

    def answer_places(self, points: Floats) -> Floats:
        """From (z, y, x) in the image to (z, y, x) among the answers."""
        z, y, x = points.T
        return np.column_stack([z, self.y.places(y, 2), self.x.places(x, 2)])


def steps_for(volume: Volume, diameter: float) -> tuple[float, float]:
    """How many of the image's pixels make one of the network's, along Y and X."""
    side = max(diameter / DIAMETER, finest_step(volume.spacing) / _MOST_ZOOM)
    return side / volume.spacing[1], side / volume.spacing[2]


def grid_for(volume: Volume, diameter: float) -> Grid:
    """It is anchored at the corner of the whole image, so that a tile gets the same answers."""
    corner = volume.placement.corner[1:] if volume.placement else (0, 0)
    return Grid(*map(axis_for, steps_for(volume, diameter), corner, volume.shape[1:]))


def axis_for(step: float, at: int, length: int) -> Axis:
    """For `length` pixels that begin `at` some place in the whole image."""
    first = math.floor(at / step / STRIDE) * STRIDE
    last = math.ceil((at + length) / step / STRIDE) * STRIDE
    return Axis(first * step - at, step, last - first, length)


def resampled_rows(planes: Floats, taps: list[Ints | Floats]) -> Floats:
    """Along the last axis but one."""
    width = planes.shape[-1]
    return _resampled(planes, taps + _taps(np.arange(float(width)), 1.0, width))


def _taps(places: Floats, reach: float, length: int) -> list[Ints | Floats]:
    """The pixels under a triangle at each place, and their weights."""
    pixels = np.floor(places - reach)[:, None] + np.arange(1, math.ceil(2 * reach) + 1)
    weights = np.maximum(reach - np.abs(pixels - places[:, None]), 0)
    pixels %= 2 * length
    mirrored = np.minimum(pixels, 2 * length - 1 - pixels).astype(np.uint32)
    return [mirrored, (weights / weights.sum(1, keepdims=True)).astype(np.float32)]


def _resampled(planes: Floats, taps: list[Ints | Floats]) -> Floats:
    source = frozen(np.ascontiguousarray(planes).reshape(-1, *planes.shape[-2:]))
    result = np.empty((len(source), len(taps[0]), len(taps[2])), np.float32)
    in_bands(_resample, len(taps[0]), max(result.size, source.size), source, *taps, result)
    return result.reshape(*planes.shape[:-2], *result.shape[1:])


@kernel
def _resample(
    start: int,
    stop: int,
    source: Floats,
    rows: Ints,
    row_weights: Floats,
    columns: Ints,
    column_weights: Floats,
    result: Floats,
) -> None:
    line = np.empty(source.shape[2], np.float32)
    for plane in range(len(source)):
        for y in range(start, stop):
            line[:] = 0
            for tap in range(rows.shape[1]):
                row, weight = source[plane, rows[y, tap]], row_weights[y, tap]
                for x in range(len(line)):
                    line[x] += weight * row[x]
            output = result[plane, y]
            for x in range(len(output)):
                total = column_weights[x, 0] * line[columns[x, 0]]
                total += column_weights[x, 1] * line[columns[x, 1]]
                for tap in range(2, columns.shape[1]):
                    total += column_weights[x, tap] * line[columns[x, tap]]
                output[x] = total
