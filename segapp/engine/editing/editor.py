"""Turn gestures into edits. Each returns None where there is nothing to do."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Ints, Labels
from segapp.core.errors import ImageError
from segapp.core.project import UNTOUCHED, Box, Edit, Point
from segapp.engine.editing import local, selections
from segapp.engine.editing.corrected import Corrected
from segapp.engine.editing.selections import Selection, box_around, draw_path
from segapp.engine.objects.pipeline import ObjectPipeline
from segapp.engine.objects.seams import refine_seams
from segapp.engine.pipeline import Pipeline
from segapp.engine.runs import encode
from segapp.engine.superpixels import describe


class Editor:
    """Gestures on plane `z` of the labels as they stand. In a stack, objects are taken whole."""

    def __init__(self, pipeline: Pipeline, corrected: Corrected, t: int, z: int) -> None:
        self.pipeline, self.z = pipeline, z
        self._corrected, self._labels, self._t = corrected, corrected.labels, t

    def is_inside(self, point: Point) -> bool:
        return 0 <= point[0] < self._labels.shape[1] and 0 <= point[1] < self._labels.shape[2]

    def label_at(self, point: Point) -> int:
        if not self.is_inside(point):
            return 0
        return int(self._labels[self.z, int(point[0]), int(point[1])])

    def split(self, point: Point, leeway: float = 1) -> Edit | None:
        """Cut an object or region along its own Fiedler vector."""
        label = self.label_at(point)
        if not label or self._corrected.sizes[label] < 4:
            return None
        box = self._corrected.box([label], margin=2)
        graph = local.graph_within(self.pipeline, box, self._labels[box] == label)
        if len(graph.graph) < 2:
            return None
        parts = graph.divide(leeway)
        if isinstance(self.pipeline, ObjectPipeline):
            signal, radius = local.local_planes(self.pipeline, box)[0], self.pipeline.seam_radius
            refined = refine_seams(encode(parts), signal, self.pipeline.volume.spacing, radius)
            parts = np.where((smooth := refined.paint()) > 0, smooth, parts)
        return self._edit(box, np.where(parts > 0, parts, UNTOUCHED))

    def finer(self, point: Point) -> Edit | None:
        return self.split(point, leeway=3)

    def coarser(self, point: Point) -> Edit | None:
        """Join a region or object with the neighbour that it is most firmly linked to."""
        label = self.label_at(point)
        if not label:
            return None
        box = self._corrected.box([label], margin=12)
        ids = np.union1d(0, self._labels[box])
        runs = encode(ids.searchsorted(self._labels[box]).astype(np.int32))
        nodes = describe(runs, len(ids) - 1, local.local_planes(self.pipeline, box))
        graph = local.link_neighbours(self.pipeline, box, nodes, looseness=2)
        other = local.strongest_neighbour(graph, int(ids.searchsorted(label)) - 1)
        return None if other is None else self._fix(np.array([label, ids[other + 1]]), 1)

    def split_along(self, points: Sequence[Point]) -> Edit | None:
        """Part whatever a line crosses. A line that stops just short of the rim is carried on."""
        crossed = self._crossed(points)
        if not len(crossed):
            return None
        box = self._corrected.box(crossed)
        labels = self._labels[box]
        pins, count = np.full(labels.shape, UNTOUCHED, np.int32), 0
        lines = [draw_path(box, path, 0) for path in (points, _lengthened(points))]
        for label in crossed.tolist():
            inside = labels == label
            least, whole = max(3, inside.sum() // 100), ndimage.label(inside)[1]
            for line in lines:
                pieces, _ = ndimage.label(inside & ~line)
                is_part = np.bincount(pieces.ravel()) >= least
                is_part[0] = False
                if is_part.sum() > whole:
                    parts = (np.cumsum(is_part) * is_part)[pieces]
                    nearest = ndimage.distance_transform_edt(parts == 0, None, False, True)
                    pins[inside] = count + parts[tuple(nearest)][inside]
                    count += is_part.sum()
                    break
        return self._edit(box, pins)

    def join(self, points: Sequence[Point], between: bool = True) -> Edit | None:
        """Make one of all that lies at the points, or with `between` on the path through them."""
        under = [self.label_at(point) for point in points]
        labels = self._crossed(points) if between else np.setdiff1d(under, 0)
        return self._fix(labels, 1) if len(labels) > 1 else None

    def delete(self, points: Sequence[Point]) -> Edit | None:
        labels = self._crossed(points)
        return self._fix(labels, 0) if len(labels) else None

    def add(self, point: Point) -> Edit | None:
        if (
            not isinstance(self.pipeline, ObjectPipeline)
            or not self.is_inside(point)
            or self.label_at(point)
        ):
            return None
        return self.paint(selections.object_at(self.pipeline, self._labels, self.z, point), None)

    def paint(self, selection: Selection, anchor: Point | None) -> Edit | None:
        """Add pixels to the object or region at `anchor`, or else make a new one of them."""
        return self._overlay(selection, self.label_at(anchor) if anchor else 0, 1)

    def erase(self, selection: Selection) -> Edit | None:
        if self._corrected.mode == "classes":
            return self.assign(selection, 0)
        return self._overlay(selection, 0, 0)

    def assign(self, selection: Selection, class_id: int) -> Edit | None:
        return self._edit(selection.box, np.where(selection.mask, class_id, UNTOUCHED))

    def patch_at(self, point: Point) -> Selection:
        """The connected part of a class at a point."""
        label = self.label_at(point)
        runs = encode((self._labels == label).astype(np.int32) * bool(label))
        pieces = runs.pieces()[0].paint()
        piece = pieces[self.z, int(point[0]), int(point[1])] if label else -1
        return Selection(tuple(slice(0, n) for n in pieces.shape), pieces == piece)

    def adopt(self, mask: Labels) -> Edit:
        """Take a whole mask from elsewhere in place of the labels."""
        if mask.shape != self._labels.shape:
            raise ImageError(
                f"The mask's shape is {mask.shape}, and the image's {self._labels.shape}."
            )
        if self._corrected.mode != "classes":
            runs = encode(mask)
            ids = np.union1d(0, runs.labels)
            is_binary = len(ids) == 2 and self._corrected.mode == "objects"
            mask = (
                runs.pieces()[0].paint() if is_binary else ids.searchsorted(mask).astype(np.int32)
            )
        elif mask.min() == 0:  # classes count from 1 here, and from 0 in many other programs
            mask = mask + 1
        return Edit(self._corrected.mode, self._t, (0, 0, 0), _compact(mask), by_hand=False)

    def _crossed(self, points: Sequence[Point]) -> Ints:
        box = box_around(self.pipeline, self.z, points, 0)
        return np.setdiff1d(self._labels[box][draw_path(box, points, 0)], 0)

    def _fix(self, labels: Ints, pin: int) -> Edit | None:
        box = self._corrected.box(labels)
        return self._edit(box, np.where(np.isin(self._labels[box], labels), pin, UNTOUCHED))

    def _overlay(self, selection: Selection, target: int, pin: int) -> Edit | None:
        """Pin a selection together with `target`. Objects that it bites into are fixed as left."""
        if not selection.mask.any():
            return None
        bitten = np.setdiff1d(self._labels[selection.box][selection.mask], [0, target])
        bitten = bitten if self._corrected.mode == "objects" else bitten[:0]
        whole = np.append(bitten, [target] if target else bitten[:0])
        boxes = [selection.box, *([self._corrected.box(whole)] if len(whole) else [])]
        box = tuple(
            slice(min(p.start for p in ps), max(p.stop for p in ps))
            for ps in zip(*boxes, strict=True)
        )
        labels = self._labels[box]
        chosen = np.zeros(labels.shape, bool)
        within = tuple(
            slice(s.start - b.start, s.stop - b.start)
            for s, b in zip(selection.box, box, strict=True)
        )
        chosen[within] = selection.mask
        rests = encode(labels * (np.isin(labels, bitten) & ~chosen)).pieces()[0].paint()
        pins = np.where(rests > 0, rests + pin, UNTOUCHED)
        pins[chosen | ((labels == target) & bool(target))] = pin
        return self._edit(box, pins)

    def _edit(self, box: Box, pins: Ints) -> Edit | None:
        tight = ndimage.find_objects((pins != UNTOUCHED).astype(np.uint8)) if pins.size else []
        if not tight:
            return None
        corner = tuple(
            outer.start + inner.start for outer, inner in zip(box, tight[0], strict=True)
        )
        return Edit(self._corrected.mode, self._t, corner, _compact(pins[tight[0]]))


def _compact(pins: Ints) -> Ints:
    return pins.astype(np.min_scalar_type(-int(pins.max()) - 2))


def _lengthened(points: Sequence[Point]) -> list[Point]:
    path = np.array(points)
    span = np.linalg.norm(path[-1] - path[0])
    ends = []
    for tip, inner in (path[0], path[len(path) // 2]), (path[-1], path[(len(path) - 1) // 2]):
        y, x = tip + (tip - inner) / (np.linalg.norm(tip - inner) or 1) * (span / 2 + 3)
        ends.append((y, x))
    return [ends[0], *points, ends[1]]
