"""One time point of an image, read by box. A frame that fits in memory is one tile."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from segapp.core.arrays import Mask
from segapp.core.boxes import Box, Shape, box_at, corner_of, shape_of, tile_boxes, whole_box
from segapp.core.edits import Outline
from segapp.core.errors import ImageError
from segapp.core.image import Image
from segapp.core.lazy import lazy
from segapp.core.source import Source
from segapp.core.volume import Placement, Volume, ZStep
from segapp.engine.cache import StageCache
from segapp.engine.pixels.area import area_mask
from segapp.io.opening import open_source

_MOST_PIXELS = 48_000_000  # of up to three channels, that are segmented in one piece
LEAST_TILE = 128


def is_large(image: Image) -> bool:
    sizes = image.sizes
    return sizes["Z"] * sizes["Y"] * sizes["X"] * max(sizes["C"] / 3, 1) > _MOST_PIXELS


def tile_side(image: Image) -> int:
    """A multiple of 256 at which a tile, with all its planes, takes little memory."""
    weight = max(image.sizes["Z"] * max(image.sizes["C"] / 3, 1) / 4, 1)
    return max(1, int(2048 / math.sqrt(weight)) // 256) * 256


@dataclass(frozen=True, eq=False)
class Frame:
    image: Image
    t: int = 0
    area: tuple[Outline, ...] | Mask = ()
    """What is analysed, as outlines or as (Y, X) pixels. No outlines means everything."""
    tile: int | None = None
    """The side of the tiles, if the user has chosen it."""
    source: Source | None = None
    """How another process can open the image."""

    def __post_init__(self) -> None:
        if isinstance(self.area, np.ndarray) and self.area.shape != self.shape[1:]:
            raise ImageError(
                f"The area's shape is {self.area.shape}, and the image's {self.shape[1:]}."
            )
        if self.tile is not None and not (
            isinstance(self.tile, int | np.integer) and self.tile >= LEAST_TILE
        ):
            raise ImageError(f"A tile is a whole number of {LEAST_TILE} pixels or more across.")

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self.source, self.t, self.area, self.tile)

    @property
    def shape(self) -> Shape:
        return self.image.frame_shape

    @property
    def box(self) -> Box:
        return whole_box(self.shape)

    @property
    def z_step(self) -> ZStep:
        """The same for all frames and tiles of the image."""
        return self.image.z_step

    @property
    def side(self) -> int:
        """Of the tiles."""
        return self.tile or (tile_side(self.image) if is_large(self.image) else max(self.shape))

    @lazy
    def tiles(self) -> list[Box]:
        return list(tile_boxes(self.shape, self.side))

    @property
    def is_tiled(self) -> bool:
        return self.side < max(self.shape[1:])

    @lazy
    def pixels(self) -> Volume:
        """All of the frame, whatever its area."""
        return self.image.volume(self.t)

    @lazy
    def _volume(self) -> Volume:
        self.analysed_pixels  # noqa: B018  (an empty area is refused)
        return self.pixels.within(self.area_in(self.box))

    def within(self, area: tuple[Outline, ...]) -> "Frame":
        """The same frame with another analysis area. Pixels that have been read are shared."""
        frame = replace(self, area=area)
        if "pixels" in vars(self):
            vars(frame)["pixels"] = self.pixels
        return frame

    def area_in(self, box: Box) -> Mask | None:
        """The (Y, X) pixels of a box that are analysed; None means all."""
        if isinstance(self.area, np.ndarray):
            return self.area[box[1:]]
        return area_mask(self.area, shape_of(box)[1:], corner_of(box)[1:])

    @lazy
    def analysed_pixels(self) -> int:
        count = 0
        for tile in self.tiles:
            area, (depth, height, width) = self.area_in(tile), shape_of(tile)
            count += depth * (height * width if area is None else int(np.count_nonzero(area)))
        if not count:
            raise ImageError("The analysis area is empty.")
        return count

    def read(self, box: Box) -> Volume:
        """The whole frame is read only once, so that the stages' cache knows it again."""
        if box == self.box:
            return self._volume
        part = self.image.as_volume(self.image.read(self.t, box[0], box[1], box[2]))
        placement = Placement(corner_of(box), self.shape)
        return replace(part, area=self.area_in(box), placement=placement)


def read_cached(frame: Frame, box: Box, cache: StageCache) -> Volume:
    """The same volume for the same box, so that the stages that follow are found in the cache."""
    if box == frame.box:
        return frame.read(box)
    return cache(_read, frame, corner_of(box), shape_of(box))  # slices cannot be part of a key


def _read(frame: Frame, corner: Shape, shape: Shape) -> Volume:
    return frame.read(box_at(corner, shape))


def _reopened(source: Source, t: int, area: tuple[Outline, ...], tile: int | None) -> Frame:
    return Frame(open_source(source), t, area, tile, source)
