"""Turn gestures into edits."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Ints, Labels
from segapp.core.boxes import Box, corner_of, hull, whole_box, within
from segapp.core.edits import (
    UNTOUCHED,
    Add,
    Delete,
    Edit,
    Gesture,
    Join,
    JoinNeighbour,
    Paint,
    Point,
    Split,
    Voxel,
)
from segapp.core.labels import PackedLabels
from segapp.core.section import Section
from segapp.core.settings import TRAITS, Mode
from segapp.engine.editing import local, selections
from segapp.engine.editing.corrected import Corrected
from segapp.engine.editing.selections import Selection, Stroke
from segapp.engine.pipeline import Pipeline
from segapp.engine.pixels.runs import encode
from segapp.engine.superpixels.nodes import describe

Pins = tuple[Box, Ints]


class Editor:
    """Gestures on the labels as they stand. In a stack, objects are taken whole.

    The pipeline and the labels cover the same block of the image. Gestures and edits are in the
    image's coordinates, and all between in the block's.
    """

    def __init__(self, pipeline: Pipeline, corrected: Corrected, t: int) -> None:
        self._pipeline, self._corrected, self._t = pipeline, corrected, t
        self._labels, self._traits = corrected.labels, corrected.traits

    def edit_for(self, gesture: Gesture) -> Edit | None:
        """None where there is nothing to do."""
        return self._as_edit(self._pins_for(self._localised(gesture)))

    def preview_of(self, gesture: Gesture) -> Edit | None:
        """As `edit_for`, but of a stroke only the pixels that it picks out."""
        if not isinstance(gesture, Paint):
            return self.edit_for(gesture)
        selection = self._select(self._localised(gesture), gesture.tool, gesture.radius)
        if selection is None:
            return None
        return self._as_edit(_filled(selection, 0 if gesture.erases else 1))

    def _localised(self, gesture: Gesture) -> Gesture:
        points = np.subtract(gesture.points, corner_of(self._corrected.place))
        return replace(gesture, points=tuple(map(tuple, points.tolist())))

    def _pins_for(self, gesture: Gesture) -> Pins | None:
        if isinstance(gesture, Paint):
            return self._paint(gesture)
        if not self._traits.are_instances:
            return None
        first, is_click = gesture.points[0], len(gesture.points) == 1
        match gesture:
            case Split(leeway=leeway):
                return self._split(first, leeway) if is_click else self._split_along(gesture)
            case Join(is_path=is_path):
                under = [self._label_at(point) for point in gesture.points]
                labels = self._crossed(gesture) if is_path else np.setdiff1d(under, 0)
                return self._fix(labels, 1) if len(labels) > 1 else None
            case JoinNeighbour():
                return self._join_neighbour(first)
            case Add():
                return self._add(first)
            case Delete():
                labels = self._crossed(gesture)
                return self._fix(labels, 0) if len(labels) else None
        raise TypeError(f"{gesture} is no gesture that an editor knows.")

    def _is_inside(self, point: Voxel) -> bool:
        return all(0 <= p < side for p, side in zip(point, self._labels.shape, strict=True))

    def _label_at(self, point: Voxel) -> int:
        return self._labels.at(*map(int, point)) if self._is_inside(point) else 0

    def _crossed(self, gesture: Gesture) -> Ints:
        stroke = self._stroke(gesture)
        box = stroke.box(0)
        return np.setdiff1d(self._labels[box][stroke.draw(box, 0)], 0)

    def _stroke(self, gesture: Gesture) -> Stroke:
        """A drag stays in the plane in which it began."""
        section = Section(gesture.axis, math.floor(gesture.points[0][gesture.axis]))
        return Stroke(self._pipeline.volume, section, [section.project(p) for p in gesture.points])

    def _split(self, point: Voxel, leeway: float) -> Pins | None:
        pipeline, label = self._pipeline, self._label_at(point)
        if not label or self._corrected.sizes[label] < 4:
            return None
        box = self._corrected.box([label], margin=2)
        graph = local.graph_within(pipeline, box, self._labels[box] == label)
        if len(graph.graph) < 2:
            return None
        parts = graph.divide(leeway)
        if pipeline.objects:
            heights = np.ascontiguousarray(pipeline.objects.clustered[0][box])
            refined = pipeline.objects.with_true_seams(encode(parts), heights)
            parts = np.where((smooth := refined.paint()) > 0, smooth, parts)
        return box, np.where(parts > 0, parts, UNTOUCHED)

    def _split_along(self, gesture: Gesture) -> Pins | None:
        """A line that stops just short of the rim is carried on."""
        crossed, stroke = self._crossed(gesture), self._stroke(gesture)
        if not len(crossed):
            return None
        box = self._corrected.box(crossed)
        labels = self._labels[box]
        pins, count = np.full(labels.shape, UNTOUCHED, np.int32), 0
        longer = replace(stroke, points=_lengthened(stroke.points))
        lines = stroke.draw(box, 0), longer.draw(box, 0)
        for label in crossed.tolist():
            inside = labels == label
            least, whole = max(3, inside.sum() // 100), ndimage.label(inside)[1]
            for line in lines:
                pieces, _ = ndimage.label(inside & ~line)
                is_part = np.bincount(pieces.ravel()) >= least
                is_part[0] = False
                if is_part.sum() > whole:
                    parts = (np.cumsum(is_part) * is_part)[pieces]
                    nearest = ndimage.distance_transform_edt(
                        parts == 0,
                        stroke.volume.spacing,
                        return_distances=False,
                        return_indices=True,
                    )
                    pins[inside] = count + parts[tuple(nearest)][inside]
                    count += is_part.sum()
                    break
        return box, pins

    def _join_neighbour(self, point: Voxel) -> Pins | None:
        label = self._label_at(point)
        if not label:
            return None
        box = self._corrected.box([label], margin=12)
        ids, runs = encode(self._labels[box]).compacted()
        nodes = describe(runs, len(ids) - 1, local.local_planes(self._pipeline, box))
        graph = local.link_neighbours(self._pipeline, box, nodes, looseness=2)
        other = local.strongest_neighbour(graph, int(ids.searchsorted(label)) - 1)
        return None if other is None else self._fix(np.array([label, ids[other + 1]]), 1)

    def _add(self, point: Voxel) -> Pins | None:
        objects = self._pipeline.objects
        is_free = self._is_inside(point) and not self._label_at(point)
        if not (is_free and objects):
            return None
        spot = selections.object_at(objects.pixels, self._labels, point)
        return self._lay_over(spot, target=0, pin=1)

    def _paint(self, gesture: Paint) -> Pins | None:
        selection = self._select(gesture, gesture.tool, gesture.radius)
        if selection is None:
            return None
        if not self._traits.are_instances:
            return _filled(selection, 0 if gesture.erases else gesture.class_id)
        if gesture.erases:
            return self._lay_over(selection, 0, 0)
        # Among regions every point is in one, so what the wand picks out is a region of its own.
        extends = gesture.tool != "wand" or self._traits.has_background
        return self._lay_over(selection, self._label_at(gesture.points[0]) if extends else 0, 1)

    def _select(self, gesture: Gesture, tool: str, radius: float) -> Selection | None:
        stroke = self._stroke(gesture)
        if tool == "brush":
            return selections.brush(stroke, radius)
        if tool == "snapping brush":
            return selections.snapping_brush(self._pipeline, stroke, radius)
        if not self._is_inside(gesture.points[0]):
            return None
        if tool == "wand":
            return selections.wand(
                self._pipeline, replace(stroke, points=stroke.points[:1]), radius
            )
        return self._patch_at(gesture.points[0])

    def _patch_at(self, point: Voxel) -> Selection | None:
        """The connected part of a class at a point."""
        if not self._label_at(point):
            return None
        box = whole_box(self._labels.shape)
        pieces = encode(self._labels[box]).pieces()[0].paint()
        return Selection(box, pieces == pieces[tuple(map(int, point))])

    def _fix(self, labels: Ints, pin: int) -> Pins:
        box = self._corrected.box(labels)
        return box, np.where(np.isin(self._labels[box], labels), np.int8(pin), UNTOUCHED)

    def _lay_over(self, selection: Selection, target: int, pin: int) -> Pins | None:
        """Pin a selection together with `target`. Objects that it bites into are fixed as left."""
        if not selection.mask.any():
            return None
        bitten = np.setdiff1d(self._labels[selection.box][selection.mask], [0, target])
        bitten = bitten if self._traits.has_background else bitten[:0]
        whole = np.append(bitten, [target] if target else bitten[:0])
        box = hull([selection.box, self._corrected.box(whole)]) if len(whole) else selection.box
        labels = self._labels[box]
        chosen = np.zeros(labels.shape, bool)
        chosen[within(selection.box, box)] = selection.mask
        rests = encode(labels * (np.isin(labels, bitten) & ~chosen)).pieces()[0].paint()
        pins = np.where(rests > 0, rests + pin, UNTOUCHED)
        pins[chosen | ((labels == target) & bool(target))] = pin
        return box, pins

    def _as_edit(self, found: Pins | None) -> Edit | None:
        if found is None or not found[1].size:
            return None
        box, pins = found
        tight = ndimage.find_objects((pins != UNTOUCHED).astype(np.uint8))
        if not tight:
            return None
        corner = np.sum([corner_of(b) for b in (self._corrected.place, box, tight[0])], axis=0)
        mode = self._pipeline.settings.mode
        return Edit(mode, self._t, tuple(corner.tolist()), PackedLabels.of(pins[tight[0]]))


def adopted(mask: Labels, mode: Mode, t: int) -> Edit:
    """An edit that puts a frame's whole mask from elsewhere in place of the labels."""
    traits = TRAITS[mode]
    if traits.are_instances:
        ids, runs = encode(mask).compacted()
        is_binary = len(ids) == 2 and traits.has_background
        mask = (runs.pieces()[0] if is_binary else runs).paint()
    elif mask.min() == 0:  # classes count from 1 here, and from 0 in many other programs
        mask = mask + 1
    return Edit(mode, t, (0, 0, 0), PackedLabels.of(mask), by_hand=False)


def _filled(selection: Selection, pin: int) -> Pins:
    return selection.box, np.where(selection.mask, np.int16(pin), UNTOUCHED)


def _lengthened(points: Sequence[Point]) -> list[Point]:
    path = np.array(points)
    span = np.linalg.norm(path[-1] - path[0])
    ends = []
    for tip, inner in (path[0], path[len(path) // 2]), (path[-1], path[(len(path) - 1) // 2]):
        y, x = tip + (tip - inner) / (np.linalg.norm(tip - inner) or 1) * (span / 2 + 3)
        ends.append((y, x))
    return [ends[0], *points, ends[1]]
