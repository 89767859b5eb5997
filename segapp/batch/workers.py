"""Run many tasks through Dask: inside this program, or on a cluster that is already there."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from multiprocessing import parent_process
from typing import Any, TypeVar

from segapp.core.errors import SegappError
from segapp.core.progress import checkpoint
from segapp.engine.threads import thread_count

T = TypeVar("T")
R = TypeVar("R")
_WORTH_PROCESSES = 100  # tasks; fewer do not repay starting Python anew


@dataclass(frozen=True)
class Workers:
    count: int | None = None
    client: Any = None

    def each(
        self,
        task: Callable[[T], R],
        items: Sequence[T],
        receive: Callable[[int, R], object],
        are_small: bool = False,
    ) -> None:
        """Run a task on each item, and give `receive` its index and result as soon as it is done.

        Many tasks that `are_small` get processes, since their time goes to Python and not kernels.
        """
        if self.client is not None:
            self._on_cluster(task, items, receive)
        elif len(items) == 1:  # not worth importing Dask for
            receive(0, task(items[0]))
        elif items:
            self._here(task, items, receive, are_small)

    def _here(
        self,
        task: Callable[[T], R],
        items: Sequence[T],
        receive: Callable[[int, R], object],
        are_small: bool,
    ) -> None:
        from dask import multiprocessing, threaded

        def on_done(key: tuple[str, int], result: R, *_: object) -> None:
            receive(key[1], result)
            checkpoint()

        graph = {("segapp", i): (partial(task, item),) for i, item in enumerate(items)}
        count = self.count or thread_count()
        options = {"num_workers": count, "callbacks": [(None, None, None, on_done, None)]}
        if are_small and count > 1 and len(items) >= _WORTH_PROCESSES:
            multiprocessing.get(graph, list(graph), initializer=_one_thread, chunksize=4, **options)
        else:
            with ThreadPoolExecutor(count, "segapp-batch") as pool:
                threaded.get(graph, list(graph), pool=pool, **options)

    def _on_cluster(
        self, task: Callable[[T], R], items: Sequence[T], receive: Callable[[int, R], object]
    ) -> None:
        from distributed import KilledWorker, as_completed

        futures = {
            self.client.submit(partial(task, item), pure=False): i for i, item in enumerate(items)
        }
        try:
            for future in as_completed(futures, loop=self.client.loop):
                receive(futures.pop(future), future.result())
                checkpoint()
        except KilledWorker as error:
            raise SegappError(f"The cluster's workers keep dying on one task: {error}") from error
        finally:
            self.client.cancel(list(futures))


def _one_thread() -> None:
    """Each worker process has a core to itself, and leaves Ctrl+C to its parent."""
    os.environ["SEGAPP_THREADS"] = "1"
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def start_workers(count: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """No port is opened, and no connection made, unless a scheduler is named."""
    if scheduler is None:
        yield Workers(count)
        return
    from distributed import Client

    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SegappError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client:
        yield Workers(count, client)
