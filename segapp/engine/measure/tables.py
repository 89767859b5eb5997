"""The columns of a table, which agree with scikit-image's `regionprops`."""

from collections import Counter
from typing import Any

import numpy as np

from segapp.core.arrays import Floats, Ints, Spacing, Table
from segapp.core.volume import PixelSize, spacing_of
from segapp.engine.measure.tallies import Shapes

_FEW = 300  # objects, whose pairs cost far less than importing SciPy's tree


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


def ellipse_of(shapes: Shapes, units: Units) -> Table:
    """The major and minor axis, eccentricity and orientation, from the second moments."""
    ndim = units.ndim
    strides = units.strides[-ndim:]
    covariances = shapes.covariances[:, -ndim:, -ndim:] * np.outer(strides, strides)
    variances = np.linalg.eigvalsh(covariances).clip(0)
    axes = np.sqrt((16 if ndim == 2 else 20) * variances)
    with np.errstate(invalid="ignore", divide="ignore"):
        eccentricities = np.nan_to_num(np.sqrt(1 - variances[:, 0] / variances[:, -1]))
    # Rounding must not turn a symmetric shape, or tiles and a whole image would disagree.
    least = 1e-9 * variances[:, -1]
    shear, excess = (
        np.where(abs(term) > least, term, 0)
        for term in (2 * covariances[:, -2, -1], covariances[:, -2, -2] - covariances[:, -1, -1])
    )
    is_round = (shear == 0) & (excess == 0)
    return {
        "major": axes[:, -1],
        "minor": axes[:, 0],
        "eccentricity": eccentricities,
        "orientation": np.where(is_round, -np.pi / 4, np.arctan2(shear, excess) / 2),
    }


def circularities(shapes: Shapes, units: Units) -> Floats:
    areas = shapes.sizes * np.prod(units.strides[1:])
    with np.errstate(invalid="ignore", divide="ignore"):
        ratios: Floats = np.minimum(4 * np.pi * areas / shapes.perimeters**2, 1)
    return ratios


def equivalent_diameters(pixels: Ints, units: Units) -> Floats:
    """Of the circles or spheres of the same size."""
    sizes = pixels * np.prod(units.strides[-units.ndim :])
    diameters: Floats = (2 * units.ndim * sizes / np.pi) ** (1 / units.ndim)
    return diameters


def count_neighbours(shapes: Shapes) -> Ints:
    return np.bincount(shapes.pairs.ravel(), minlength=len(shapes.sizes) + 1)[1:]


def nearest_distances(places: Floats) -> Floats:
    """From each row's place to the nearest other. NaN if there is none."""
    if len(places) < 2:
        return np.full(len(places), np.nan)
    distances: Floats
    if len(places) <= _FEW:
        squares = sum((along - along[:, None]) ** 2 for along in places.T)
        distances = np.sqrt(np.partition(squares, 1)[:, 1])
    else:
        from scipy.spatial import KDTree

        distances = KDTree(places, balanced_tree=False).query(places, [2])[0][:, 0]
    return distances


def column_stems(names: tuple[str, ...]) -> list[str]:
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
