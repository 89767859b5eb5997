"""Cells as nuclei expanded by a distance, for tissue in which nothing marks their borders."""

import math
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Labels, Mask
from segapp.core.fields import AUTO
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.derived.found import Found
from segapp.engine.derived.nearest import Nearest, find_nearest
from segapp.engine.derived.seeds import typical_diameter

_SHARE = 0.3  # of the nuclei's diameter: a convention, which gives 3 µm around a nucleus of 10


@dataclass(frozen=True)
class ExpansionEstimates:
    nucleus_diameter: float


def expand(
    volume: Volume,
    seeds: Labels,
    settings: Settings,
    run: StageCache,
    estimates: ExpansionEstimates | None = None,
) -> Found[ExpansionEstimates]:
    """Give each pixel within `distance` of a seed the id of the nearest, as `expand_labels`."""
    estimates = estimates or ExpansionEstimates(run(typical_diameter, seeds, volume.spacing))
    distance = settings.distance
    if distance == AUTO:
        distance = float(max(round(_SHARE * estimates.nucleus_diameter), 1))
    labels = run(_within, run(find_nearest, seeds, volume.spacing), distance, volume.area)
    margin = math.ceil(distance / min(volume.spacing[1:]))
    return Found(labels, {"distance": distance}, estimates, margin)


def _within(nearest: Nearest, distance: float, area: Mask | None) -> Labels:
    is_near = nearest.distances <= np.float32(distance)
    if area is not None:
        is_near &= area
    labels: Labels = nearest.labels * is_near
    return labels
