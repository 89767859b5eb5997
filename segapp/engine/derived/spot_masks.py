"""Draw each spot as a small ellipsoid around its place between the pixels."""

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Mask
from segapp.engine.derived.peaks import Filtered, Peaks, z_blur
from segapp.engine.jit import kernel
from segapp.engine.pixels.resample import values_at

HALF_MAXIMUM = 2.355
"""The full width at half maximum of a Gaussian, in deviations."""

_LEAST_RADIUS = 1.7  # pixels; a smaller mask pulls the centre of brightness to a pixel's middle
_WIDTHS = 0.75, 2.0  # of the typical one; beyond them noise or a neighbour is likelier the cause


def draw_spots(
    image: Filtered, peaks: Peaks, diameter: float, parents: Labels | None, area: Mask | None
) -> Labels:
    """Label the peaks from 1. Each keeps to its parent, and to its side of a neighbour."""
    pixels, shape, spacing = peaks.pixels, image.response.shape, image.spacing
    axes = np.eye(3, dtype=int)
    top = values_at(image.response, pixels)[:, None]
    before, after = (
        np.column_stack([values_at(image.response, pixels + side * axis) for axis in axes])
        for side in (-1, 1)
    )
    curvatures = np.maximum(2 * top - before - after, 1e-6 * top)
    centres = pixels + ((after - before) / (2 * curvatures)).clip(-0.49, 0.49)

    widths = (HALF_MAXIMUM * peaks.widths).clip(*np.multiply(_WIDTHS, diameter))
    radii = widths[:, None] / 2 / spacing
    # Optics stretch a spot along Z, by a factor that only the spot itself tells.
    variances = top[:, 0] / curvatures[:, 0] - z_blur(image.scale, spacing) ** 2
    radii[:, 0] = (HALF_MAXIMUM / 2 * np.sqrt(variances.clip(0))).clip(radii[:, 0], 3 * radii[:, 0])
    owners, places, distances = _cover(centres, radii.clip(_LEAST_RADIUS), np.array(shape))

    own_places = np.ravel_multi_index(tuple(pixels.T), shape)
    is_allowed = np.ones(len(places), bool)
    if parents is not None:
        is_allowed &= parents.take(places) == parents.take(own_places)[owners]
    if area is not None:
        is_allowed &= area.take(places % area.size)
    order = np.flatnonzero(is_allowed)[np.argsort(-distances[is_allowed], kind="stable")]
    labels = np.zeros(shape, np.int32)
    labels.put(places[order], owners[order] + 1)  # the nearest is written last
    labels.put(own_places, np.arange(1, len(pixels) + 1))
    return labels


@kernel
def _cover(centres: Floats, radii: Floats, shape: Ints) -> tuple[Ints, Ints, Floats]:
    """For each pixel of each ellipsoid: which that is, the flat index, and how far out it lies."""
    most = 0
    for i in range(len(radii)):
        most += int(2 * radii[i, 0] + 1) * int(2 * radii[i, 1] + 1) * int(2 * radii[i, 2] + 1)
    owners, places, distances = np.empty(most, np.int32), np.empty(most, np.int64), np.empty(most)
    count, first, past = 0, np.empty(3, np.int64), np.empty(3, np.int64)
    for i in range(len(centres)):
        centre, radius = centres[i], radii[i]
        for axis in range(3):
            first[axis] = max(int(np.floor(centre[axis] - radius[axis])) + 1, 0)
            past[axis] = min(int(np.ceil(centre[axis] + radius[axis])), shape[axis])
        for z in range(first[0], past[0]):
            for y in range(first[1], past[1]):
                for x in range(first[2], past[2]):
                    distance = ((z - centre[0]) / radius[0]) ** 2
                    distance += ((y - centre[1]) / radius[1]) ** 2
                    distance += ((x - centre[2]) / radius[2]) ** 2
                    if distance < 1:
                        owners[count], distances[count] = i, distance
                        places[count] = (z * shape[1] + y) * shape[2] + x
                        count += 1
    return owners[:count], places[:count], distances[:count]
