"""From a gesture on a result of any size to an edit."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from segapp.core.boxes import Box, box_at, hull, overlap, padded, shape_of
from segapp.core.edits import Edit, Gesture, Paint
from segapp.core.errors import ImageError
from segapp.engine.editing.corrected import Corrected
from segapp.engine.editing.editor import Editor
from segapp.engine.pixels.runs import encode

if TYPE_CHECKING:
    from segapp.analysis.result import Result


def edit_for(result: "Result", gesture: Gesture) -> Edit | None:
    """None where there is nothing to do."""
    spec = result.segmentation.spec
    if spec.traits.shares_ids and not (
        isinstance(gesture, Paint) and result.segmentation.held is not None
    ):
        others = " or ".join(f"'{name}'" for name in spec.needs)
        raise ImageError(f"The layer '{spec.name}' follows {others}. Make the correction there.")
    edit = _editor(result, gesture).edit_for(gesture)
    if edit and not isinstance(gesture, Paint):
        area = result.segmentation.frame.area_in(edit.box)
        if area is not None and not area.any():  # nothing of it would show
            return None
        if _is_cut_off(edit.box, result):
            raise ImageError(
                "That reaches out of the marked part. Move the view so that it lies inside."
            )
    return edit and replace(edit, mode=spec.settings.mode)


def preview_of(result: "Result", gesture: Gesture) -> Edit | None:
    return _editor(result, gesture).preview_of(gesture)


def _editor(result: "Result", gesture: Gesture) -> Editor:
    segmentation, corrected = result.segmentation, result.corrected
    t = segmentation.frame.t
    if not segmentation.is_tiled:
        return Editor(segmentation.pipeline, corrected, t, result.edits)
    box = _around(gesture, result)
    _, runs = encode(corrected.labels[box]).compacted()
    window = Corrected(runs.paint(), runs.census(), corrected.traits, box)
    return Editor(segmentation.pipeline_in(box), window, t, result.edits)


def _around(gesture: Gesture, result: "Result") -> Box:
    """A block of a tiled frame that holds the points, all that they lie in, and a margin."""
    frame, corrected = result.segmentation.frame, result.corrected
    voxels = np.floor(gesture.points).clip(0, np.subtract(frame.shape, 1)).astype(int).tolist()
    boxes = [box_at((0, y, x), (frame.shape[0], 1, 1)) for _, y, x in voxels]
    if labels := [label for voxel in voxels if (label := corrected.labels.at(*voxel))]:
        boxes.append(corrected.box(labels))
    return padded(hull(boxes), result.segmentation.margin, frame.shape)


def _is_cut_off(box: Box, result: "Result") -> bool:
    """Whether an object goes on past the part on show, so that only some of it would be changed."""
    segmentation = result.segmentation
    reach = padded(box, 1, segmentation.frame.shape)
    is_inside = shape_of(overlap(reach, segmentation.box)) == shape_of(reach)
    return segmentation.spec.traits.has_background and not is_inside
