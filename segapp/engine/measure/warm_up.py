"""Load or compile the kernels of the table's columns."""

import numpy as np

from segapp.core.boxes import whole_box
from segapp.engine.measure.hulls import find_corners, measure_hulls
from segapp.engine.measure.intensities import tally_intensities
from segapp.engine.measure.medians import find_medians
from segapp.engine.measure.members import find_members
from segapp.engine.measure.surface import find_surfaces
from segapp.engine.pixels.runs import encode


def warm_up_columns() -> None:
    labels, steps = np.ones((1, 2, 2), np.int32), (1.0, 1.0, 1.0)
    members = find_members(encode(labels), 1)
    values = members.gather(labels)
    tally_intensities(values, members.first_pixels)
    find_medians(values, members.first_pixels)
    for ndim in (2, 3):
        measure_hulls([find_corners(members, np.ones(1, int), (0, 0, 0))], 1, steps, ndim)
    find_surfaces(members, labels, whole_box(labels.shape), steps)
