"""Cells around nuclei: the seeded solution on a graph of superpixels.

The network and the graph depend only on where there are nuclei, the walk on which is which, and
nothing but the rims on the sliders.
"""

import math
from dataclasses import dataclass

from segapp.core.arrays import Labels
from segapp.core.fields import AUTO
from segapp.core.model import NetworkModel
from segapp.core.settings import Settings
from segapp.core.volume import Volume, channel_indices
from segapp.engine.cache import StageCache
from segapp.engine.derived.cell_graph import build_graph
from segapp.engine.derived.cell_rims import Claims, draw_rims, weigh_claims
from segapp.engine.derived.cell_size import cell_diameter, steadied, usual_reach
from segapp.engine.derived.cytoplasm import Glow, cell_logits, cell_signal, find_glow, is_blank
from segapp.engine.derived.found import Found
from segapp.engine.derived.nearest import find_nearest
from segapp.engine.derived.seeds import Nuclei, number_nuclei, typical_diameter
from segapp.engine.derived.territories import share_out
from segapp.engine.evidence.objects.network.answers import ask
from segapp.engine.evidence.objects.network.inputs import Presentation, as_channels
from segapp.engine.evidence.objects.network.presenting import presentations

_CONTEXT = 2.0  # cell diameters around a cell that bear on it


@dataclass(frozen=True)
class CellEstimates:
    presentation: Presentation
    diameter: float
    """Of a typical cell, in pixels along X."""
    reach: float
    """The automatic `distance`."""
    glow: Glow
    is_blank: bool


def grow_cells(
    volume: Volume,
    seeds: Labels,
    settings: Settings,
    network: NetworkModel,
    run: StageCache,
    estimates: CellEstimates | None = None,
) -> Found[CellEstimates]:
    """Grow a cell from each seed, which holds all of it that is analysed and has its id."""
    nuclei = run(number_nuclei, seeds, volume.area)
    estimates = estimates or _estimate(volume, nuclei, settings, network, run)
    distance = estimates.reach if settings.distance == AUTO else settings.distance
    if len(nuclei.ids) == 1 or estimates.is_blank:
        labels = run(Nuclei.with_own_ids, nuclei)
    else:
        claims = _claims(volume, nuclei, network, run, estimates)
        labels = run(draw_rims, claims, nuclei, settings.detection, distance)
    channels = estimates.presentation.channels
    used = {"channels": channels, "detection": settings.detection, "distance": distance}
    margin = (distance + _CONTEXT * estimates.diameter) / min(volume.spacing[1:])
    return Found(labels, used, estimates, math.ceil(margin))


def _estimate(
    volume: Volume, nuclei: Nuclei, settings: Settings, network: NetworkModel, run: StageCache
) -> CellEstimates:
    shown = run(_presentation, volume, channel_indices(volume.channel_names, settings.channels))
    nucleus_diameter = steadied(run(typical_diameter, nuclei.labels, volume.spacing))
    diameter = run(cell_diameter, volume, nuclei.mask(run), nucleus_diameter, shown, network)
    signal = run(cell_signal, volume, shown, diameter)
    distances = run(find_nearest, nuclei.labels, volume.spacing).distances
    glow = run(find_glow, signal, distances, nucleus_diameter, volume.mask)
    reach = run(usual_reach, distances, nucleus_diameter, diameter)
    blank = run(is_blank, signal, distances, shown, diameter)
    return CellEstimates(shown, diameter, reach, glow, blank)


def _presentation(volume: Volume, channels: tuple[int, ...]) -> Presentation:
    """As the preset shows them, but with none taken for the nuclear channel."""
    way = presentations(volume, channels, "cells")[0]
    return way if way.second is None else as_channels(volume, way.channels)


def _claims(
    volume: Volume, nuclei: Nuclei, network: NetworkModel, run: StageCache, known: CellEstimates
) -> Claims:
    mask, diameter = nuclei.mask(run), known.diameter
    signal = run(cell_signal, volume, known.presentation, diameter)
    answers = run(ask, network, volume, known.presentation, diameter, mask)
    logits = run(cell_logits, answers, signal, known.glow)
    graph = run(build_graph, volume, answers, signal, logits, mask, diameter, known.glow)
    nearest = run(find_nearest, nuclei.labels, volume.spacing)
    territories = run(share_out, graph, nearest, diameter, volume.spacing)
    return run(weigh_claims, volume, territories, logits, nuclei, nearest, diameter)
