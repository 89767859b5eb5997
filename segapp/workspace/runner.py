"""Run jobs off the window's thread, and hand their results back to it."""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from segapp.core.errors import SegappError
from segapp.core.progress import Cancelled, Progress
from segapp.workspace.events import Event

T = TypeVar("T")
Post = Callable[[Callable[[], object]], object]
"""Has a function called on the window's thread; safe to use from any thread."""


@dataclass(frozen=True)
class _Job:
    activity: str
    work: Callable[[], Any]
    done: Callable[[Any], object]


class Runner:
    """One worker thread. All methods and events belong to the window's thread.

    By default it finishes its job, shows it, and then takes only the newest request. That shows
    the most frames during a drag and settles soonest after it. With `keep_all`, none is skipped.
    """

    def __init__(self, post: Post, keep_all: bool = False) -> None:
        self.failed: Event[[Exception]] = Event()
        self.changed: Event[[]] = Event()
        self.activity = ""
        self.fraction: float | None = None
        self._post, self._thread = post, ThreadPoolExecutor(1, "segapp-runner")
        self._waiting: deque[_Job] = deque(maxlen=None if keep_all else 1)
        self._running: Progress | None = None
        self._is_closed = False

    @property
    def busy(self) -> bool:
        return self._running is not None

    def submit(
        self, activity: str, work: Callable[[], T], done: Callable[[T], object] = lambda _: None
    ) -> None:
        if self._is_closed:
            return
        self._waiting.append(_Job(activity, work, done))
        if not self.busy:
            self._start_next()

    def cancel(self) -> None:
        """Drop what waits, and stop what runs at its next checkpoint; its result is not shown."""
        self._waiting.clear()
        if self._running:
            self._running.cancelled = True

    def finish(self) -> None:
        """Do all that was asked for, and wait for it. Its results still arrive as usual."""
        while self._waiting:
            job = self._waiting.popleft()
            self._thread.submit(self._run, job, Progress(), False)
        if not self._is_closed:
            self._thread.submit(lambda: None).result()

    def close(self) -> None:
        self.cancel()
        self._is_closed = True
        self._thread.shutdown()

    def _start_next(self) -> None:
        self._running, self.activity, self.fraction = None, "", None
        if self._waiting:
            job = self._waiting.popleft()
            self._running = Progress(lambda *state: self._post(partial(self._report, *state)))
            self.activity = job.activity
            self._thread.submit(self._run, job, self._running)
        self.changed.emit()

    def _run(self, job: _Job, progress: Progress, is_in_turn: bool = True) -> None:
        deliver: Callable[[], object]
        try:
            with progress.watching():
                deliver = partial(job.done, job.work())
        except Exception as error:
            if not isinstance(error, SegappError | Cancelled):
                logging.getLogger("segapp").exception("%s failed", job.activity)
            deliver = partial(self.failed.emit, error)
        self._post(partial(self._finish, progress, deliver) if is_in_turn else deliver)

    def _report(self, activity: str, fraction: float | None) -> None:
        self.activity, self.fraction = activity, fraction
        self.changed.emit()

    def _finish(self, progress: Progress, deliver: Callable[[], object]) -> None:
        try:
            if not progress.cancelled:
                deliver()
        except SegappError as error:  # a result that turns out not to fit
            self.failed.emit(error)
        finally:
            self._start_next()
