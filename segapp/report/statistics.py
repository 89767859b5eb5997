"""Groups compared with images as the replicates. The window and the report both show these."""

import math
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.report.grouping import Grouping
from segapp.report.measures import Values


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    images: Ints
    """The indices of those that have a value."""
    mean: float
    """Of the images' means, so that a crowded image counts no more than another."""
    sd: float
    margin: float
    """Half of the 95% confidence interval, by Student's t; NaN with fewer than two images."""
    objects: Floats


def compare(values: Values, grouping: Grouping) -> list[Group]:
    from scipy.special import stdtrit

    order = np.argsort(values.owners, kind="stable")
    ends = np.bincount(values.owners, minlength=len(values.means)).cumsum()
    by_image, groups = np.split(values.objects[order], ends[:-1]), []
    for name, members in grouping.items():
        images = np.array(members)[~np.isnan(values.means[members])]
        means, count = values.means[images], len(images)
        mean = float(means.mean()) if count else math.nan
        sd = float(means.std(ddof=1)) if count > 1 else math.nan
        margin = float(stdtrit(count - 1, 0.975)) * sd / math.sqrt(count) if count > 1 else sd
        objects = np.concatenate([by_image[index] for index in members])
        groups.append(Group(name, images, mean, sd, margin, objects))
    return groups


def percentiles(sizes: Floats) -> list[float]:
    """D10, D50 and D90, by number."""
    return np.percentile(sizes, [10, 50, 90]).tolist() if len(sizes) else [math.nan] * 3
