"""An image with its labels, and how far those can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Labels, Mask
from segapp.core.lazy import lazy
from segapp.core.model import Subject
from segapp.core.settings import Settings
from segapp.core.volume import Volume, channel_indices
from segapp.engine.evidence.objects.network.answers import shown_plane
from segapp.engine.evidence.objects.network.crops import (
    LabelledPlane,
    labelled_plane,
)
from segapp.engine.evidence.objects.network.inputs import Presentation
from segapp.engine.evidence.objects.network.presenting import present_as_labelled
from segapp.engine.evidence.objects.network.targets import UNKNOWN
from segapp.engine.measure.scores import compare, overlaps
from segapp.engine.pixels.resample import finest_step, resize, resize_labels

_SAME = 0.97  # an IoU that no drawing by hand reaches
_LEAST_SAME = 0.3  # of the objects, for labels to count as a corrected result
_UNCHECKED = 0.1  # how much a label counts that nobody has corrected
_MOST_PLANES = 24  # of one stack


@dataclass(frozen=True, eq=False)
class Lesson:
    volume: Volume
    truth: Labels
    source: Labels | None = None
    """The result from which the labels were made. Where it was not corrected, it may be wrong."""

    @lazy
    def _corrected(self) -> Mask:
        assert self.source is not None
        return _differing(self.truth, self.source, _SAME)

    @lazy
    def _mistakes(self) -> Mask:
        """The corrections without the objects that they only touched, if there are others."""
        assert self.source is not None
        places = _differing(self.truth, self.source, 0.5)
        return places if places.any() else self._corrected

    def presentation(self, subject: Subject, settings: Settings) -> Presentation:
        channels = channel_indices(self.volume.channel_names, settings.channels)
        return present_as_labelled(self.volume, self.truth, subject, channels)

    def planes(self, shown: Presentation) -> list[LabelledPlane]:
        """On square pixels. A stack gives some of its planes that have objects."""
        volume, filled = self.volume, np.flatnonzero(self.truth.any((1, 2)))
        zooms = np.array(volume.spacing[1:]) / finest_step(volume.spacing)
        shape = tuple(np.rint(zooms * volume.shape[1:]).astype(int))
        planes = []
        for z in filled[:: 1 + len(filled) // _MOST_PLANES] if len(filled) else [0]:
            truth = (
                self.truth[z]
                if volume.area is None
                else np.where(volume.area, self.truth[z], UNKNOWN)
            )
            plane = labelled_plane(
                resize(shown_plane(volume, z, shown), shape), resize_labels(truth, shape)
            )
            if self.source is not None:
                plane = _focused(plane, resize_labels(self._corrected[z], shape))
            planes.append(plane)
        return planes

    def score(self, labels: Labels) -> tuple[float, float]:
        """F1 at IoU 0.5, and its mean over stricter ones too."""
        whole = compare(self.truth, labels)
        if self.source is None:
            return whole.f1(), whole.quality("objects")
        mended = compare(_within(self.truth, self._mistakes), _within(labels, self._mistakes))
        counts = whole.count, whole.true_count
        agreement = whole.f1() * sum(counts) / 2 / max(min(counts), 1)  # more or fewer is no fault
        return ((agreement + mended.f1()) / 2,) * 2


def source_among(results: Sequence[Labels], truth: Labels) -> Labels | None:
    """The result from which labels were plainly made by corrections, if there is one."""

    def is_source(result: Labels) -> bool:
        table = overlaps(truth, result)
        same = np.count_nonzero(table.of_objects & (table.ious > _SAME))
        return bool(same >= max(_LEAST_SAME * np.count_nonzero(table.second_sizes[1:]), 3))

    changes = [(_differing(truth, x, _SAME).sum(), x) for x in results if is_source(x)]
    return min(((n, x) for n, x in changes if n), key=itemgetter(0), default=(0, None))[1]


def _differing(truth: Labels, result: Labels, iou: float) -> Mask:
    """The objects of either that none of the other overlaps by more than `iou`."""
    table = overlaps(truth, result)
    is_same = table.of_objects & (table.ious > iou)
    differs: Mask = ~np.isin(truth, np.append(table.firsts[is_same], 0))
    differs |= ~np.isin(result, np.append(table.seconds[is_same], 0))
    return differs


def _within(labels: Labels, places: Mask) -> Labels:
    sizes = np.bincount(labels.ravel())
    is_within = np.bincount(labels[places], minlength=len(sizes)) > sizes / 2
    return labels * is_within[labels]


def _focused(plane: LabelledPlane, corrected: Mask) -> LabelledPlane:
    """Most crops are taken at the corrections."""
    places, count = ndimage.label(corrected)
    if not count:
        return replace(plane, trust=np.full(corrected.shape, _UNCHECKED, np.float32))
    centres = np.array(ndimage.center_of_mass(corrected, places, range(1, count + 1)))
    is_near = ndimage.maximum_filter(corrected, 1 + 2 * round(plane.diameter / 6))
    return replace(
        plane, centres=centres, trust=np.where(is_near, 1, _UNCHECKED).astype(np.float32)
    )
