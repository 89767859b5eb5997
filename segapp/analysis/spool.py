"""A place for the labels and tables of a long job: in memory while few, and then on disk."""

import io
import tempfile
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from segapp.core.arrays import Ints, Labels, Table
from segapp.core.boxes import Box, Shape, corner_of, overlap, shape_of, tile_boxes, within
from segapp.core.errors import WriteError
from segapp.core.labels import FlatRuns, PackedLabels
from segapp.core.project import SavedMask

_IN_MEMORY = 64 << 20
_UNPACKED_TILES = 24  # about a row of a slide's, which is then read in bands


class Spool:
    """What is put in can be had again through the function that comes back, from any thread."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        self._unpacked = lru_cache(_UNPACKED_TILES)(_unpack)
        weakref.finalize(self, self._file.close)

    def put_labels(self, labels: PackedLabels) -> Callable[[], FlatRuns]:
        return partial(self._unpacked, labels.shape, labels.largest, self._put(labels.data))

    def put_mask(self, mask: SavedMask) -> Callable[[], SavedMask]:
        read, bare = self._put(mask.labels.data), replace(mask.labels, data=b"")
        rest = replace(mask, labels=bare)
        return lambda: replace(rest, labels=replace(bare, data=read()))

    def put_table(self, table: Table) -> Callable[[], Table]:
        texts = {name: column for name, column in table.items() if column.dtype == object}
        numbers = {name: column for name, column in table.items() if name not in texts}
        types = {name: (column.dtype, column.nbytes) for name, column in numbers.items()}
        read, names = self._put(b"".join(c.tobytes() for c in numbers.values())), list(table)

        def load() -> Table:
            stored = io.BytesIO(read())
            columns = {n: np.frombuffer(stored.read(size), t) for n, (t, size) in types.items()}
            return {name: (texts | columns)[name] for name in names} if texts else columns

        return load

    def _put(self, data: bytes) -> Callable[[], bytes]:
        with self._lock:
            try:
                start = self._file.seek(0, io.SEEK_END)
                self._file.write(data)
                self._file.flush()
            except OSError as error:
                folder = tempfile.gettempdir()
                raise WriteError(f"Cannot write to {folder}: {error.strerror}.") from error
        return partial(self._read, start, len(data))

    def _read(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)


def _unpack(shape: Shape, largest: int, read: Callable[[], bytes]) -> FlatRuns:
    return PackedLabels(shape, largest, read()).runs()


@dataclass(frozen=True, eq=False)
class SpooledLabels:
    """A frame's labels, tile by tile."""

    shape: Shape
    side: int
    tiles: dict[Shape, Callable[[], FlatRuns]]
    """By their corners."""
    ids: dict[Shape, Ints] | None = None
    """For each tile, what its own labels stand for."""

    def __getitem__(self, box: Box) -> Labels:
        block = np.empty(shape_of(box), np.int32)
        for tile in tile_boxes(self.shape, self.side, box):
            shared, runs = overlap(tile, box), self.tiles[corner_of(tile)]()
            labels = runs[within(shared, tile)]
            block[within(shared, box)] = self.ids[corner_of(tile)][labels] if self.ids else labels
        return block
