"""Tell dim objects in a stack from patches of glowing cytoplasm, which have no edge."""

import numpy as np

from segapp.core.arrays import Floats, Ints, Mask
from segapp.engine.evidence.objects.hills import DIRECTIONS
from segapp.engine.evidence.objects.image import ObjectImage
from segapp.engine.pixels.resample import values_at, values_on_grid
from segapp.engine.superpixels.nodes import Superpixels

# They were chosen on drawn stacks, and on embryos whose polar bodies were dimmed.
_DIM = 0.12  # of the brightest objects' contrast
_SURROUNDINGS = 0.12  # of a part's own height; around an object it is darker than this
_BEYOND_RIM = 0.15  # diameters


def is_haze(image: ObjectImage, superpixels: Superpixels, parts: Ints) -> Mask:
    """For each part from 0. Edges are sought within planes, where optics keep them sharp."""
    levels, smoothed, areas = image.levels, image.smoothed_signal.values, superpixels.areas
    sizes = np.bincount(parts, areas) + 1e-9

    def mean(of_nodes: Floats) -> Floats:
        return np.bincount(parts, areas * of_nodes) / sizes

    centres = np.column_stack([mean(axis) for axis in superpixels.centroids.T])
    offsets = (superpixels.centroids - centres[parts]) * image.spacing
    radii = np.sqrt(2.5 * mean((offsets[:, 1:] ** 2).sum(1)))  # as for a ball
    reaches = radii + _BEYOND_RIM * image.diameter
    ring = centres[:, None] + reaches[:, None, None] * DIRECTIONS / image.spacing
    around = np.median(values_at(smoothed, ring.reshape(-1, 3)).reshape(len(sizes), -1), 1)
    floors = values_on_grid(levels.background, centres, smoothed.shape)
    heights = mean(superpixels.means[:, 0]) - floors
    is_dim = heights < _DIM * levels.statistics.top_contrast
    is_vague: Mask = around - floors > _SURROUNDINGS * heights
    return is_dim & is_vague
