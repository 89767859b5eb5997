"""Where each cell ends within its territory. Only this is redone when a slider moves."""

from dataclasses import dataclass, replace

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, frozen
from segapp.core.volume import Volume
from segapp.engine.derived.nearest import Nearest, distances_to_own
from segapp.engine.derived.seeds import Nuclei
from segapp.engine.pixels.runs import ROW, START, Runs, encode

_LOGITS_PER_DETECTION = 1.5
# Far from its nucleus a cell needs more evidence. Chosen on the sets of tests/benchmarks/cells.py.
_PULL = 1.5
_NEUTRAL, _NEAREST = 0.37, 0.05  # cell diameters


@dataclass(frozen=True, eq=False)
class Claims:
    """For each pixel, the nucleus that it may go to, the odds that it does, and how far that is."""

    owners: Labels
    logits: Floats
    distances: Floats
    """Infinite outside the analysis area."""


def weigh_claims(
    volume: Volume,
    territories: Labels,
    logits: Floats,
    nuclei: Nuclei,
    nearest: Nearest,
    diameter: float,
) -> Claims:
    is_nucleus = nuclei.labels > 0
    owners = np.where(is_nucleus, nuclei.labels, territories)
    distances = distances_to_own(owners, nuclei.runs, nearest, volume.spacing)
    odds = np.log((distances + _NEAREST * diameter) * (1 / (_NEUTRAL * diameter)))
    odds *= -_PULL
    odds += logits
    np.copyto(odds, np.inf, where=is_nucleus)
    if volume.area is not None:
        np.copyto(distances, np.inf, where=~volume.area)
    return Claims(owners, odds, distances)


def draw_rims(claims: Claims, nuclei: Nuclei, detection: float, distance: float) -> Labels:
    """The claims that hold and are connected to their nucleus, with the seeds' own ids."""
    barred = len(nuclei.ids)  # a label of its own, so that no hole is filled there
    labels = claims.owners * (claims.logits > -_LOGITS_PER_DETECTION * detection)
    np.copyto(labels, barred, where=claims.distances > np.float32(distance))
    runs = _without_holes(_attached(encode(labels), nuclei.runs, barred))
    return runs.relabelled(np.append(nuclei.ids, 0)).paint()


def _attached(runs: Runs, nuclei: Runs, barred: int) -> Runs:
    """Clear the pieces of cells that hold no pixel of a nucleus."""
    pieces, count = runs.pieces()
    holders = _starts(runs).searchsorted(_starts(nuclei)[nuclei.labels > 0], "right") - 1
    kept = np.append(holders, np.flatnonzero(runs.labels == barred))
    owners = np.zeros(count + 1, np.int32)
    owners[pieces.labels[kept]] = runs.labels[kept]
    return pieces.relabelled(owners)


def _starts(runs: Runs) -> Ints:
    starts: Ints = runs.spans[:, ROW].astype(np.int64) * runs.shape[2] + runs.spans[:, START]
    return starts


def _without_holes(runs: Runs) -> Runs:
    """A gap that one label encloses takes that label."""
    gaps, count = runs.relabelled(np.arange(runs.labels.max() + 1) == 0).pieces()
    first, second = runs.contacts.T
    gap = np.maximum(gaps.labels[first], gaps.labels[second])
    around = np.maximum(runs.labels[first], runs.labels[second])
    is_shore = (gap > 0) & (around > 0)
    gap, around = gap[is_shore], around[is_shore]
    fills = np.zeros(count + 1, np.int32)
    fills[gap] = around
    fills[gap[fills[gap] != around]] = 0
    fills[gaps.labels[gaps.on_edge()]] = 0
    return replace(runs, labels=frozen(runs.labels + fills[gaps.labels]))
