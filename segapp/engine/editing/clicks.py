"""The object that a click means, among the labels as they stand and after the edits before it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Labels, Mask
from segapp.core.boxes import Box, box_at, corner_of, overlap, shape_of, within
from segapp.core.edits import UNTOUCHED, Edit, Voxel
from segapp.engine.editing.corrected import Corrected
from segapp.engine.editing.pointer import Pointed, ray_logits
from segapp.engine.editing.rays import Rays
from segapp.engine.editing.selections import Selection, spots_at
from segapp.engine.evidence.objects.network.detector import NetworkDetector
from segapp.engine.pipeline import Pipeline

# The first two were chosen by the share of objects mended in drawn and training images.
_ALIKE = 0.7  # the IoU from which an object is one that was tried before
_NEARLY_ALL = 0.7
_REMEMBERED = 8  # edits
_CRUMB = 0.12  # of the part that is cut out


@dataclass(frozen=True, eq=False)
class Click:
    pipeline: Pipeline
    corrected: Corrected
    history: Sequence[Edit]
    point: Voxel

    def is_on_newest(self) -> bool:
        """Whether it is on an object that the last edit made."""
        return any(self._pin_of(edit) > 0 for edit in self.history[-1:])

    def new_object(self, replaced: int) -> Selection | None:
        """The likeliest that has not been tried here. It may take the pixels of `replaced`."""
        tried = [edit for edit in self.history[-_REMEMBERED:] if self._pin_of(edit) > 0]
        first = None
        for candidate in self._candidates(replaced):
            if candidate.mask.any():
                if all(self._likeness(candidate, edit) < _ALIKE for edit in tried):
                    return candidate
                first = first or candidate
        return first

    def cut_out(self, label: int, box: Box) -> Labels | None:
        """In a label's box, 1 for the object at the click and from 2 for what is left of it."""
        pointed = self._pointed(host=label)
        if pointed is None:
            return None
        inside = self.corrected.labels[box] == label
        chosen = pointed.pixels(box, inside, next(pointed.sizes())[1])
        if self.is_on_newest() and chosen.sum() > _NEARLY_ALL * inside.sum():
            # What was just made is still too large, so its likelier half is tried.
            half = np.median(pointed.rays.spread(pointed.logits, box)[inside[0]])
            chosen = pointed.pixels(box, inside, float(half))
        rests = ndimage.label(inside & ~chosen)[0]
        is_part = np.bincount(rests.ravel()) > max(_CRUMB * chosen.sum(), 3)
        is_part[0] = False
        if chosen.sum() < 4 or not is_part.any():
            return None
        parts: Labels = (np.cumsum(is_part, dtype=np.int32) * is_part)[rests] + inside
        return parts

    def _candidates(self, replaced: int) -> Iterator[Selection]:
        def free_in(box: Box) -> Mask:
            labels = self.corrected.labels[box]
            return np.asarray((labels == 0) | (labels == replaced))

        if pointed := self._pointed(replaced=replaced):
            for box, level in pointed.sizes():
                yield Selection(box, pointed.pixels(box, free_in(box), level))
        if self.pipeline.objects:
            yield from spots_at(self.pipeline.objects.pixels, free_in, self.point)

    def _pointed(self, host: int = 0, replaced: int = 0) -> Pointed | None:
        """Only a network has answers to go by, and the rays lie in a plane."""
        objects = self.pipeline.objects
        if not (objects and isinstance(objects.detector, NetworkDetector)):
            return None
        if objects.pixels.ndim == 3:
            return None
        rays = Rays(objects.detector, self.point[1:])
        labels = self.corrected.labels[rays.box][0]
        is_labelled = labels > 0
        is_host, cleared = (is_labelled & (labels == label) for label in (host, replaced))
        others = is_labelled & ~is_host & ~cleared
        for edit in self.history[-1:]:
            cleared |= self._pins_in(edit, rays.box)[0] == 0
        sizes = self.corrected.sizes[1:]
        usual = float(np.median(sizes[sizes > 0])) if sizes.any() else objects.pixels.typical_size
        return Pointed(rays, ray_logits(rays.describe(is_host, others, cleared, usual)))

    def _pins_in(self, edit: Edit, box: Box) -> Labels:
        placed = box_at(np.add(corner_of(box), corner_of(self.corrected.place)), shape_of(box))
        pins, shared = np.full(shape_of(box), UNTOUCHED, np.int32), overlap(edit.box, placed)
        if edit.by_hand and all(shape_of(shared)):
            pins[within(shared, placed)] = edit.pins[within(shared, edit.box)]
        return pins

    def _pin_of(self, edit: Edit) -> int:
        return int(self._pins_in(edit, box_at(map(int, self.point), (1, 1, 1))).item())

    def _likeness(self, candidate: Selection, edit: Edit) -> float:
        pin = self._pin_of(edit)
        both = (candidate.mask & (self._pins_in(edit, candidate.box) == pin)).sum()
        return float(both / (candidate.mask.sum() + (edit.pins.unpack() == pin).sum() - both))
