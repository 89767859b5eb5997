"""Progress on the terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from segapp.core.progress import Progress


def tell(message: str) -> None:
    print(f"segapp: {message}", file=sys.stderr)


@contextmanager
def showing_progress() -> Iterator[None]:
    """One line that rewrites itself; in a log file, a line every few seconds."""
    is_terminal, last = sys.stderr.isatty(), time.monotonic()

    def report(activity: str, fraction: float | None) -> None:
        nonlocal last
        if time.monotonic() - last > (0.1 if is_terminal else 5):
            last = time.monotonic()
            text = activity if fraction is None else f"{fraction:4.0%} {activity}"
            sys.stderr.write(f"{text:<79.79}\r" if is_terminal else f"{text}\n")

    try:
        with Progress(report).watching():
            yield
    finally:
        if is_terminal:
            print(" " * 79, end="\r", file=sys.stderr)
