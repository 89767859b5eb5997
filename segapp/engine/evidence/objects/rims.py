"""Draw the rim of an evenly bright object in to its real edge.

The foreground is generous, as people are when they outline a mottled nucleus. An even object has a
definite edge, where brightness falls most steeply, and all beyond that is a shell of blur.
"""

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Spacing, frozen
from segapp.engine.evidence.objects.levels import Levels
from segapp.engine.jit import helper, kernel
from segapp.engine.pixels.resample import values_on_grid
from segapp.engine.pixels.runs import ROW, START, STOP, Runs, encode
from segapp.engine.superpixels.seams import without_fragments

# How mottled an even object's core may be, as a share of its contrast; at twice this nothing is
# trimmed. Fitted on drawn spheres and on the training images of the 2018 Data Science Bowl, where
# it costs under 0.001 in F1.
_EVEN = 0.025
_CENTRAL = 0.8  # of an object's longest chord; shorter ones meet its edge at a slant


def trim_rims(
    runs: Runs, smoothed: Floats, levels: Levels, spacing: Spacing, detection: float
) -> Runs:
    """No object is lost, and none grows. A higher `detection` leaves more of the rim."""
    count = int(runs.labels.max())
    if not count:
        return runs
    smoothed = frozen(np.ascontiguousarray(smoothed, np.float32))
    rows = smoothed.reshape(-1, runs.shape[2])
    edges, slopes, cores, spreads = _profiles(runs.spans, runs.labels, rows, count).T

    ndim = 3 if runs.shape[0] > 1 else 2
    sums = runs.sums(np.empty((0, *runs.shape), np.float32), count)
    sizes = np.maximum(sums[:, 0], 1)
    radii = (sizes * np.prod(spacing) / (np.pi if ndim == 2 else 4 / 3 * np.pi)) ** (1 / ndim)
    floors = values_on_grid(levels.background, sums[:, 1:4] / sizes[:, None], runs.shape)

    # A blur of σ moves a curved edge inward, by σ² / 2r for each axis along which it curves.
    heights = np.maximum(np.minimum(edges, (cores + floors) / 2) - floors, 0)
    blurs = 2 * heights / (np.sqrt(2 * np.pi) * slopes + 1e-9)
    heights -= slopes * (ndim - 1) * blurs**2 / (2 * radii)

    mottling = np.sqrt(np.maximum(spreads**2 - (2 * levels.statistics.noise) ** 2, 0))
    evenness = np.clip(2 - mottling / (_EVEN * np.maximum(cores - floors, 1e-9)), 0, 1)
    heights *= evenness * 2 ** (-max(detection, 0) / 2)
    rims = np.where((heights > 0) & (slopes > 0), floors + heights, -np.inf)
    rims[0] = -np.inf
    labels = runs.paint()
    _peel(labels, smoothed, runs.spans, runs.labels, rims.astype(np.float32))
    return without_fragments(encode(labels))


@kernel
def _profiles(spans: Ints, labels: Ints, rows: Floats, count: int) -> Floats:
    """For labels 0..count, from their central chords along X.

    Columns are the brightness and slope at the edge, and the core's mean and spread. That is how
    far the core differs from its mirror image, so that the dome of a blurred object adds nothing.
    """
    chords, longest = _chords(spans, labels, count)
    edges, cores = np.zeros((count + 1, 3)), np.zeros((count + 1, 3))
    for i in range(len(chords)):
        first, last = chords[i, 0], chords[i, 1]
        label, start, stop = labels[first], spans[first, START], spans[last, STOP]
        if stop - start < _CENTRAL * longest[label]:
            continue
        row, quarter = rows[spans[first, ROW]], (stop - start) // 4
        for x in range(start + quarter + quarter // 2, stop - quarter - quarter // 2):
            cores[label, 0] += 1
            cores[label, 1] += row[x]
            cores[label, 2] += (row[x] - row[start + stop - 1 - x]) ** 2 / 2
        for inward in (1, -1):
            outside = start - 1 if inward > 0 else stop
            beside = first - 1 if inward > 0 else last + 1
            if 0 <= outside < len(row) and not labels[beside]:
                level, slope = _steepest(row, outside, inward, quarter + 1)
                edges[label, 0] += slope**2
                edges[label, 1] += slope**2 * level
                edges[label, 2] += slope**3
    profiles = np.empty((count + 1, 4))
    for label in range(count + 1):
        weight, size = max(edges[label, 0], 1e-30), max(cores[label, 0], 1)
        mean = cores[label, 1] / size
        profiles[label, 0], profiles[label, 1] = edges[label, 1] / weight, edges[label, 2] / weight
        profiles[label, 2] = mean
        profiles[label, 3] = np.sqrt(cores[label, 2] / size)
    return profiles


@helper
def _chords(spans: Ints, labels: Ints, count: int) -> tuple[Ints, Ints]:
    """The first and last run of each stretch of a row within one object, and each one's longest."""
    chords, found = np.empty((len(labels), 2), np.int64), 0
    longest = np.zeros(count + 1, np.int64)
    for run in range(len(labels)):
        label = labels[run]
        if label:
            if spans[run, START] == 0 or labels[run - 1] != label:
                chords[found, 0] = run
                found += 1
            chords[found - 1, 1] = run
            length = spans[run, STOP] - spans[chords[found - 1, 0], START]
            longest[label] = max(longest[label], length)
    return chords[:found], longest


@helper
def _steepest(row: Floats, outside: int, inward: int, reach: int) -> tuple[float, float]:
    """The brightness and slope where a row first rises most steeply, on its way into an object."""
    level = slope = 0.0
    for step in range(-1, reach + 1):
        x = outside + step * inward
        if 0 <= x < len(row) and 0 <= x + inward < len(row):
            rise = row[x + inward] - row[x]
            if rise > slope:
                level, slope = row[x] + rise / 2, rise
            elif rise < 0.7 * slope:
                break
    return level, slope


@kernel
def _peel(image: Labels, smoothed: Floats, spans: Ints, labels: Ints, rims: Floats) -> None:
    """Clear what is darker than its object's rim and open to the background, so no hole forms."""
    height = image.shape[1]
    for order in (1, -1):  # a sweep each way reaches round the whole rim
        for i in range(len(labels)):
            run = i if order > 0 else len(labels) - 1 - i
            if rims[labels[run]] > -np.inf:
                z, y = divmod(spans[run, ROW], height)
                start, stop, level = spans[run, START], spans[run, STOP], rims[labels[run]]
                for j in range(stop - start):
                    x = start + j if order > 0 else stop - 1 - j
                    if smoothed[z, y, x] < level and _is_exposed(image, z, y, x):
                        image[z, y, x] = 0


@helper
def _is_exposed(image: Labels, z: int, y: int, x: int) -> bool:
    depth, height, width = image.shape
    return not (
        image[z, y, max(x - 1, 0)]
        and image[z, y, min(x + 1, width - 1)]
        and image[z, max(y - 1, 0), x]
        and image[z, min(y + 1, height - 1), x]
        and image[max(z - 1, 0), y, x]
        and image[min(z + 1, depth - 1), y, x]
    )
