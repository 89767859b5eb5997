"""Where a run's tasks are done: on this machine, or on a Dask cluster."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

from segapp.analysis.parallel import Workers
from segapp.core.errors import SegappError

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
