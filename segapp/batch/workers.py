"""Where a run's tasks are done: on threads, in processes of our own, or on a Dask cluster."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context, parent_process

from segapp.analysis.parallel import Workers
from segapp.core.errors import SegappError
from segapp.engine.threads import thread_count

_WORTH_PROCESSES = 100  # images; fewer do not repay starting Python anew
_LEAST_IN_FLIGHT = 16  # on a cluster, whose workers may still be on their way


@contextmanager
def start_workers(count: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """No port is opened, and no connection made, unless a scheduler is named."""
    if scheduler is None:
        yield Workers(count)
        return
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
    except ImportError:
        raise SegappError(
            "A scheduler needs Dask's 'distributed', which is not installed. In segapp's folder, "
            'run: pip install ".[cluster]"'
        ) from None

    for name in ("distributed", "distributed.client"):  # we say what a fault means for the run
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SegappError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
    lost = f"The Dask scheduler at {scheduler} was lost"
    failures: dict[type[Exception], str] = dict.fromkeys(
        (CancelledError, ClosedClientError, OSError), lost
    )
    failures[KilledWorker] = "The cluster's workers keep dying on one task"
    with client:
        threads = max(sum(client.nthreads().values()), _LEAST_IN_FLIGHT)
        yield Workers(threads, client.get_executor(pure=False), failures)


@contextmanager
def for_images(workers: Workers, image_count: int) -> Iterator[Workers]:
    """Many images get processes, since much of their time goes to Python and not to kernels."""
    count = workers.count or thread_count()
    if workers.executor or count == 1 or image_count < _WORTH_PROCESSES:
        yield workers
        return
    if sys.platform == "win32":
        count = min(count, 61)  # the most that Python can wait for there
    with ProcessPoolExecutor(count, get_context("spawn"), _one_thread) as processes:
        ended = "A worker process ended, perhaps for lack of memory"
        yield Workers(count, processes, {BrokenExecutor: ended})


def _one_thread() -> None:
    """Each worker process has a core to itself, and leaves Ctrl+C to its parent."""
    os.environ["SEGAPP_THREADS"] = "1"
    thread_count.cache_clear()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
