"""Find what was painted on an image: fill, margins, scale bars and lettering.

Paint has one value, and an edge that no lens has blurred. Saturated objects and a background
clipped to black can have both, so its shape must bear that out.
"""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Array, Ints, Mask
from segapp.core.volume import Volume
from segapp.engine.evidence.estimates import Margins
from segapp.engine.evidence.objects.field_stop import beyond, find_field_stop
from segapp.engine.pixels.runs import Runs, encode
from segapp.engine.pixels.scaling import estimate_noise, sample_pairs

_MOST_FILL = 0.6  # of an image; more of one value is its background
_LONGEST_OUTLINE = 1.2  # of the frame's; a background winds about its objects, and fill does not
_LEAST_PIXELS = 24
_FRINGE = 2  # pixels that interpolation mixes with the paint
_MOST_LETTERS = 1000


@dataclass(frozen=True, eq=False)
class Unpainted:
    volume: Volume
    """Its area leaves out the paint."""
    margins: Margins


def without_overlays(volume: Volume, channels: tuple[int, ...], known: Margins | None) -> Unpainted:
    """A part of an image is given the margins that are `known` from the whole."""
    paint, fills = np.zeros(volume.shape[1:], bool), []
    if min(paint.shape) < 16:
        return Unpainted(volume, Margins())
    is_part = volume.placement is not None and volume.placement.whole != volume.shape
    for channel in channels:
        fixed = [value for filled, value in known.fills if filled == channel] if known else []
        for plane, value in _paint_values(volume.data[..., channel], volume.area, fixed):
            is_value = plane == value
            is_known = value in fixed
            is_likely = _LEAST_PIXELS <= np.count_nonzero(is_value) < _MOST_FILL * plane.size
            if not (is_known or (is_likely and _has_tones(plane))):
                continue
            runs, count = _pieces(is_value)
            if is_known or known is None:
                fill = _fill(plane, value, runs, count, is_part, is_known)
                if fill is not None:
                    paint |= fill
                    fills.append((channel, value))
            for box in _bars(plane, value, runs, count) + _lettering(plane, value, is_value):
                paint[box] = True
    if paint.any():
        paint = _grown(paint, _FRINGE)
    field_stop = known.field_stop if known else None
    if known is None and not is_part:
        field_stop = find_field_stop(volume, channels)
    if field_stop:
        paint |= beyond(field_stop, volume)
    area = ~paint if volume.area is None else volume.area & ~paint
    if not paint.any() or (known is None and not area.any()):
        return Unpainted(volume, known or Margins())
    return Unpainted(volume.within(area), known or Margins(tuple(fills), field_stop))


def _paint_values(
    channel: Array, area: Mask | None, fixed: list[float]
) -> list[tuple[Array, float]]:
    """The extremes and what lines a whole side, each with a plane that has it where all do."""
    if channel.dtype.kind == "f" and not (is_finite := np.isfinite(channel)).all():
        channel = np.where(is_finite, channel.astype(np.float64), -1e30)
    if len(channel) == 1:
        upper = lower = np.ascontiguousarray(channel[0])
    else:
        upper, lower = channel.max(0), channel.min(0)
    within = area if area is not None and area.any() else ...
    lowest, highest = float(upper[within].min()), float(lower[within].max())
    sides = upper[0], upper[-1], upper[:, 0], upper[:, -1]
    greys = {*fixed, *(float(side[0]) for side in sides if (side == side[0]).all())}
    greys = {grey for grey in greys if lowest < grey < highest}
    return [(upper, lowest), (lower, highest), *((upper, grey) for grey in sorted(greys))]


def _pieces(mask: Mask) -> tuple[Runs, int]:
    return encode(mask[None].astype(np.int32)).pieces()


def _has_tones(plane: Array) -> bool:
    """A mask or a diagram is all paint."""
    return len(np.unique(plane[:: 1 + len(plane) // 64, :: 1 + plane.shape[1] // 64])) > 4


def _grown(mask: Mask, steps: int) -> Mask:
    mask = mask.copy()
    for view in (mask, mask.T) * steps:
        view[1:] |= view[:-1]
        view[:-1] |= view[1:]
    return mask


def _boxes(runs: Runs, count: int) -> tuple[Ints, Ints, Ints, Ints]:
    """The top, left, height and width of pieces 1..count."""
    _, top, left, _, bottom, right = runs.bounds(count)[1:].reshape(count, 6).T
    return top, left, bottom - top, right - left


def _is_abrupt(plane: Array, value: float, piece: Mask) -> bool:
    """Whether the image is at its own level just past the fringe, and clear of the paint's."""
    inner = _grown(piece, _FRINGE - 1)
    near = _grown(inner, 1)
    outer = _grown(near, 2)
    rings = near & ~inner, _grown(outer, 1) & ~outer
    if not rings[1].any():
        return True
    close, far = (np.abs(plane[ring].astype(np.float64) - value) for ring in rings)
    lowest, middle = np.quantile(close, [0.1, 0.5])
    # The flat parts of a dim or compressed image end abruptly too, but by a small step.
    least = 2.5 if plane.dtype.kind in "iu" else 0.0
    if np.mean(close == middle) > 0.5:
        least = max(least, 0.15 * float(np.ptp(plane[::4, ::4].astype(np.float64))))
    return bool(middle > max(0.85 * np.median(far), least) and lowest > 0.3 * middle)


def _fill(
    plane: Array, value: float, runs: Runs, count: int, is_part: bool, is_known: bool
) -> Mask | None:
    """Pieces that span a side, are hollow about a corner, or stand for a tile that is missing."""
    sizes, (top, left, height, width) = runs.sizes(count)[1:], _boxes(runs, count)
    rows, columns = plane.shape
    at_end, at_side = (top == 0) | (top + height == rows), (left == 0) | (left + width == columns)
    solidity = sizes / (height * width)
    is_fill = at_end & (width == columns) | at_side & (height == rows)
    is_fill |= at_end & at_side & (solidity < 0.6)
    is_fill |= (sizes > plane.size / 25) & (is_part | (solidity == 1) & (value <= 0))
    is_fill |= is_part & (at_end | at_side)
    is_fill &= sizes >= _LEAST_PIXELS
    if not is_fill.any():
        return None
    fill: Mask = runs.relabelled(np.append(0, is_fill).astype(np.int32)).paint()[0] > 0
    rest, count = _pieces(~fill)
    sizes = rest.sizes(count)
    if not is_known and sizes[1:].max() < 0.45 * sizes[1:].sum():
        return None  # what leaves many islands is the background of objects
    is_paint = sizes < 0.02 * fill.size  # what is written on a margin belongs to it
    is_paint[0] = True
    fill = rest.relabelled(is_paint.astype(np.int32)).paint()[0] > 0
    if _outline(fill) > _LONGEST_OUTLINE * 2 * (rows + columns):
        return None
    return fill if _is_abrupt(plane, value, fill) else None


def _around(box: Ints, margin: int) -> tuple[slice, slice]:
    top, left, height, width = box.tolist()
    return np.s_[
        max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin
    ]


def _bars(plane: Array, value: float, runs: Runs, count: int) -> list[tuple[slice, slice]]:
    """Long pieces that lie along an axis, with or without ticks at their ends."""
    boxes = np.column_stack(_boxes(runs, count))
    length, breadth = boxes[:, 2:].max(1), boxes[:, 2:].min(1)
    bars = []
    for box in boxes[(length >= 4 * breadth) & (length >= 20)][:_MOST_LETTERS]:
        is_value = plane[_around(box, 0)] == value
        lines = is_value.mean(int(box[3] > box[2]))
        # The rows of a rod grow shorter by degrees; those of a bar are whole, or only ticks.
        if (lines == 1).any() and ((lines == 1) | (lines < 0.3)).all():
            nearby = plane[_around(box, 6)]
            if _is_abrupt(nearby, value, nearby == value):
                bars.append(_around(box, 0))
    return bars


def _lettering(plane: Array, value: float, is_value: Mask) -> list[tuple[slice, slice]]:
    """Lines of three or more thin, sharp strokes that stand side by side, and sharp bars."""
    if np.count_nonzero(is_value) > 0.1 * plane.size:
        return []
    some, beside = sample_pairs(plane[None], None)
    lowest, usual, highest = np.quantile(some, [0.005, 0.5, 0.995]).tolist()
    noise = estimate_noise(some, beside)
    if abs(value - usual) <= max((highest - lowest) / 5, 10 * noise):
        return []  # noise makes strokes too

    def ink(values: Array) -> Array:
        shares: Array = (values.astype(np.float64) - usual) / (value - usual)
        return shares

    # Most images have no edge so steep, and are spared the rest.
    past = np.append(plane[:, 2:][is_value[:, :-2]], plane[2:][is_value[:-2]])
    if np.count_nonzero(ink(past) < 0.3) < 10:
        return []
    half = (usual + value) / 2
    is_inked = plane > half if value > usual else plane < half
    runs, count = _pieces(is_inked)
    boxes = np.column_stack(_boxes(runs, count))
    _, _, height, width = boxes.T
    solidity = runs.sizes(count)[1:] / (height * width)
    # Compression leaves a bar many values, but keeps its outline.
    is_bar = (solidity > 0.99) & (width >= 4 * height) & (width >= 20)
    lines = [_around(box, 1) for box in boxes[is_bar] if _is_sharp(ink(plane[_around(box, 2)]))]
    is_open = (solidity < 0.7) | (3 * width <= height)
    candidates = boxes[is_open & (height >= 6) & (height <= 100) & (width <= 4 * height)]
    patches = ((box, ink(plane[_around(box, 2)])) for box in candidates[:_MOST_LETTERS])
    letters = [box for box, patch in patches if _is_thin(patch) and _is_sharp(patch)]
    if len(letters) < 3:
        return lines
    top, left, height, width = np.array(letters).T
    foot, right = top + height, left + width
    is_beside = np.abs(foot - foot[:, None]) <= 1 + height // 3
    is_beside &= np.maximum(left - right[:, None], left[:, None] - right) <= 3 * height
    for line in is_beside[is_beside.sum(1) >= 3]:
        size = int(height[line].max())  # room for the stops and dots that are too small to judge
        rows = slice(max(top[line].min() - size // 4, 0), foot[line].max() + size // 4)
        lines.append((rows, slice(max(left[line].min() - size, 0), right[line].max() + size)))
    return lines


def _outline(inside: Mask) -> int:
    return sum(int(np.count_nonzero(np.diff(inside, axis=axis))) for axis in (0, 1))


def _is_thin(ink: Array) -> bool:
    """Whether a patch, from 0 for none to 1 for full ink, shows lines under a quarter as wide."""
    return bool(2 * np.count_nonzero(ink > 0.5) < 0.25 * _outline(ink > 0.5) * (len(ink) - 4))


def _is_sharp(ink: Array) -> bool:
    """Whether it goes from none to full within a pixel."""
    ramp = np.count_nonzero((ink > 0.25) & (ink < 0.75) & _grown(ink > 0.5, 1))
    return bool(ink.max() > 0.95 and ramp < 0.55 * _outline(ink > 0.5))
