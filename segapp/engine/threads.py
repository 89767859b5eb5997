"""One pool of threads for all kernels."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")

_MOST_THREADS = 8  # kernels are bound by memory beyond this
_LEAST_WORK = 100_000  # pixels that repay the waking of a thread


@cache
def thread_count() -> int:
    """Threads in use: the SEGAPP_THREADS environment variable, or else the cores available."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, int(os.environ.get("SEGAPP_THREADS") or min(cores or 1, _MOST_THREADS)))


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """A forked child inherits no threads, hence one pool per process."""
    return ThreadPoolExecutor(thread_count(), thread_name_prefix="segapp-kernel")


def in_bands(function: Callable[..., object], count: int, work: int, *arguments: object) -> None:
    """Call `function(start, stop, *arguments)` on ranges that together cover `range(count)`.

    `work` is the size of the whole job, in pixels or the like. The function's result must not
    depend on where the ranges end, so that any number of threads gives the same labels.
    """
    bands = max(1, min(thread_count(), count, work // _LEAST_WORK))
    jobs = [(count * i // bands, count * (i + 1) // bands, *arguments) for i in range(bands)]
    others = [meanwhile(function, *job) for job in jobs[1:]]
    function(*jobs[0])
    for finish in others:
        finish()


def meanwhile(function: Callable[..., T], *arguments: object) -> Callable[[], T]:
    """Begin a call on another thread, and return what waits for its result."""
    future = _pool(os.getpid()).submit(function, *arguments)
    # If it can still be cancelled, the pool is busy with another image.
    return lambda: function(*arguments) if future.cancel() else future.result()


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (the controller sees only libraries that are loaded)

    return ThreadpoolController().select(user_api="blas")


_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users: list[None] = []


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread: more would change rounding, and spin on the kernels' cores."""
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(_blas().limit(limits=1))
        _blas_users.append(None)
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users.pop()
            if not _blas_users:
                _blas_limit.close()
