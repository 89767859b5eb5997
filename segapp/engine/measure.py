"""Measurements of each label, which agree with scikit-image's `regionprops`."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from segapp.core.arrays import Array, Floats, Ints, Labels
from segapp.core.volume import Volume
from segapp.engine.borders import find_borders
from segapp.engine.perimeter import find_perimeters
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
        perimeters = find_perimeters(labels[0], count, *units.steps)
        table[f"perimeter_{units.length}"] = perimeters
    for name, values in zip("xyz", centroids.T[::-1], strict=False):
        table[f"centroid_{name}_{units.length}"] = values
    table[f"major_axis_{units.length}"] = axes[:, -1]
    table[f"minor_axis_{units.length}"] = axes[:, 0]
    with np.errstate(invalid="ignore", divide="ignore"):
        table["eccentricity"] = np.nan_to_num(np.sqrt(1 - variances[:, 0] / variances[:, -1]))
        if units.ndim == 2:
            table["circularity"] = np.minimum(4 * np.pi * sizes * units.pixel / perimeters**2, 1)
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


def measure_intensities(runs: Runs, volume: Volume, count: int) -> Table:
    """Raw mean, sum, minimum and maximum of every channel for labels 1..count. NaN is skipped."""
    starts = runs.spans[:, ROW].astype(np.int64) * runs.shape[2] + runs.spans[:, START]

    def totals(values: Array) -> Floats:
        sums = _reduce_runs(partial(np.add.reduceat, dtype=float), values, starts)
        return np.bincount(runs.labels, sums, count + 1)[1:].astype(float)

    table: Table = {}
    for channel, name in enumerate(_column_stems(volume.channel_names)):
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


def _column_stems(names: tuple[str, ...]) -> list[str]:
    """What each channel's columns begin with. Names that would clash get their channel's number.

    Case does not tell columns apart, since spreadsheets and databases ignore it.
    """
    stems = [name.replace(" ", "_") for name in names]
    uses = Counter(stem.casefold() for stem in stems)
    taken = {stem for stem, count in uses.items() if count == 1}
    for number, stem in enumerate(stems):
        if uses[stem.casefold()] > 1:
            while (stem := f"{stem}_{number}").casefold() in taken:
                pass
            stems[number] = stem
            taken.add(stem.casefold())
    return stems
