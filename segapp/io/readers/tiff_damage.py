"""Notice a damaged TIFF: tifffile reads what it can of one, and fills the rest with zeros."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import tifffile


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
