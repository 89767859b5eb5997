"""Objects as shaded solids, drawn from points on their surfaces without a graphics card."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Array, Floats, Ints, Spacing
from segapp.render.display import Pixels, pack

SAMPLES_ACROSS = 64
"""Along the longest side of the chosen objects, whatever their size. It bounds the work."""

_FIELD = 1.9 * SAMPLES_ACROSS  # what the shorter side of the picture spans
_PIXELS_A_SAMPLE = 1.3  # splats of 2 x 2 then leave no holes
_GROUND = 18, 19, 22
_FAINT = 0.22
_LIGHT = np.array([-0.8, -0.45, -0.4], np.float32)


@dataclass(frozen=True, eq=False)
class Surface:
    points: Floats
    """Along Z, Y and X, in samples from the middle of the chosen objects."""
    normals: Floats
    colours: Floats


@dataclass(frozen=True, eq=False)
class Solids:
    chosen: Surface
    neighbours: Surface


def solids_of(
    labels: Ints, spacing: Spacing, chosen: Sequence[int], neighbours: Sequence[int], colours: Array
) -> Solids:
    """From a block of labels that holds the chosen ones."""
    low, high = _bounds(np.isin(labels, chosen))
    scale = np.multiply(spacing, SAMPLES_ACROSS / ((high - low) * spacing).max())
    middle = (low + high) / 2

    def surface(ids: Sequence[int]) -> Surface:
        rows = [np.zeros((0, 9))]
        for label in ids:
            if (mask := labels == label).any():
                points, normals = _skin(mask, scale)
                tint = np.broadcast_to(colours[label], points.shape)
                rows.append(np.hstack([points - middle * scale, normals, tint]))
        return Surface(*np.hsplit(np.vstack(rows).astype(np.float32), 3))

    return Solids(surface(chosen), surface(neighbours))


def _bounds(mask: Array) -> tuple[Ints, Ints]:
    places = [np.flatnonzero(mask.any(others)) for others in ((1, 2), (0, 2), (0, 1))]
    return np.array([p[0] for p in places]), np.array([p[-1] + 1 for p in places])


def _skin(mask: Array, scale: Floats) -> tuple[Floats, Floats]:
    """Points a sample apart on the smoothed surface of a mask, and their outward normals."""
    from scipy import ndimage  # here, since only workers need it and the launch would wait

    low, high = _bounds(mask)
    field = mask[tuple(map(slice, low, high))].astype(np.float32)
    blurs = np.clip(0.55 * scale, 1.2, 5)  # enough to hide the steps between planes
    margins = np.ceil(2 * blurs).astype(int) + 1
    for axis, (count, step, blur) in enumerate(zip(high - low, scale, blurs, strict=True)):
        # One matrix both resamples and smooths: the share of each voxel in each sample.
        samples = np.arange(-margins[axis], math.ceil(count * step) + margins[axis]) + 0.5
        before = np.tanh(0.85 * (samples[:, None] - np.arange(count + 1) * step) / blur) / 2
        shares = (before[:, :-1] - before[:, 1:]).astype(np.float32)
        field = np.moveaxis(np.tensordot(shares, field, (1, axis)), 0, axis)
    level = field.max() / 2
    places = np.argwhere((field > level) & ~ndimage.binary_erosion(field > level))
    places = places.clip(1, np.subtract(field.shape, 2))
    slopes = np.column_stack(
        [field[*(places + way).T] - field[*(places - way).T] for way in np.eye(3, dtype=int)]
    )
    steepness = np.maximum(np.linalg.norm(slopes, axis=1, keepdims=True), 1e-6)
    outward = (2 * (field[*places.T][:, None] - level) / steepness).clip(0, 1)
    normals = -slopes / steepness
    return places + outward * normals + 0.5 - margins + low * scale, normals


def turned(rotation: Floats, rightwards: float, downwards: float) -> Floats:
    """A rotation's rows are the ways into the screen, down it and across it. This rolls it on."""
    (a, b), (c, d) = ((math.cos(angle), math.sin(angle)) for angle in (rightwards, downwards))
    roll = np.array([[a, 0, b], [0, 1, 0], [-b, 0, a]]) @ [[c, d, 0], [-d, c, 0], [0, 0, 1]]
    return np.asarray(roll @ rotation)


def draw_solids(solids: Solids, rotation: Floats, height: float, width: float) -> Pixels:
    """The neighbours are see-through. The sides are multiples of the shorter one."""
    shape = [round(_FIELD * _PIXELS_A_SAMPLE * side) for side in (height, width)]
    picture = np.full((math.prod(shape), 3), _GROUND, np.float32)
    depths = np.full(len(picture), np.inf, np.float32)
    for surface, opacity in (solids.chosen, 1), (solids.neighbours, _FAINT):
        places, near, light = _splat(surface, rotation.astype(np.float32), shape)
        seen = near < depths[places]
        places = places[seen]
        picture[places] += opacity * (light[seen] - picture[places])
        depths[places] = near[seen]
    return pack(picture.reshape(*shape, 3))


def _splat(surface: Surface, rotation: Floats, shape: list[int]) -> tuple[Ints, Floats, Floats]:
    """The pixels that a surface covers, with the depth and the colour of its nearest point."""
    facing = np.flatnonzero(surface.normals @ rotation[0] < 0.15)
    depth, down, across = rotation @ surface.points[facing].T
    rows, columns = (
        np.floor(along * _PIXELS_A_SAMPLE + (side - 1) / 2).astype(int)
        for along, side in zip((down, across), shape, strict=True)
    )
    inside = np.flatnonzero(
        (rows >= 0) & (rows < shape[0] - 1) & (columns >= 0) & (columns < shape[1] - 1)
    )
    order = inside[depth[inside].argsort()]
    corners = rows[order] * shape[1] + columns[order]
    ranks = np.full(math.prod(shape), len(order))
    for offset in 0, 1, shape[1], shape[1] + 1:
        np.minimum.at(ranks, corners + offset, np.arange(len(order)))
    places = np.flatnonzero(ranks < len(order))
    nearest = order[ranks[places]]
    points = facing[nearest]
    shade = 0.25 + 0.75 * (surface.normals[points] @ (_LIGHT @ rotation)).clip(0, 1)
    return places, depth[nearest], surface.colours[points] * shade[:, None]
