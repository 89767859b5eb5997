"""A CZI's time stamps. They are in an attachment, which pylibCZIrw does not offer."""

import struct
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

_DIRECTORY_POSITION = 104  # in the file's header
_CONTENTS = 32 + 256  # past the headers of a segment
_ENTRY = struct.Struct("<12xq20x8s80x")  # an attachment's position and type
_MOST_ATTACHMENTS = 4096


def time_stamps(path: Path, count: int) -> list[float]:
    """Seconds for each time point, if the file has just `count` of them."""
    # The pixels are of use without the times.
    with path.open("rb") as file, suppress(struct.error, OSError, ValueError):
        (directory,) = _unpack(file, _DIRECTORY_POSITION, "<q")
        mark, entries = _unpack(file, directory, "<12s20xi")
        for number in range(min(entries, _MOST_ATTACHMENTS) if mark == b"ZISRAWATTDIR" else 0):
            start, kind = _unpack(file, directory + _CONTENTS + number * _ENTRY.size, _ENTRY.format)
            if kind.startswith(b"CZTIMS") and _unpack(file, start + _CONTENTS, "<4xi") == (count,):
                return list(_unpack(file, start + _CONTENTS, f"<8x{count}d"))
    return []


def _unpack(file: BinaryIO, position: int, layout: str) -> tuple[Any, ...]:
    file.seek(position)
    return struct.unpack(layout, file.read(struct.calcsize(layout)))
