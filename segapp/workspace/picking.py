"""The objects that were last clicked in a stack, as solids for the turning view."""

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from segapp.core.arrays import Floats, Ints, Mask
from segapp.core.boxes import Shape, overlap, shape_of, whole_box
from segapp.render.solids import SAMPLES_ACROSS, Solids, solids_of
from segapp.workspace.events import Event
from segapp.workspace.outcome import Outcome
from segapp.workspace.workspace import Workspace

if TYPE_CHECKING:
    from segapp.analysis.result import Result

_MOST_NEIGHBOURS = 14
_REACH = 0.7  # how far neighbours are followed, as a share of the size of what is picked


class Picking:
    """Objects are picked by voxels and not by ids, so they stay so through edits and retuning."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._runner = workspace, workspace.add_runner()
        self._voxels: tuple[Shape, ...] = ()
        self._made_of: Outcome | None = None
        self.changed: Event[[Solids | None]] = Event()
        workspace.outcome_changed.connect(self._follow)

    def pick(self, voxel: Shape, adds: bool = False) -> None:
        self._voxels, self._made_of = (*self._voxels, voxel) if adds else (voxel,), None
        self._follow()

    def clear(self) -> None:
        self._voxels, self._made_of = (), None
        self._runner.cancel()
        self.changed.emit(None)

    def _follow(self) -> None:
        outcome = self._workspace.outcome
        if outcome is None:
            self.clear()
            return
        last = self._made_of
        is_fresh = last and have_same_labels(last.result, outcome.result)
        is_fresh = is_fresh and last and np.array_equal(last.colours, outcome.colours)
        if self._voxels and not (is_fresh or outcome.request.is_draft):
            self._made_of = outcome
            self._runner.submit("", partial(_solids_at, outcome, self._voxels), self.changed.emit)


def have_same_labels(first: "Result", second: "Result") -> bool:
    """Another plane or view of a frame has another result, in which ids still mean the same."""
    is_same = first.segmentation is second.segmentation and first.edits == second.edits
    return is_same and np.array_equal(first.numbering, second.numbering)


def voxel_in(labels: Ints, label: int, centre: Floats) -> Shape:
    """The voxel of a label nearest to its centre, which a bent object does not cover."""
    z, y, x = np.minimum(centre, np.subtract(labels.shape, 1)).astype(int).tolist()
    if labels[z, y, x] != label:
        for plane in sorted(range(len(labels)), key=lambda other: abs(other - z)):
            if len(places := np.argwhere(labels[plane] == label)):
                return plane, *places[((places - (y, x)) ** 2).sum(1).argmin()].tolist()
    return z, y, x


def _solids_at(outcome: Outcome, voxels: tuple[Shape, ...]) -> Solids | None:
    frame, corrected = outcome.request.frame, outcome.shown.result.corrected
    places = [(z, *local) for z, y, x in voxels if (local := frame.local((y, x)))]
    chosen = sorted({corrected.labels.at(*place) for place in places} - {0})
    if not chosen:
        return None
    box, spacing = corrected.box(chosen), np.array(frame.volume.spacing)
    size = (spacing * shape_of(box)).max()
    margins = np.ceil(_REACH * size / spacing).astype(int).tolist()
    wider = tuple(slice(a.start - n, a.stop + n) for a, n in zip(box, margins, strict=True))
    strides = [max(1, math.floor(size / SAMPLES_ACROSS / step)) for step in spacing]
    labels = corrected.labels[overlap(wider, whole_box(frame.volume.shape))]
    labels = np.ascontiguousarray(labels[tuple(slice(None, None, n) for n in strides)])
    is_chosen = np.isin(labels, chosen)
    if not is_chosen.any():  # specks that are far apart
        return None
    steps = tuple((spacing * strides).tolist())
    return solids_of(labels, steps, chosen, _touching(labels, is_chosen), outcome.colours)


def _touching(labels: Ints, is_chosen: Mask) -> list[int]:
    """The neighbours that share the most surface."""
    from scipy import ndimage

    rim = labels[ndimage.binary_dilation(is_chosen) & ~is_chosen]
    ids, counts = np.unique(rim[rim > 0], return_counts=True)
    return list(ids[np.argsort(-counts)[:_MOST_NEIGHBOURS]].tolist())
