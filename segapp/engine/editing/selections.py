"""Pixels that a gesture picks out, before anything is done with them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from segapp.core.arrays import Mask
from segapp.core.boxes import Box
from segapp.core.edits import Point
from segapp.core.labels import LabelSource
from segapp.core.volume import Volume
from segapp.engine.editing.local import link_neighbours, local_superpixels
from segapp.engine.evidence.objects.image import ObjectImage
from segapp.engine.pipeline import Pipeline


@dataclass(frozen=True, eq=False)
class Selection:
    box: Box
    mask: Mask


def box_around(
    volume: Volume, z: int, points: Sequence[Point], reach: float, *, deep: bool = False
) -> Box:
    """The pixels within `reach` of some points in plane `z`.

    If `deep`, the box holds a ball: `reach` is a length, which follows the spacing along each axis.
    """
    above, *beside = reach / np.array(volume.spacing) if deep else (0, reach, reach)
    start = z - above, *(np.min(points, 0) - beside)
    stop = z + above, *(np.max(points, 0) + beside)
    limits = zip(np.floor(start), np.floor(stop) + 1, volume.shape, strict=True)
    return tuple(slice(int(np.clip(a, 0, n)), int(np.clip(b, 0, n))) for a, b, n in limits)


def draw_path(box: Box, points: Sequence[Point], radius: float) -> Mask:
    """A stroke with round ends, in every plane of a box."""
    depth, height, width = (part.stop - part.start for part in box)
    canvas = Image.new("L", (width, height))
    draw = ImageDraw.Draw(canvas)
    places = [(int(x // 1) - box[2].start, int(y // 1) - box[1].start) for y, x in points]
    reach = int(radius)
    draw.line(places * (2 if len(places) == 1 else 1), 1, 2 * reach + 1)
    for place in places if reach else ():
        draw.circle(place, reach, 1)
    return np.broadcast_to(np.asarray(canvas).reshape(height, width) > 0, (depth, height, width))


def brush(pipeline: Pipeline, z: int, points: Sequence[Point], radius: float) -> Selection:
    box = box_around(pipeline.volume, z, points, radius)
    return Selection(box, draw_path(box, points, radius))


def snapping_brush(pipeline: Pipeline, z: int, points: Sequence[Point], radius: float) -> Selection:
    """The superpixels that a stroke's middle crosses, or that it half covers."""
    size = pipeline.inputs.pixel_count / pipeline.n_segments
    box = box_around(pipeline.volume, z, points, radius + 3 * np.sqrt(size))
    superpixels = pipeline.superpixel_labels[box]
    if pipeline.objects and superpixels.size:  # its own omit the background
        superpixels = local_superpixels(pipeline, box, None, max(size, 9)).runs.paint()
    ids, nodes = np.unique(superpixels, return_inverse=True)
    covered = np.bincount(nodes[draw_path(box, points, radius)], minlength=len(ids))
    is_chosen = 2 * covered > np.bincount(nodes.ravel())
    is_chosen[nodes[draw_path(box, points, 0)]] = True
    return Selection(box, (is_chosen & (ids > 0))[nodes])


def wand(pipeline: Pipeline, z: int, origin: Point, radius: float) -> Selection:
    """Where heat from a point has spread when, unhindered, it would have come `radius` pixels."""
    # The reach grows in steps, so that the graph mostly holds still during a drag.
    reach = 2 ** np.ceil(np.log2(max(2 * radius, 16)))
    box = box_around(pipeline.volume, z, [origin], reach)
    side = reach / 14
    superpixels = local_superpixels(pipeline, box, None, side**2)
    nodes = superpixels.runs.paint() - 1
    seed = nodes[0, int(origin[0]) - box[1].start, int(origin[1]) - box[2].start]
    heat = link_neighbours(pipeline, box, superpixels).heat(int(seed), (radius / side) ** 2)
    order = np.argsort(-heat, kind="stable")
    is_chosen = np.zeros(len(heat), bool)
    is_chosen[order] = np.cumsum(superpixels.areas[order]) <= np.pi * radius**2
    is_chosen &= heat > 0.15 * (heat @ heat) / heat.sum()
    is_chosen[seed] = True
    return Selection(box, is_chosen[nodes])


def object_at(image: ObjectImage, labels: LabelSource, z: int, point: Point) -> Selection:
    """The unlabelled spot at a point, out to where it fades; a disc if nothing stands out."""
    diameter, spacing = image.diameter, image.signal.spacing
    box = box_around(image.inputs.volume, z, [point], 1.5 * diameter, deep=True)
    axes = zip(np.ogrid[box], (z, int(point[0]), int(point[1])), spacing, strict=True)
    distances = np.sqrt(sum(((grid - centre) * step) ** 2 for grid, centre, step in axes))
    values, is_free = image.smoothed_signal.values[box], labels[box] == 0
    distances[~is_free] = np.inf

    def levels(radius: float) -> tuple[float, float]:
        """Of the middle of a spot of some size, and of its surroundings."""
        core = values[distances <= 0.7 * radius]
        ring = values[(distances > radius) & (distances <= 1.6 * radius + image.finest_step)]
        return core.mean(), np.quantile(ring, 0.45) if len(ring) else np.inf

    # What was missed is often small, so of two sizes that stand out alike the smaller wins.
    least = 2 * image.finest_step
    radii = np.geomspace(max(least, diameter / 12), max(least, 0.8 * diameter), 8)
    radius = max(radii, key=lambda r: np.subtract(*levels(r)) / np.sqrt(r))
    peak, floor = levels(radius)
    if peak - floor < max(0.5 * image.signal.noise, 0.5):
        return Selection(box, distances <= diameter / 2)
    pieces = ndimage.label((distances <= 1.6 * radius) & (values > 0.4 * peak + 0.6 * floor))[0]
    central = pieces[distances <= 0.7 * radius]
    spot = ndimage.binary_fill_holes(pieces == np.bincount(central, central > 0).argmax())
    return Selection(box, spot & is_free)
