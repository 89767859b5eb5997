"""Turn gestures into edits."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Ints, Labels, Mask, Spacing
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
from segapp.engine.editing import local, loops, selections
from segapp.engine.editing.clicks import Click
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

    def __init__(
        self, pipeline: Pipeline, corrected: Corrected, t: int, history: Sequence[Edit]
    ) -> None:
        """`history` holds the edits so far, so that a click need not repeat one."""
        self._pipeline, self._corrected, self._t = pipeline, corrected, t
        self._history = history
        self._labels, self._traits = corrected.labels, corrected.traits

    def edit_for(self, gesture: Gesture) -> Edit | None:
        """None where there is nothing to do."""
        return self._as_edit(self._pins_for(self._localised(gesture)))

    def preview_of(self, gesture: Gesture) -> Edit | None:
        """As `edit_for`, but of a stroke only the pixels that it picks out."""
        if not isinstance(gesture, Paint) or self._loop_of(gesture):
            return self.edit_for(gesture)
        if gesture.tool == "brush":  # its tool draws it
            return None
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
                return self._add(first) if is_click else self._add_within(gesture)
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

    def _click(self, point: Voxel) -> Click:
        return Click(self._pipeline, self._corrected, self._history, point)

    def _loop_of(self, gesture: Paint) -> loops.Loop | None:
        """Among classes a stroke teaches, and what it goes round may be something else."""
        if "brush" not in gesture.tool or gesture.erases or not self._traits.are_instances:
            return None
        return loops.loop_of(self._stroke(gesture), gesture.radius)

    def _split(self, point: Voxel, leeway: float) -> Pins | None:
        label = self._label_at(point)
        if not label or self._corrected.sizes[label] < 4:
            return None
        box = self._corrected.box([label], margin=2)
        parts = self._click(point).cut_out(label, box) if leeway == 1 else None
        if parts is None:
            parts = local.divided(self._pipeline, box, self._labels[box] == label, leeway)
        return None if parts is None else (box, np.where(parts > 0, parts, UNTOUCHED))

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
            for line in lines:
                if (parts := _parted(inside, line, stroke.volume.spacing)) is not None:
                    pins[inside] = count + parts[inside]
                    count += parts.max()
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
        """On the object that was just made, another is tried in its place."""
        click, label = self._click(point), self._label_at(point)
        if not self._is_inside(point) or (label and not click.is_on_newest()):
            return None
        found = click.new_object(replaced=label)
        if found is None:
            return None
        return self._lay_over(found, target=0, pin=1, dropped=[label] if label else [])

    def _add_within(self, gesture: Gesture) -> Pins | None:
        stroke, objects = self._stroke(gesture), self._pipeline.objects
        loop = loops.loop_of(stroke) or loops.loop_in_box(stroke)
        if loop is None:  # the hand slipped
            return self._add(gesture.points[0])
        found = loops.snapped(self._pipeline, loop)
        if objects and objects.pixels.ndim == 3:
            found = selections.through_stack(objects.pixels, stroke, found)
        return self._encircled(found, target=0)

    def _paint_loop(self, loop: loops.Loop, target: int) -> Pins | None:
        found = loops.snapped(self._pipeline, loop)
        if target:
            drawn, is_own = loop.filled(), self._labels[loop.box] == target
            # The rim that the object has already is not the one that is meant.
            gains = 3 * (found.mask & ~is_own).sum() > (drawn.mask & ~is_own).sum()
            if not (gains and (ndimage.binary_dilation(found.mask) & is_own).any()):
                found = drawn
        return self._encircled(found, target)

    def _encircled(self, found: Selection, target: int) -> Pins | None:
        """An object that lies mostly inside gives way, and one that is only grazed stays whole."""
        if not self._traits.has_background:
            return self._lay_over(found, target, 1)
        labels = self._labels[found.box]
        ids, counts = np.unique(labels[found.mask], return_counts=True)
        is_other, shares = (ids > 0) & (ids != target), counts / self._corrected.sizes[ids].clip(1)
        grazed = ids[is_other & (shares < 0.5) & (counts < 0.25 * counts.sum())]
        spared = Selection(found.box, found.mask & ~np.isin(labels, grazed))
        dropped = ids[is_other & (shares > 0.7)]
        return self._lay_over(spared, target, 1, dropped.tolist())

    def _erase(self, selection: Selection, stroke: Stroke) -> Pins | None:
        """In a stack, an object whose section is parted is parted in all planes."""
        found = self._lay_over(selection, 0, 0)
        if found is None or self._labels.shape[0] == 1 or not self._traits.has_background:
            return found
        box, pins = found
        labels, plane = (
            self._labels[box],
            stroke.section.counted_from(corner_of(box)).box(pins.shape),
        )
        gap = pins[plane] == 0
        for label in np.setdiff1d(labels[plane][gap], 0).tolist():
            inside, spacing = labels == label, stroke.volume.spacing
            if _parted(inside[plane], gap, spacing) is not None:
                parts = _parted(inside, np.broadcast_to(gap, inside.shape), spacing)
                if parts is not None:
                    pins = np.where(inside & (pins > 0), pins.max() + parts, pins)
        ids, dense = np.unique(np.append([UNTOUCHED, 0], pins), return_inverse=True)
        return box, dense[2:].reshape(pins.shape) + ids[0]

    def _paint(self, gesture: Paint) -> Pins | None:
        if loop := self._loop_of(gesture):
            # Among regions every point is in one, so what is circled is a region of its own.
            begun_in = self._label_at(gesture.points[0]) if self._traits.has_background else 0
            return self._paint_loop(loop, begun_in)
        selection = self._select(gesture, gesture.tool, gesture.radius)
        if selection is None:
            return None
        if not self._traits.are_instances:
            return _filled(selection, 0 if gesture.erases else gesture.class_id)
        if gesture.erases:
            return self._erase(selection, self._stroke(gesture))
        # So is what the wand picks out.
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

    def _lay_over(
        self, selection: Selection, target: int, pin: int, dropped: Sequence[int] = ()
    ) -> Pins | None:
        """Pin a selection together with `target`.

        Objects that it bites into are fixed as left, but of those `dropped` nothing is left.
        """
        if not selection.mask.any():
            return None
        bitten = np.setdiff1d(self._labels[selection.box][selection.mask], [0, target])
        bitten = bitten if self._traits.has_background else bitten[:0]
        whole = np.setdiff1d([*bitten, target, *dropped], 0)
        box = hull([selection.box, self._corrected.box(whole)]) if len(whole) else selection.box
        labels = self._labels[box]
        chosen = np.zeros(labels.shape, bool)
        chosen[within(selection.box, box)] = selection.mask
        is_left = np.isin(labels, np.setdiff1d(bitten, dropped)) & ~chosen
        rests = encode(labels * is_left).pieces()[0].paint()
        pins = np.where(rests > 0, rests + pin, UNTOUCHED)
        pins[np.isin(labels, dropped)] = 0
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


def _parted(inside: Mask, line: Mask, spacing: Spacing) -> Labels | None:
    """For each pixel the nearest of the parts from 1, if a line cuts more than crumbs off."""
    pieces, _ = ndimage.label(inside & ~line)
    is_part = np.bincount(pieces.ravel()) >= max(3, inside.sum() // 100)
    is_part[0] = False
    if is_part.sum() <= ndimage.label(inside)[1]:
        return None
    parts: Labels = (np.cumsum(is_part, dtype=np.int32) * is_part)[pieces]
    nearest = ndimage.distance_transform_edt(
        parts == 0, spacing, return_distances=False, return_indices=True
    )
    return np.asarray(parts[tuple(nearest)])


def _lengthened(points: Sequence[Point]) -> list[Point]:
    path = np.array(points)
    span = np.linalg.norm(path[-1] - path[0])
    ends = []
    for tip, inner in (path[0], path[len(path) // 2]), (path[-1], path[(len(path) - 1) // 2]):
        y, x = tip + (tip - inner) / (np.linalg.norm(tip - inner) or 1) * (span / 2 + 3)
        ends.append((y, x))
    return [ends[0], *points, ends[1]]
