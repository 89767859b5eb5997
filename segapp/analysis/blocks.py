"""A layer's labels and pixels, block by block. A frame in one piece is one block."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from segapp.analysis.segmentation import Segmentation
from segapp.core.arrays import Array, Ints, Labels
from segapp.core.boxes import Box, Shape, corner_of, padded, shape_of, whole_box, within
from segapp.core.labels import LabelSource
from segapp.core.lazy import lazy
from segapp.core.progress import checkpoint
from segapp.engine.measure.members import Members, find_members
from segapp.engine.measure.perimeter import REACH
from segapp.engine.pixels.runs import Runs, encode

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Block:
    ids: Ints
    """What its own labels from 0 stand for."""
    runs: Runs
    around: Runs
    """The same with any margin, within which the block is the `core`."""
    core: Box
    corner: Shape
    """In the image."""
    read_pixels: Callable[[], Array]
    read_labels: Callable[[], Labels]
    """Those of `around`."""

    @property
    def rows(self) -> Ints:
        """Of its labels in the frame's table."""
        return self.ids[1:] - 1

    @lazy
    def members(self) -> Members:
        return find_members(self.runs, len(self.ids) - 1)


class Blocks:
    """It does not hold the result that it was made from, so that this is freed promptly."""

    def __init__(
        self, segmentation: Segmentation, source: LabelSource, runs: Runs | None, sizes: Ints
    ) -> None:
        """Tiles have no `runs`. `sizes` has the pixels of each row of the table."""
        self.segmentation, self.sizes, self.count = segmentation, sizes, len(sizes)
        self._source, self._whole = source, None
        if runs is not None:
            box, core = segmentation.box, whole_box(runs.shape)
            self._whole = Block(
                np.arange(self.count + 1),
                runs,
                runs,
                core,
                corner_of(box),
                lambda: segmentation.volume_in(box).data,
                lambda: np.asarray(source[core], np.int32),
            )

    def each(self, task: Callable[[Block], T], with_margin: bool = False) -> Iterator[T]:
        """A task's outcome for each block, in their order. Few are held at a time."""
        segmentation, image = self.segmentation, self.segmentation.frame.image
        with image.naming_errors():
            if self._whole:
                checkpoint()
                yield task(self._whole)
                return
            boxes, early, done = segmentation.blocks, {}, 0
            for index, outcome in segmentation.workers.here.as_completed(
                lambda box: task(self._tile(box, REACH if with_margin else 0)), boxes
            ):
                early[index] = outcome
                while done in early:
                    yield early.pop(done)
                    done += 1
                checkpoint(f"Measuring {image.name}", done / len(boxes))

    def merged(
        self,
        task: Callable[[Block], T],
        merge: Callable[[list[T], Ints, int], T],
        with_margin: bool = False,
    ) -> T:
        """`merge` is also given the table's row for each of the parts' rows, and their count."""
        rows, parts = zip(*self.each(lambda b: (b.rows, task(b)), with_margin), strict=True)
        whole: T = parts[0] if self._whole else merge([*parts], np.concatenate(rows), self.count)
        return whole

    def _tile(self, box: Box, margin: int) -> Block:
        frame = self.segmentation.frame
        reach = padded(box, margin, frame.shape)
        ids, around = encode(self._source[reach]).compacted()
        core, runs, read_labels = within(box, reach), around, around.paint
        if shape_of(box) != shape_of(reach):
            labels = around.paint()
            runs, read_labels = encode(labels[core]), lambda: labels
        return Block(
            ids, runs, around, core, corner_of(box), lambda: frame.read(box).data, read_labels
        )
