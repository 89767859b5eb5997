"""The nearest label to each pixel, by an exact Euclidean distance transform.

Felzenszwalb and Huttenlocher, "Distance transforms of sampled functions", Theory of Computing 8,
2012. It carries labels in place of coordinates, and so needs 8 bytes a pixel in any dimension.
"""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Spacing, frozen
from segapp.engine.jit import kernel
from segapp.engine.pixels.runs import ROW, START, STOP, Runs
from segapp.engine.threads import in_bands


@dataclass(frozen=True, eq=False)
class Nearest:
    labels: Labels
    distances: Floats
    """In the units of the spacing. Infinite where there is no label at all."""


def find_nearest(seeds: Labels, spacing: Spacing) -> Nearest:
    """Of labels that are equally near, the first along X is taken, then along Y, as in SciPy."""
    depth, height, width = seeds.shape
    labels = np.array(seeds, np.int32, order="C")
    squares = np.empty(seeds.shape, np.float32)
    first = (depth, height * width) if depth > 1 else (height, width)
    _sweep(labels.reshape(first), squares.reshape(first), float(spacing[0 if depth > 1 else 1]))
    passes = [((depth, height, width), spacing[1]), ((depth * height, width, 1), spacing[2])]
    for shape, step in passes[depth == 1 :]:
        lines = labels.reshape(shape), squares.reshape(shape), float(step)
        in_bands(_lower_envelopes, shape[0], labels.size, *lines)
    return Nearest(labels, np.sqrt(squares, out=squares))


@kernel
def _sweep(labels: Labels, squares: Floats, step: float) -> None:
    """Along the first axis, where every label is still at distance 0."""
    count, width = labels.shape
    for x in range(width):
        squares[0, x] = 0 if labels[0, x] else np.inf
    for y in range(1, count):
        for x in range(width):
            own, before = labels[y, x], labels[y - 1, x]
            squares[y, x] = np.float32(0) if own else squares[y - 1, x] + np.float32(1)
            labels[y, x] = own if own else before
    for y in range(count - 2, -1, -1):
        for x in range(width):
            steps = squares[y + 1, x] + np.float32(1)
            if steps < squares[y, x]:
                squares[y, x], labels[y, x] = steps, labels[y + 1, x]
    for y in range(count):
        for x in range(width):
            squares[y, x] = (squares[y, x] * step) ** 2


@kernel
def _lower_envelopes(start: int, stop: int, labels: Labels, squares: Floats, step: float) -> None:
    """Along the middle axis."""
    length, scale = labels.shape[1], step * step
    places, heights = np.empty(length), np.empty(length)
    owners = np.empty(length, np.int32)
    for i in range(start, stop):
        for j in range(labels.shape[2]):
            count = 0
            for x in range(length):
                if squares[i, x, j] == np.inf:
                    continue
                height = squares[i, x, j] + scale * x * x
                while count > 1:
                    rise, run = height - heights[count - 1], x - places[count - 1]
                    last_rise = heights[count - 1] - heights[count - 2]
                    if rise * (places[count - 1] - places[count - 2]) > last_rise * run:
                        break
                    count -= 1
                places[count], heights[count], owners[count] = x, height, labels[i, x, j]
                count += 1
            k = 0
            for x in range(length if count else 0):
                slope = 2 * scale * x
                while k + 1 < count and (
                    heights[k + 1] - heights[k] < slope * (places[k + 1] - places[k])
                ):
                    k += 1
                labels[i, x, j] = owners[k]
                squares[i, x, j] = max(heights[k] - slope * places[k] + scale * x * x, 0)


def distances_to_own(labels: Labels, seeds: Runs, nearest: Nearest, spacing: Spacing) -> Floats:
    """How far each labelled pixel is from the seed of its id, which need not be the nearest."""
    order = np.argsort(seeds.labels, kind="stable")
    starts = np.append(0, np.bincount(seeds.labels).cumsum())
    spans = seeds.spans[order]
    z, y = np.divmod(spans[:, ROW], seeds.shape[1])
    rods = np.array([z, y, spans[:, START], spans[:, STOP] - 1], np.float32, order="C")
    distances, steps = nearest.distances.copy(), np.array(spacing, np.float32)
    arguments = frozen(labels), frozen(nearest.labels), starts, rods, steps, distances
    in_bands(_measure_strays, labels.shape[0] * labels.shape[1], labels.size, *arguments)
    return distances


@kernel
def _measure_strays(
    start: int,
    stop: int,
    labels: Labels,
    nearest: Labels,
    starts: Ints,
    rods: Floats,
    steps: Floats,
    distances: Floats,
) -> None:
    for row in range(start, stop):
        z, y = divmod(row, labels.shape[1])
        for x in range(labels.shape[2]):
            own = labels[z, y, x]
            if own and own != nearest[z, y, x]:
                least = np.float32(np.inf)
                for i in range(np.uintp(starts[own]), np.uintp(starts[own + 1])):
                    dz, dy = rods[0, i] - np.float32(z), rods[1, i] - np.float32(y)
                    dx = max(rods[2, i] - np.float32(x), np.float32(x) - rods[3, i], np.float32(0))
                    least = min(
                        least, (dz * steps[0]) ** 2 + (dy * steps[1]) ** 2 + (dx * steps[2]) ** 2
                    )
                distances[z, y, x] = np.sqrt(least)
