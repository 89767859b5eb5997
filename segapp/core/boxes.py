"""Blocks of pixels, and the grid of tiles."""

from collections.abc import Iterable, Iterator, Sequence

from segapp.core.errors import ImageError

Box = tuple[slice, ...]
"""A block of pixels, as slices along Z, Y and X that each have a start and a stop."""

Shape = tuple[int, ...]


def box_at(corner: Iterable[int], shape: Iterable[int]) -> Box:
    return tuple(slice(int(c), int(c + n)) for c, n in zip(corner, shape, strict=True))


def whole_box(shape: Shape) -> Box:
    return tuple(slice(0, n) for n in shape)


def corner_of(box: Box) -> Shape:
    return tuple(part.start for part in box)


def shape_of(box: Box) -> Shape:
    return tuple(part.stop - part.start for part in box)


def selection(shape: Shape, parts: Iterable[slice]) -> tuple[Box, tuple[slice, ...]]:
    """The box that any slices span, and the steps that pick from it what they select."""
    try:
        ranges = [range(*part.indices(side)) for side, part in zip(shape, parts, strict=True)]
    except (AttributeError, TypeError, ValueError):
        raise ImageError(
            "Planes, rows and columns are slices of whole numbers, such as z=slice(3, 4)."
        ) from None
    return tuple(map(_span, ranges)), tuple(slice(None, None, r.step) for r in ranges)


def _span(indices: range) -> slice:
    """It ignores the step, so that every second row of all is still a reader's whole image."""
    if not indices:
        return slice(0, 0)
    start, stop = indices.start, indices.stop
    return slice(start, stop) if indices.step > 0 else slice(stop + 1, start + 1)


def overlap(first: Box, second: Box) -> Box:
    """What two boxes share. If that is nothing, a side has no length."""
    starts = [max(a.start, b.start) for a, b in zip(first, second, strict=True)]
    return tuple(
        slice(start, max(start, min(a.stop, b.stop)))
        for start, a, b in zip(starts, first, second, strict=True)
    )


def hull(boxes: Sequence[Box]) -> Box:
    """The least box that holds several."""
    return tuple(
        slice(min(part.start for part in parts), max(part.stop for part in parts))
        for parts in zip(*boxes, strict=True)
    )


def within(box: Box, outer: Box) -> Box:
    """The same pixels, counted from the corner of `outer`."""
    return tuple(
        slice(a.start - b.start, a.stop - b.start) for a, b in zip(box, outer, strict=True)
    )


def padded(box: Box, margin: int, shape: Shape) -> Box:
    """A box with a margin on every side, as far as an image of some shape reaches."""
    return overlap(tuple(slice(a.start - margin, a.stop + margin) for a in box), whole_box(shape))


def tile_boxes(shape: Shape, side: int, touching: Box | None = None) -> Iterator[Box]:
    """Square tiles through all planes, in raster order: all, or those that touch a box."""
    depth, height, width = shape
    _, rows, columns = touching or whole_box(shape)
    for y in range(rows.start // side * side, rows.stop, side):
        for x in range(columns.start // side * side, columns.stop, side):
            yield slice(0, depth), slice(y, min(y + side, height)), slice(x, min(x + side, width))


def neighbouring_tiles(tiles: Sequence[Box]) -> Iterator[tuple[int, int, int]]:
    """The indices of each two tiles that share a side, and the axis along which they follow."""
    index_at = {corner_of(tile): index for index, tile in enumerate(tiles)}
    for index, (_, rows, columns) in enumerate(tiles):
        for axis, corner in (1, (0, rows.stop, columns.start)), (2, (0, rows.start, columns.stop)):
            if corner in index_at:
                yield index, index_at[corner], axis
