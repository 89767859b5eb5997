"""Take uneven light out of the superpixels' means."""

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Floats
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

_FEWEST_BORDERS = 200
_ROUNDS = 4
_LEAST_GAIN = 0.08  # nats; evenly lit micrographs gained up to 0.06, and shaded drawings 0.4
_LEAST_CONTRAST = 3.0  # with less left over, the slope itself is what the image shows


def without_shading(superpixels: Superpixels, borders: Borders) -> Floats:
    """The means less a quadratic surface, if that sharpens their histogram."""
    means, areas = superpixels.means, superpixels.areas
    if len(borders.pairs) < _FEWEST_BORDERS:
        return means
    surface = _fit_surface(superpixels, borders)
    evened: Floats = means - surface + areas @ surface / areas.sum()
    channel = surface.std(0).argmax()
    gain = _entropy(means[:, channel], areas) - _entropy(evened[:, channel], areas)
    return evened if gain > _LEAST_GAIN and evened.std(0).max() > _LEAST_CONTRAST else means


def _fit_surface(superpixels: Superpixels, borders: Borders) -> Floats:
    """To the small steps between neighbours. Large ones part materials, and hardly count."""
    places = superpixels.centroids[:, 1:]
    y, x = ((places - places.mean(0)) / (places.std(0) + 1)).T
    terms = np.column_stack([y, x, y * y, x * x, y * x])
    first, second = borders.pairs.T
    slopes = terms[first] - terms[second]
    misfits = steps = superpixels.means[first] - superpixels.means[second]
    for _ in range(_ROUNDS):
        squared = np.einsum("ij,ij->i", misfits, misfits)
        weighted = slopes.T / (1 + squared / (2 * np.median(squared) + 1e-6)) ** 2
        coefficients = np.linalg.lstsq(weighted @ slopes, weighted @ steps, rcond=1e-9)[0]
        misfits = steps - slopes @ coefficients
    surface: Floats = terms @ coefficients
    return surface


def _entropy(values: Floats, areas: Floats) -> float:
    """Of the histogram, in bins of one unit."""
    counts = np.pad(np.bincount((values - values.min()).astype(int), areas), 6)
    shares = ndimage.gaussian_filter1d(counts, 1.5) / areas.sum() + 1e-12
    return -float(shares @ np.log(shares))
