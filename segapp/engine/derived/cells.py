"""Cells around nuclei."""

import math
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Labels
from segapp.core.fields import AUTO
from segapp.core.model import NetworkModel
from segapp.core.settings import Settings
from segapp.core.volume import Volume, channel_indices
from segapp.engine.cache import StageCache
from segapp.engine.derived.found import Found
from segapp.engine.derived.nearest import Nearest, find_nearest
from segapp.engine.derived.seeds import typical_diameter
from segapp.engine.evidence.objects.network.answers import ask, foreground_logits
from segapp.engine.evidence.objects.network.inputs import Presentation, as_channels
from segapp.engine.pixels.runs import encode


@dataclass(frozen=True)
class CellEstimates:
    presentation: Presentation
    diameter: float


def grow_cells(
    volume: Volume,
    seeds: Labels,
    settings: Settings,
    network: NetworkModel,
    run: StageCache,
    estimates: CellEstimates | None = None,
) -> Found[CellEstimates]:
    """Grow one cell from each seed, with its id."""
    channels = channel_indices(volume.channel_names, settings.channels)
    estimates = estimates or CellEstimates(
        run(as_channels, volume, channels), 2.2 * run(typical_diameter, seeds, volume.spacing)
    )
    answers = run(ask, network, volume, estimates.presentation, estimates.diameter)
    distance = round(estimates.diameter) if settings.distance == AUTO else settings.distance
    nearest, logits = run(find_nearest, seeds, volume.spacing), run(foreground_logits, answers)
    labels = run(_cells, volume, nearest, logits, settings.detection, distance)
    used = {"channels": channels, "detection": settings.detection, "distance": distance}
    return Found(labels, used, estimates, math.ceil(distance + 2 * estimates.diameter))


def _cells(
    volume: Volume, nearest: Nearest, logits: Floats, detection: float, distance: float
) -> Labels:
    is_seed = nearest.distances == 0
    inside = is_seed | (logits > -1.5 * detection) & (nearest.distances <= distance)
    labels = nearest.labels * (inside if volume.area is None else inside & volume.area)
    pieces = encode(labels).pieces()[0].paint()
    kept: Labels = labels * np.isin(pieces, np.unique(pieces[is_seed]))
    return kept
