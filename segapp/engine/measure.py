"""Measurements of each label, which agree with scikit-image's `regionprops`."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from segapp.core.arrays import Array, Floats, Ints, Labels, frozen
from segapp.core.volume import Volume
from segapp.engine.borders import find_borders
from segapp.engine.jit import helper, kernel
from segapp.engine.runs import ROW, START, Runs

Table = dict[str, Array]
"""Columns by name, as `pandas.DataFrame` accepts them."""


class Units:
    """Micrometres if the image is calibrated along all its axes, and otherwise pixels."""

    def __init__(self, volume: Volume) -> None:
        self.ndim = 3 if volume.shape[0] > 1 else 2
        steps = volume.pixel_size_um[-self.ndim :]
        self.length = "um" if all(steps) else "px"
        self.steps = np.array(steps if all(steps) else (1,) * self.ndim, float)
        self.pixel = float(self.steps.prod())
        self.size = "area" if self.ndim == 2 else "volume"
        self.size_column = f"{self.size}_{self.length}" + (str(self.ndim) if all(steps) else "")

    def fractions(self, sizes: Any, analysed: float) -> dict[str, Any]:
        """Columns for sizes, as they are and as fractions, with the denominator."""
        return {
            self.size_column: sizes,
            f"fraction_of_analysed_{self.size}": sizes / analysed,
            f"analysed_{self.size_column}": sizes * 0 + analysed,
        }

    def summary(self, count: int, covered: float, analysed: float) -> dict[str, Any]:
        return {"count": count, **self.fractions(float(covered), analysed)}


def measure_shapes(
    runs: Runs, labels: Labels, volume: Volume, corner: tuple[int, int] = (0, 0)
) -> Table:
    """Size, place and shape of labels 1..N, all of which occur. `corner` is the volume's (y, x)."""
    units, count = Units(volume), int(runs.labels.max())
    sizes = runs.sizes(count)[1:]
    centroids, covariances = _moments(runs, sizes, units)
    centroids[:, -2:] += corner * units.steps[-2:]
    variances = np.linalg.eigvalsh(covariances).clip(0)
    axes = np.sqrt((16 if units.ndim == 2 else 20) * variances)
    table: Table = {units.size_column: sizes * units.pixel}
    if units.ndim == 2:
        perimeters = _perimeters(frozen(labels[0]), count)[1:]
        table[f"perimeter_{units.length}"] = perimeters * np.sqrt(units.pixel)
    for name, values in zip("xyz", centroids.T[::-1], strict=False):
        table[f"centroid_{name}_{units.length}"] = values
    table[f"major_axis_{units.length}"] = axes[:, -1]
    table[f"minor_axis_{units.length}"] = axes[:, 0]
    with np.errstate(invalid="ignore", divide="ignore"):
        table["eccentricity"] = np.nan_to_num(np.sqrt(1 - variances[:, 0] / variances[:, -1]))
        if units.ndim == 2:
            table["circularity"] = np.minimum(4 * np.pi * sizes / perimeters**2, 1)
    table["neighbours"] = np.bincount(find_borders(runs).pairs.ravel(), minlength=count)
    return table


def _moments(runs: Runs, sizes: Floats, units: Units) -> tuple[Floats, Floats]:
    row, start, stop = runs.spans[runs.labels > 0].T
    ids, lengths = runs.labels[runs.labels > 0] - 1, (stop - start).astype(float)
    places = np.array([*np.divmod(row, runs.shape[1]), (start + stop - 1) / 2])[-units.ndim :]

    def mean(values: Floats) -> Floats:
        return np.bincount(ids, lengths * values, len(sizes)) / sizes

    centroids = np.array([mean(axis) for axis in places])
    offsets = places - centroids[:, ids]
    covariances = np.zeros((len(sizes), units.ndim, units.ndim))
    for i, j in zip(*np.tril_indices(units.ndim), strict=True):
        covariances[:, i, j] = mean(offsets[i] * offsets[j])
    covariances[:, -1, -1] += mean((lengths**2 - 1) / 12)  # the spread within each run
    return centroids.T * units.steps, covariances * np.outer(units.steps, units.steps)


@kernel
def _perimeters(labels: Ints, count: int) -> Floats:
    """The length of a line through the rim's pixels, by the weights of Benkrid and Crookes."""
    height, width = labels.shape
    rims = np.zeros((height + 2, width + 2), np.int32)
    for y in range(height):
        for x in range(width):
            label = labels[y, x]
            if label and not _is_inner(labels, y, x):
                rims[y + 1, x + 1] = label
    lengths = np.zeros(count + 1)
    for y in range(1, height + 1):
        for x in range(1, width + 1):
            label = rims[y, x]
            if label:
                sides = corners = 0
                for step in (-1, 1):
                    sides += int(rims[y + step, x] == label) + int(rims[y, x + step] == label)
                    corners += int(rims[y + step, x - 1] == label)
                    corners += int(rims[y + step, x + 1] == label)
                if 2 <= sides <= 3 and corners <= 2:
                    lengths[label] += 1
                elif (sides == 0 and corners == 2) or (sides == 1 and corners == 3):
                    lengths[label] += np.sqrt(2)
                elif sides == 1 and 1 <= corners <= 2:
                    lengths[label] += (1 + np.sqrt(2)) / 2
    return lengths


@helper
def _is_inner(labels: Ints, y: int, x: int) -> bool:
    if y == 0 or x == 0 or y == labels.shape[0] - 1 or x == labels.shape[1] - 1:
        return False
    label = labels[y, x]
    return bool(
        label == labels[y - 1, x] == labels[y + 1, x] == labels[y, x - 1] == labels[y, x + 1]
    )


def measure_intensities(runs: Runs, volume: Volume, count: int) -> Table:
    """Raw mean, sum, minimum and maximum of every channel for labels 1..count. NaN is skipped."""
    starts = runs.spans[:, ROW].astype(np.int64) * runs.shape[2] + runs.spans[:, START]

    def totals(values: Array) -> Floats:
        sums = _reduce_runs(partial(np.add.reduceat, dtype=float), values, starts)
        return np.bincount(runs.labels, sums, count + 1)[1:].astype(float)

    table: Table = {}
    for channel, name in enumerate(_distinct(volume.channel_names)):
        values = summable = volume.data[..., channel].ravel()
        sizes = runs.sizes(count)[1:]
        if values.dtype.kind == "f" and (is_nan := np.isnan(values)).any():
            sizes, summable = sizes - totals(is_nan), np.where(is_nan, 0, values)
        sums = totals(summable)
        with np.errstate(invalid="ignore", divide="ignore"):
            table[f"{name}_mean"], table[f"{name}_sum"] = sums / sizes, sums
        for kind, function in ("min", np.fmin), ("max", np.fmax):
            extremes = np.full(count + 1, np.nan)
            function.at(extremes, runs.labels, _reduce_runs(function.reduceat, values, starts))
            table[f"{name}_{kind}"] = extremes[1:]
    return table


def _reduce_runs(reduceat: Callable[[Array, Ints], Array], values: Array, starts: Ints) -> Floats:
    """A million pixels at a time: NumPy holds the GIL meanwhile, and with it the window."""
    parts = np.array_split(starts, min(len(starts), 1 + len(values) // 1_000_000))
    stops = [*(part[0] for part in parts[1:]), len(values)]
    pieces = [reduceat(values[:stop], part) for part, stop in zip(parts, stops, strict=True)]
    return np.concatenate(pieces, dtype=float)


def _distinct(names: tuple[str, ...]) -> Iterator[str]:
    for number, name in enumerate(names):
        yield name.replace(" ", "_") + (f"_{number}" if names.count(name) > 1 else "")
