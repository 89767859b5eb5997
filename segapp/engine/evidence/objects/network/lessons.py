"""An image with its labels, and how far those can be trusted."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Labels, Mask
from segapp.core.model import Subject
from segapp.core.settings import Settings
from segapp.core.volume import Volume, channel_indices
from segapp.engine.evidence.objects.network.answers import shown_plane
from segapp.engine.evidence.objects.network.crops import LabelledPlane, labelled_plane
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
    corrected: Mask | None = None
    """If the labels are a result that was partly corrected: where. The rest may be wrong."""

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
            if self.corrected is not None:
                plane = _focused(plane, resize_labels(self.corrected[z], shape))
            planes.append(plane)
        return planes

    def score(self, labels: Labels) -> tuple[float, float]:
        """F1 at IoU 0.5, and its mean over stricter ones too."""
        whole = compare(self.truth, labels)
        if self.corrected is None:
            return whole.f1(), whole.quality("objects")
        # The corrections count as half. Elsewhere, finding more or fewer is no fault.
        mended = compare(_within(self.truth, self.corrected), _within(labels, self.corrected))
        counts = whole.count, whole.true_count
        agreement = whole.f1() * sum(counts) / 2 / max(min(counts), 1)
        return ((agreement + mended.f1()) / 2,) * 2


def corrected_in(truth: Labels, result: Labels) -> Mask | None:
    """Where labels differ from a result, if they were plainly made from it."""
    table = overlaps(truth, result)
    is_same = table.of_objects & (table.ious > _SAME)
    if is_same.sum() < max(_LEAST_SAME * np.count_nonzero(table.second_sizes[1:]), 3):
        return None
    differs: Mask = ~np.isin(truth, np.append(table.firsts[is_same], 0))
    differs |= ~np.isin(result, np.append(table.seconds[is_same], 0))
    return differs if differs.any() else None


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
