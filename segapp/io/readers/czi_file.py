"""The segments of a CZI file: its directory of blocks, their pixels, its XML and its time stamps.

Zeiss's own library needs 100 MB, and czifile reads zstd only from Python 3.12 on. The tests hold
this module to Zeiss's.
"""

import struct
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

import imagecodecs
import numpy as np

from segapp.core.arrays import Array
from segapp.core.errors import FileError

# Where the file's header says that these segments are.
_DIRECTORY, _METADATA, _ATTACHMENTS = 84, 92, 104
_SEGMENT = struct.Struct("<16sqq")  # its kind, its room, and how much of that is used
_HEAD = 256  # bytes of a segment before its contents
_ENTRY = struct.Struct("<2siqii6xi")  # "DV", pixel type, position, part, compression, axes
_AXIS = struct.Struct("<4sii4xi")  # its letter, start, size and stored size
_ATTACHMENT = struct.Struct("<12xq20x8s80x")  # its position and type
_MOST_ATTACHMENTS = 4096
_PIXELS = {0: ("u1", 1), 1: ("<u2", 1), 2: ("<f4", 1), 3: ("u1", 3), 4: ("<u2", 3), 8: ("<f4", 3)}
_PLAIN, _JPEG_XR, _ZSTD, _ZSTD_WITH_HEADER = 0, 4, 5, 6


class Block(NamedTuple):
    """A rectangle of one plane. In a pyramid, it stores fewer pixels than it covers."""

    starts: dict[str, int]
    """Where it starts on each axis that it names."""
    size: tuple[int, int]
    shape: tuple[int, int, int]
    """As stored: Y, X and samples."""
    dtype: str
    compression: int
    position: int

    @property
    def shrink(self) -> float:
        return max(self.size) / max(self.shape[:2])


def blocks(path: Path) -> list[Block]:
    with path.open("rb") as file:
        size = _enter(file, _pointer(file, _DIRECTORY), b"ZISRAWDIRECTORY")
        (count,), directory = _unpack(file, "<i124x"), file.read(max(size - 128, 0))
    found, offset = [], 0
    for _ in range(count):
        mark, kind, position, part, compression, ndim = _ENTRY.unpack_from(directory, offset)
        if mark != b"DV" or ndim < 2:
            raise ValueError("an entry of its directory is unreadable")
        start, offset = offset + _ENTRY.size, offset + _ENTRY.size + ndim * _AXIS.size
        axes = {chr(name[0]): rest for name, *rest in _AXIS.iter_unpack(directory[start:offset])}
        if part:
            raise _unread(path, "is split over several files")
        if kind not in _PIXELS:
            raise _unread(path, f"has pixels of type {kind}")
        if compression not in (_PLAIN, _JPEG_XR, _ZSTD, _ZSTD_WITH_HEADER):
            raise _unread(path, f"has compression of type {compression}")
        if any(axes[letter][2] > 1 for letter in "TZC" if letter in axes):
            raise _unread(path, "keeps several planes in one block")
        dtype, samples = _PIXELS[kind]
        (_, height, rows), (_, width, columns) = axes["Y"], axes["X"]
        if min(height, width, rows, columns) > 0:
            starts = {letter: values[0] for letter, values in axes.items()}
            shape = rows, columns, samples
            found.append(Block(starts, (height, width), shape, dtype, compression, position))
    return found


def _unread(path: Path, what: str) -> FileError:
    return FileError(f"{path} {what}, which segapp does not read. Export it from ZEN as OME-TIFF.")


def pixels(file: BufferedReader, block: Block, top: int, bottom: int) -> Array:
    """Those rows of a block, with any colours as RGB."""
    _enter(file, block.position, b"ZISRAWSUBBLOCK")
    xml_size, size, ndim = _unpack(file, "<i4xq28xi")
    head = max(_HEAD, 16 + _ENTRY.size + ndim * _AXIS.size)
    start = block.position + _SEGMENT.size + head + xml_size
    if block.compression == _PLAIN:
        rows = np.empty((bottom - top, *block.shape[1:]), block.dtype)
        file.seek(start + top * rows[0].nbytes)
        if size < bottom * rows[0].nbytes or file.readinto(rows.data) < rows.nbytes:
            raise ValueError("a block lacks pixels")
        return rows[..., ::-1]
    file.seek(start)
    decode = _from_jpeg_xr if block.compression == _JPEG_XR else _from_zstd
    return decode(file.read(size), block)[top:bottom]


def _from_jpeg_xr(data: bytes, block: Block) -> Array:
    rows, columns, _ = block.shape
    decoded: Array = np.atleast_3d(imagecodecs.jpegxr_decode(data))[:rows, :columns]
    if decoded.shape == block.shape:
        return decoded
    # At the edge of a pyramid, ZEN may store a row or a column less than it lists.
    return np.pad(decoded, [(0, rows - len(decoded)), (0, columns - decoded.shape[1]), (0, 0)])


def _from_zstd(data: bytes, block: Block) -> Array:
    header = data[: data[0]] if block.compression == _ZSTD_WITH_HEADER else b""
    plain = np.frombuffer(imagecodecs.zstd_decode(data[len(header) :]), np.uint8)
    if len(header) == 3 and header[2] & 1 and block.dtype == "<u2":
        plain = np.stack(np.split(plain, 2), axis=1)  # all the low bytes come before the high
    return plain.view(block.dtype).reshape(block.shape)[..., ::-1]


def metadata(path: Path) -> bytes:
    with path.open("rb") as file:
        if not (position := _pointer(file, _METADATA)):
            return b"<ImageDocument/>"
        _enter(file, position, b"ZISRAWMETADATA")
        return file.read(*_unpack(file, "<i252x")).rstrip(b"\0")


def time_stamps(path: Path, count: int) -> list[float]:
    """Seconds for each time point, if the file has just `count` of them."""
    # The pixels are of use without the times.
    with path.open("rb") as file, suppress(struct.error, OSError, ValueError):
        _enter(file, _pointer(file, _ATTACHMENTS), b"ZISRAWATTDIR")
        entries = min(*_unpack(file, "<i252x"), _MOST_ATTACHMENTS)
        for start, kind in [_unpack(file, _ATTACHMENT.format) for _ in range(entries)]:
            file.seek(start + _SEGMENT.size + _HEAD)
            if kind.startswith(b"CZTIMS") and _unpack(file, "<4xi") == (count,):
                return list(_unpack(file, f"<{count}d"))
    return []


def _pointer(file: BufferedReader, position: int) -> int:
    file.seek(position)
    return int(*_unpack(file, "<q"))


def _enter(file: BufferedReader, position: int, kind: bytes) -> int:
    """Go past the header of a segment, and return the segment's size."""
    file.seek(position)
    header = file.read(_SEGMENT.size)
    if len(header) < _SEGMENT.size or not header.startswith(kind):
        raise ValueError(f"its {kind.decode().removeprefix('ZISRAW').lower()} is missing")
    return int(max(_SEGMENT.unpack(header)[1:]))


def _unpack(file: BufferedReader, layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, file.read(struct.calcsize(layout)))
