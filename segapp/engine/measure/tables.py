"""The columns of a table, which agree with scikit-image's `regionprops`."""

from collections import Counter
from typing import Any

import numpy as np

from segapp.core.arrays import Spacing, Table
from segapp.core.volume import PixelSize, spacing_of
from segapp.engine.measure.tallies import Intensities, Shapes


class Units:
    """Micrometres if the image is calibrated along all its axes, and otherwise pixels."""

    def __init__(self, pixel_size_um: PixelSize, depth: int, in_pixels: bool = False) -> None:
        """`in_pixels` passes over the scale. Shapes still have their true proportions."""
        self.ndim = 3 if depth > 1 else 2
        self.is_calibrated = all(pixel_size_um[-self.ndim :]) and not in_pixels
        z, y, x = ((step or 1.0) if self.is_calibrated else 1.0 for step in pixel_size_um)
        self.steps: Spacing = (z if depth > 1 else 1.0), y, x
        """From one pixel to the next, in places and sizes."""
        self.strides = self.steps if self.is_calibrated else spacing_of(pixel_size_um, depth)
        """The same in lengths, for which a pixel means its width."""
        self.pixel = float(np.prod(self.steps))
        self.length = "um" if self.is_calibrated else "px"
        self.size = "area" if self.ndim == 2 else "volume"
        self.size_column = f"{self.size}_um{self.ndim}" if self.is_calibrated else f"{self.size}_px"

    def fractions(self, pixels: Any, analysed: int) -> dict[str, Any]:
        """Columns for numbers of pixels, as sizes and as fractions, with the denominator."""
        return {
            self.size_column: pixels * self.pixel,
            f"fraction_of_analysed_{self.size}": pixels / analysed,
            f"analysed_{self.size_column}": (pixels * 0 + analysed) * self.pixel,
        }


def shape_columns(shapes: Shapes, units: Units) -> Table:
    """Size, place and shape of labels 1..N, all of which occur."""
    ndim, length = units.ndim, units.length
    strides = units.strides[-ndim:]
    covariances = shapes.covariances[:, -ndim:, -ndim:] * np.outer(strides, strides)
    variances = np.linalg.eigvalsh(covariances).clip(0)
    axes = np.sqrt((16 if ndim == 2 else 20) * variances)

    table: Table = {units.size_column: shapes.sizes * units.pixel}
    if ndim == 2:
        table[f"perimeter_{length}"] = shapes.perimeters
    for name, values in zip("xyz"[:ndim], (shapes.centroids * units.steps).T[::-1], strict=False):
        table[f"centroid_{name}_{length}"] = values
    table[f"major_axis_{length}"] = axes[:, -1]
    table[f"minor_axis_{length}"] = axes[:, 0]
    with np.errstate(invalid="ignore", divide="ignore"):
        table["eccentricity"] = np.nan_to_num(np.sqrt(1 - variances[:, 0] / variances[:, -1]))
        if ndim == 2:
            areas = shapes.sizes * np.prod(strides)
            table["circularity"] = np.minimum(4 * np.pi * areas / shapes.perimeters**2, 1)
    table["neighbours"] = np.bincount(shapes.pairs.ravel(), minlength=len(shapes.sizes) + 1)[1:]
    return table


def intensity_columns(intensities: Intensities, channel_names: tuple[str, ...]) -> Table:
    """Raw mean, sum, minimum and maximum of every channel."""
    with np.errstate(invalid="ignore", divide="ignore"):
        means = intensities.sums / intensities.counts
    kinds = {
        "mean": means,
        "sum": intensities.sums,
        "min": intensities.lows,
        "max": intensities.highs,
    }
    return {
        f"{stem}_{kind}": values[:, channel]
        for channel, stem in enumerate(_column_stems(channel_names))
        for kind, values in kinds.items()
    }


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
