"""Pixels that a gesture picks out, before anything is done with them."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from segapp.core.arrays import Floats, Ints, Mask
from segapp.core.boxes import (
    Box,
    Shape,
    box_at,
    corner_of,
    overlap,
    padded,
    shape_of,
    whole_box,
    within,
)
from segapp.core.edits import Point, Voxel
from segapp.core.section import Section
from segapp.core.volume import Volume
from segapp.engine.editing.local import link_everything, local_planes, local_superpixels
from segapp.engine.evidence.objects.image import ObjectImage
from segapp.engine.pipeline import Pipeline

_FAINT_EDGE = 6.0  # on the planes' scale of 0 to 100


@dataclass(frozen=True, eq=False)
class Selection:
    box: Box
    mask: Mask


@dataclass(frozen=True, eq=False)
class Stroke:
    """A path in one plane of a volume. Lengths are in steps along X, so a brush is truly round."""

    volume: Volume
    section: Section
    points: Sequence[Point]
    """Rows and columns of the section."""

    @property
    def steps(self) -> tuple[float, float]:
        return self.section.project(self.volume.spacing)

    def box(self, reach: float) -> Box:
        """The pixels of its plane that are within `reach` of it."""
        corners = np.array([self.section.voxel(point) for point in self.points])
        beside = self.section.lift(reach / self.steps[0], reach / self.steps[1], 0.0)
        return _box_around(self.volume, corners, np.array(beside))

    def draw(self, box: Box, radius: float) -> Mask:
        """With round ends, in every plane of a box that is parallel to its own."""
        rows, columns = self.section.project(box)
        places = np.floor(self.points).astype(int) - (rows.start, columns.start)
        shape = self.section.project(shape_of(box))
        if self.steps == (1, 1) or not int(radius):
            plane = _line(shape, places, int(radius))
        else:
            plane = _oblong_line(shape, places, int(radius) + 0.5, self.steps)
        return np.broadcast_to(self.section.thicken(plane), shape_of(box))


def _box_around(volume: Volume, voxels: Floats, reach: Floats) -> Box:
    start, stop = np.floor(voxels.min(0) - reach), np.floor(voxels.max(0) + reach) + 1
    limits = zip(start, stop, volume.shape, strict=True)
    return tuple(slice(int(np.clip(a, 0, n)), int(np.clip(b, 0, n))) for a, b, n in limits)


def _line(shape: Shape, places: Ints, reach: int) -> Mask:
    canvas = Image.new("L", (shape[1], shape[0]))
    draw, corners = ImageDraw.Draw(canvas), [(x, y) for y, x in places.tolist()]
    draw.line(corners * (2 if len(corners) == 1 else 1), 1, 2 * reach + 1)
    for corner in corners if reach else ():
        draw.circle(corner, reach, 1)
    return np.asarray(canvas).reshape(shape) > 0


def _oblong_line(shape: Shape, places: Ints, reach: float, steps: tuple[float, float]) -> Mask:
    margin = np.ceil(reach / np.array(steps)).astype(int)  # the path may run just outside
    middle = _line(tuple((shape + 2 * margin).tolist()), places + margin, 0)
    is_near = (ndimage.distance_transform_edt(~middle, steps) <= reach) & middle.any()
    return np.asarray(is_near[box_at(margin, shape)])


def brush(stroke: Stroke, radius: float) -> Selection:
    box = stroke.box(radius + 0.5)
    return Selection(box, stroke.draw(box, radius))


def snapping_brush(pipeline: Pipeline, stroke: Stroke, radius: float) -> Selection:
    """The superpixels that a stroke's middle crosses, or that it half covers."""
    size = pipeline.inputs.pixel_count / pipeline.n_segments
    box = stroke.box(radius + 3 * np.sqrt(size))
    superpixels = pipeline.superpixel_labels[box]
    if pipeline.objects and superpixels.size:  # its own omit the background
        superpixels = local_superpixels(pipeline, box, None, max(size, 9)).runs.paint()
    ids, nodes = np.unique(superpixels, return_inverse=True)
    covered = np.bincount(nodes[stroke.draw(box, radius)], minlength=len(ids))
    is_chosen = 2 * covered > np.bincount(nodes.ravel())
    is_chosen[nodes[stroke.draw(box, 0)]] = True
    return Selection(box, (is_chosen & (ids > 0))[nodes])


def wand(pipeline: Pipeline, click: Stroke, radius: float) -> Selection:
    """Where heat from a point has spread when, unhindered, it would have come `radius` pixels."""
    # The reach grows in steps, so that the graph mostly holds still during a drag.
    reach = 2 ** np.ceil(np.log2(max(2 * radius, 16)))
    box, side, section = click.box(reach), reach / 14, click.section
    # A wide graph needs only some of the pixels, since its edge is refined afterwards.
    stride = max(int(side / max(click.steps) / 4), 1)
    thinned = tuple(slice(part.start, part.stop, stride) for part in box)
    pixel_area = math.prod(click.steps) * stride**2
    superpixels = local_superpixels(pipeline, thinned, None, side**2 / pixel_area)
    nodes = superpixels.runs.paint() - 1
    pixel = np.floor(section.voxel(click.points[0])).astype(int)
    seed = int(nodes[tuple((pixel - corner_of(box)) // stride)])
    heat = link_everything(pipeline, thinned, superpixels).heat(seed, (radius / side) ** 2)
    order = np.argsort(-heat, kind="stable")
    is_chosen = np.zeros(len(heat), bool)
    is_chosen[order] = np.cumsum(superpixels.areas[order]) * pixel_area <= np.pi * radius**2
    is_chosen &= heat > 0.15 * (heat @ heat) / heat.sum()
    is_chosen[seed] = True
    (few,) = ndimage.find_objects(is_chosen[nodes].astype(np.uint8))
    few = padded(few, math.ceil(side / min(click.steps) / stride), nodes.shape)
    corner = np.multiply(corner_of(few), stride) + corner_of(box)
    box = overlap(box, box_at(corner, np.multiply(shape_of(few), stride)))
    blocks = section.flatten(is_chosen[nodes[few]]).repeat(stride, 0).repeat(stride, 1)
    blocks = blocks[whole_box(section.project(shape_of(box)))]
    return _with_true_edge(pipeline, click, Selection(box, section.thicken(blocks)), side)


def _with_true_edge(pipeline: Pipeline, click: Stroke, rough: Selection, side: float) -> Selection:
    """From a selection of superpixels that are `side` across, the piece at the click."""
    section, widths = click.section, tuple(2 * math.ceil(side / step) + 1 for step in click.steps)
    planes = [section.flatten(plane) for plane in local_planes(pipeline, rough.box)]
    blocks, is_clicked = section.flatten(rough.mask), section.flatten(click.draw(rough.box, 0))
    pieces = ndimage.label((_odds_of_belonging(planes, blocks, widths) > 0) | is_clicked)[0]
    piece = pieces == pieces[is_clicked][0]
    if 4 * piece.sum() < blocks.sum():  # the click was on a speck, or on the very edge
        piece = blocks
    return Selection(
        rough.box, section.thicken(without_holes(piece) if pipeline.objects else piece)
    )


def without_holes(plane: Mask) -> Mask:
    """SciPy's `binary_fill_holes` takes several times as long."""
    rest = ndimage.label(np.pad(~plane, 1, constant_values=True))[0]
    return np.asarray(rest[1:-1, 1:-1] != 1)


def _odds_of_belonging(planes: list[Floats], chosen: Mask, widths: tuple[int, ...]) -> Floats:
    """Near the rim, a pixel goes to the side that it looks like, or else to the nearer."""
    stride = 1 + min(widths) // 8  # means over a window need few of its pixels

    def mean(values: Floats) -> Floats:
        return np.asarray(ndimage.uniform_filter(values, [w // stride | 1 for w in widths]))

    def enlarged(few: Floats) -> Floats:
        size = few.shape[1] * stride, few.shape[0] * stride
        full = Image.fromarray(few).resize(size, Image.Resampling.BILINEAR)
        return np.asarray(full)[: chosen.shape[0], : chosen.shape[1]]

    inside = chosen[::stride, ::stride].astype(np.float32)
    share = mean(inside)
    is_near = (share > 0.02) & (share < 0.98)
    odds = enlarged(share - np.float32(0.5)).copy()
    # What lies close to the rough rim may be on the wrong side of it, and counts for little.
    inner, outer = (
        [mean(plane[::stride, ::stride] * sure) / (mean(sure) + 1e-9) for plane in planes]
        for sure in (inside * share**4, (1 - inside) * (1 - share) ** 4)
    )
    contrast = np.square(np.subtract(inner, outer)).sum(0) + _FAINT_EDGE**2
    for plane, a, b in zip(planes, inner, outer, strict=True):
        odds += enlarged(3 * is_near * (a - b) / contrast) * (plane - enlarged((a + b) / 2))
    return np.asarray(ndimage.uniform_filter(odds.clip(-1, 1), 3))


def spots_at(
    image: ObjectImage, free_in: Callable[[Box], Mask], point: Voxel
) -> Iterator[Selection]:
    """Spots at a point, out to where they fade, the clearest first; then discs."""
    diameter, spacing = image.diameter, image.signal.spacing
    middle = np.array([(int(point[0]), *point[1:])])
    box = _box_around(image.inputs.volume, middle, 1.5 * diameter / np.array(spacing))
    axes = zip(np.ogrid[box], map(int, point), spacing, strict=True)
    distances = np.sqrt(sum(((grid - centre) * step) ** 2 for grid, centre, step in axes))
    values, is_free = image.smoothed_signal.values[box], free_in(box)
    distances[~is_free] = np.inf

    def levels(radius: float) -> tuple[float, float]:
        """Of the middle of a spot of some size, and of its surroundings."""
        core = values[distances <= 0.7 * radius]
        ring = values[(distances > radius) & (distances <= 1.6 * radius + image.finest_step)]
        return core.mean(), np.quantile(ring, 0.45) if len(ring) else np.inf

    # What was missed is often small, so of two sizes that stand out alike the smaller wins.
    least = 2 * image.finest_step
    radii = np.geomspace(max(least, diameter / 12), max(least, 0.8 * diameter), 8)
    for radius in sorted(radii, key=lambda r: -np.subtract(*levels(r)) / np.sqrt(r)):
        peak, floor = levels(radius)
        if peak - floor < max(0.5 * image.signal.noise, 0.5):
            break
        pieces = ndimage.label((distances <= 1.6 * radius) & (values > 0.4 * peak + 0.6 * floor))[0]
        central = pieces[distances <= 0.7 * radius]
        spot = ndimage.binary_fill_holes(pieces == np.bincount(central, central > 0).argmax())
        yield Selection(box, spot & is_free)
    for share in 0.5, 0.33, 0.75:
        yield Selection(box, distances <= share * diameter)


def through_stack(image: ObjectImage, stroke: Stroke, found: Selection) -> Selection:
    """An object's section, with what is as bright in the planes before and behind it."""
    section, flat = stroke.section, stroke.section.flatten(found.mask)
    values = image.smoothed_signal.values
    around = ndimage.binary_dilation(flat, iterations=3)
    plane = section.flatten(values[found.box])
    if not flat.any() or flat.all():
        return found
    peak, floor = plane[flat].mean(), np.quantile(plane[around & ~flat], 0.45)
    width = max(2 * math.sqrt(flat.sum() * math.prod(stroke.steps) / math.pi), image.diameter)
    reach = math.ceil(width / image.spacing[section.axis]) * bool(peak > floor)
    start = max(section.index - reach, 0)
    across = slice(start, min(section.index + reach + 1, values.shape[section.axis]))
    box = section.lift(*section.project(found.box), across)
    is_bright = (values[box] > 0.4 * peak + 0.6 * floor) & section.thicken(around)
    own = within(found.box, box)
    is_bright[own] = found.mask
    pieces = ndimage.label(is_bright)[0]
    return Selection(box, np.isin(pieces, np.unique(pieces[own][found.mask])))
