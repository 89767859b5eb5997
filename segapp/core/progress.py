"""Progress reports and cancellation, without an extra argument on every function."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class Cancelled(Exception):
    """The user stopped the job."""


@dataclass
class Progress:
    """The link between a running job and whoever waits for it."""

    report: Callable[[str, float | None], object] = lambda activity, fraction: None
    cancelled: bool = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Receive the checkpoints of the code that this thread runs within the block."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Progress | None] = ContextVar("progress", default=None)


def checkpoint(activity: str = "", fraction: float | None = None) -> None:
    """Raise `Cancelled` if the job was stopped; otherwise report what it is doing."""
    progress = _current.get()
    if progress is None:
        return
    if progress.cancelled:
        raise Cancelled
    if activity:
        progress.report(activity, fraction)
