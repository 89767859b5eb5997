"""Training samples, from corrected frames of any size or from masks on disk."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

from numpy.typing import ArrayLike

from segapp.analysis.frame import Frame
from segapp.analysis.making import segmentation_of
from segapp.analysis.result import Result
from segapp.core.arrays import Labels
from segapp.core.boxes import Box, corner_of, overlap, shape_of, tile_boxes
from segapp.core.errors import ImageError
from segapp.core.image import Image
from segapp.core.project import ImageLayer
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.editing.corrected import strokes_of
from segapp.io.labels import MaskFile, as_labels, whole_numbers

_MOST_TILES = 8  # of one frame


def training_samples(
    frame: Frame, layer: ImageLayer, cache: StageCache, from_strokes: bool, seen: Box | None = None
) -> Iterator[tuple[Volume, Labels]]:
    """The frame if it is one piece; else the part that is `seen`, and tiles with other edits."""
    edits = layer.edits_at(frame.t)
    for box in _worked_on(frame, layer, seen):
        segmentation = segmentation_of(frame, layer, box, cache)
        if from_strokes:
            yield segmentation.volume_in(box), strokes_of(edits, box)
        else:
            yield segmentation.volume_in(box), Result(segmentation, edits).stack


def _worked_on(frame: Frame, layer: ImageLayer, seen: Box | None) -> list[Box]:
    if not frame.is_tiled:
        return [frame.box]
    tiles = {
        corner_of(tile): tile
        for edit in reversed(layer.edits_at(frame.t))
        if seen is None or shape_of(overlap(edit.box, seen)) != shape_of(edit.box)
        for tile in tile_boxes(frame.shape, frame.side, edit.box)
    }
    boxes = [*([seen] if seen else []), *tiles.values()] or [frame.tiles[len(frame.tiles) // 2]]
    analysed = (box for box in boxes if (area := frame.area_in(box)) is None or area.any())
    return list(analysed)[:_MOST_TILES]


def samples_from_file(
    image: Image, path: Path, tell: Callable[[str], object] = lambda note: None
) -> list[tuple[Volume, Labels]]:
    """An image with the mask at `path`. Of a film, each frame whose mask is not empty."""
    mask = MaskFile(path)
    times, shape = image.sizes["T"], tuple(image.sizes[axis] for axis in "ZYX")
    if image.n_scenes > 1:
        tell(f"{image.name} has {image.n_scenes} scenes, and scene {image.scene} is used.")
    if mask.times > 1 and mask.times != times and not mask.covers(times, shape):
        raise ImageError(f"{mask.path} has {mask.times} frames, and {image.name} has {times}.")
    if times == 1:
        return [(image.volume(), mask.frame(0, shape))]
    if mask.times == 1 and not mask.covers(times, shape):
        tell(f"{mask.path.name} has one frame, so only frame 0 of {image.name} is used.")
        return [(image.volume(), mask.frame(0, shape))]
    frames = ((t, mask.frame(t, shape, times)) for t in range(times))
    samples = [(image.volume(t), labels) for t, labels in frames if labels.any()]
    if not samples:
        raise ImageError(f"Every frame of {mask.path} is empty.")
    if len(samples) < times:
        tell(f"{times - len(samples)} frames of {mask.path.name} are empty, and are left out.")
    return samples


def samples_from_array(image: Image, labels: ArrayLike) -> list[tuple[Volume, Labels]]:
    """The labels of every frame of a film, or else of the first."""
    shape, array = tuple(image.sizes[axis] for axis in "ZYX"), whole_numbers(labels)
    times = image.sizes["T"]
    if times == 1 or len(array) != times or array.size != times * math.prod(shape):
        return [(image.volume(), as_labels(array, shape))]
    return [(image.volume(t), as_labels(mask, shape)) for t, mask in enumerate(array) if mask.any()]
