"""A layer's table in one frame. A column is worked out when it is first read."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from segapp.analysis.blocks import Blocks
from segapp.analysis.brightness import Brightness
from segapp.analysis.geometry import Geometry
from segapp.core.arrays import Array, Floats, Ints, Mask
from segapp.core.columns import Column, Columns
from segapp.core.layer import class_name
from segapp.engine.measure.stains import STAINS
from segapp.engine.measure.tables import (
    Units,
    circularities,
    column_stems,
    count_neighbours,
    equivalent_diameters,
    nearest_distances,
)
from segapp.engine.measure.tallies import Shapes

if TYPE_CHECKING:
    from segapp.analysis.result import Result

_Lazy = dict[str, Callable[[], Array]]


class Measured:
    """`table` has a row for each id from 1. An object without pixels has size 0, and else NaN."""

    def __init__(self, table: Columns, geometry: Geometry | None, brightness: Brightness) -> None:
        self.table, self._geometry, self._brightness = table, geometry, brightness

    @property
    def shapes(self) -> Shapes | None:
        """Classes have none."""
        return self._geometry.shapes if self._geometry else None

    def background(self) -> Floats:
        """The level of the frame's empty ground in each channel, whatever the layer."""
        return self._brightness.background.levels


def measure(result: "Result") -> Measured:
    segmentation, units, count = result.segmentation, result.units, result.row_count
    traits, sizes = segmentation.spec.traits, result.sizes
    runs = None if segmentation.is_tiled else result.runs
    blocks = Blocks(segmentation, result.source, runs, sizes)
    geometry, brightness = Geometry(blocks, units), Brightness(blocks)

    levels: _Lazy = {}
    further: _Lazy = {}
    for channel, stem in enumerate(column_stems(result.image.channel_names)):
        levels |= _level_columns(brightness, channel, stem)
        further |= _further_columns(brightness, channel, stem)
    if result.image.is_rgb:
        further |= {
            f"{stain}_density": partial(lambda row: brightness.stains[row], STAINS.index(stain))
            for stain in ("DAB", "haematoxylin")
        }

    table: dict[str, Column] = {"label": np.arange(1, count + 1)}
    if not traits.are_instances:
        names = segmentation.spec.class_names
        table["class"] = np.array([class_name(names, c) for c in range(1, count + 1)], object)
        table["pieces"] = geometry.pieces
        table |= units.fractions(sizes, result.analysed_pixels) | levels | further
        return Measured(Columns(table), None, brightness)

    @cache
    def centres() -> Floats:
        plain = geometry.shapes.centroids
        return brightness.centres(plain) if traits.are_points else plain

    def where_present(columns: _Lazy) -> _Lazy:
        return {name: partial(_blanked, column, sizes > 0) for name, column in columns.items()}

    table[units.size_column] = sizes * units.pixel
    table |= where_present(_moment_columns(geometry, centres, units) | levels)
    if traits.has_background:
        table["doubt"] = np.where(sizes > 0, result.doubts, np.nan)
    table["edited"] = result.edited
    table |= where_present(further | _form_columns(geometry, centres, sizes, units))
    return Measured(Columns(table), geometry, brightness)


def _blanked(column: Callable[[], Array], is_present: Mask) -> Array:
    values = column()
    return np.where(is_present, values, np.nan) if values.dtype.kind == "f" else values


def _level_columns(brightness: Brightness, channel: int, stem: str) -> _Lazy:
    tally = partial(brightness.intensities, channel)
    return {
        f"{stem}_mean": lambda: tally().means,
        f"{stem}_sum": lambda: tally().sums,
        f"{stem}_min": lambda: tally().lows,
        f"{stem}_max": lambda: tally().highs,
    }


def _further_columns(brightness: Brightness, channel: int, stem: str) -> _Lazy:
    tally = partial(brightness.intensities, channel)

    def ground() -> float:
        return float(brightness.background.levels[channel])

    return {
        f"{stem}_median": partial(brightness.medians, channel),
        f"{stem}_sd": lambda: tally().deviations,
        f"{stem}_mean_corrected": lambda: tally().means - ground(),
        f"{stem}_sum_corrected": lambda: tally().sums - ground() * tally().counts,
    }


def _moment_columns(geometry: Geometry, centres: Callable[[], Floats], units: Units) -> _Lazy:
    def centroids(axis: int) -> Floats:
        return centres()[:, axis] * units.steps[axis]

    length, is_flat = units.length, units.ndim == 2
    columns: _Lazy = {f"perimeter_{length}": lambda: geometry.shapes.perimeters} if is_flat else {}
    for name in "xyz"[: units.ndim]:
        columns[f"centroid_{name}_{length}"] = partial(centroids, "zyx".index(name))
    columns[f"major_axis_{length}"] = lambda: geometry.ellipses["major"]
    columns[f"minor_axis_{length}"] = lambda: geometry.ellipses["minor"]
    columns["eccentricity"] = lambda: geometry.ellipses["eccentricity"]
    if is_flat:
        columns["circularity"] = lambda: circularities(geometry.shapes, units)
    columns["neighbours"] = lambda: count_neighbours(geometry.shapes)
    return columns


def _form_columns(
    geometry: Geometry, centres: Callable[[], Floats], sizes: Ints, units: Units
) -> _Lazy:
    def nearest() -> Floats:
        distances = np.full(len(sizes), np.nan)
        distances[sizes > 0] = nearest_distances(centres()[sizes > 0] * units.strides)
        return distances

    length = units.length
    columns: _Lazy = {
        f"equivalent_diameter_{length}": partial(equivalent_diameters, sizes, units),
        f"feret_max_{length}": lambda: geometry.hulls.longest,
        f"feret_min_{length}": lambda: geometry.hulls.narrowest,
        "solidity": lambda: sizes / geometry.hulls.sizes,
    }
    if units.ndim == 2:
        columns["orientation"] = lambda: geometry.ellipses["orientation"]
    else:
        columns[f"surface_area_{'um2' if units.is_calibrated else 'px'}"] = geometry.surfaces
    return columns | {f"nearest_neighbour_{length}": nearest}
