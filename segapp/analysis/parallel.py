"""Many tasks at a time: on threads here, or on any executor that is handed in."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import TypeVar

from segapp.core.errors import WorkersLost
from segapp.core.progress import Progress, checkpoint
from segapp.engine.threads import thread_count

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Workers:
    count: int | None = None
    """Of tasks at a time; by default one for each core."""
    executor: Executor | None = None
    """Other processes or machines, which take only what can be pickled. By default, threads."""
    failures: Mapping[type[Exception], str] = field(default_factory=dict)
    """What each error of the executor itself means."""

    @property
    def here(self) -> "Workers":
        """For tasks that must stay in this process."""
        return Workers() if self.executor else self

    def as_completed(self, task: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[int, R]]:
        """Yield each item's index and result. Only a few tasks wait at a time."""
        count, items = self.count or thread_count(), list(items)
        if self.executor:
            try:
                yield from _completed(self.executor, task, items, 3 * count)
            except tuple(self.failures) as error:
                cause = next(text for k, text in self.failures.items() if isinstance(error, k))
                raise WorkersLost(f"{cause}. The same command goes on from here.") from error
            return
        if len(items) == 1:  # on this thread, it can report its own progress
            yield 0, task(items[0])
            return
        progress = Progress()

        def stoppable(item: T) -> R:
            with progress.watching():
                return task(item)

        with ThreadPoolExecutor(count, "segapp-worker") as threads:
            try:
                yield from _completed(threads, stoppable, items, 2 * count)
            finally:
                progress.cancelled = True

    def map(self, task: Callable[[T], R], items: list[T], activity: str = "") -> list[R]:
        """The results in the order of the items."""
        results: dict[int, R] = {}
        for index, result in self.as_completed(task, items):
            results[index] = result
            checkpoint(activity if len(items) > 1 else "", len(results) / len(items))
        return [results[index] for index in range(len(items))]


def _completed(
    executor: Executor, task: Callable[[T], R], items: list[T], most: int
) -> Iterator[tuple[int, R]]:
    waiting = enumerate(items)
    running: dict[Future[R], int] = {}
    try:
        while True:
            for index, item in itertools.islice(waiting, most - len(running)):
                running[executor.submit(task, item)] = index
            if not running:
                return
            for future in wait(running, timeout=0.1, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
            checkpoint()
    finally:
        for future in running:
            future.cancel()
