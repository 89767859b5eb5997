"""Notice a damaged TIFF: tifffile reads what it can of one, and fills the rest with zeros."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tifffile

from segapp.core.errors import FileError

# The description, where the pixels lie, and LSM's header: without them a file is misread.
_LOST_TAG = re.compile(r"TiffTag (270|273|279|324|325|34412) @\d+> invalid value offset")


@contextmanager
def complaints() -> Iterator[list[str]]:
    """Collect what tifffile logs on this thread, in place of printing it."""
    messages, thread = [], threading.get_ident()

    def keep(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            messages.append(record.getMessage().split("> ", 1)[-1])
        return record.thread != thread

    tifffile.logger().addFilter(keep)
    try:
        yield messages
    finally:
        tifffile.logger().removeFilter(keep)


def check_structure(path: Path, file: Any, messages: list[str]) -> None:
    """Refuse a file that has lost pages or their description, going by tifffile's `messages`."""
    if not file.series:
        raise FileError(f"{path} is cut off or damaged: it holds no image.")
    for message in messages:
        if _LOST_TAG.search(message):
            raise FileError(f"{path} is cut off: part of its description lies past its end.")
        if "OME series failed to read" in message:
            raise FileError(f"{path} is part of a set in which a file is damaged.")
        if "invalid page offset" in message or "corrupt" in message:
            raise FileError(f"{path} is cut off or damaged: {message.split('. ')[0]}.")


def check_pixels(path: Path, series: Any) -> None:
    """Refuse a series whose pixels reach past the end of a file."""
    if series.dataoffset is not None:
        check_end(path, series.keyframe.parent, series.dataoffset + series.nbytes)
        return
    # The pages of an OME series may lie in several files, and have been read already.
    for page in series if series.kind == "ome" else [series[len(series) - 1]]:
        if page is not None:
            ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
            check_end(path, page.parent, max(ends, default=0))


def check_end(path: Path, file: Any, end: int) -> None:
    """`file` is the one at `path`, or another of its set."""
    name, size = file.filehandle.name, file.filehandle.size
    if end > size:
        subject = path if name == path.name else f"{path} is part of a set in which {name}"
        raise FileError(f"{subject} is cut off: it has {size:,} bytes and should have {end:,}.")
