"""Worker processes for a run of many images, in which much of the time goes to Python.

This imports nothing slow, so that they can start while their parent is still importing.
"""

import gc
import io
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import ExitStack
from importlib import import_module
from multiprocessing import get_context, parent_process
from typing import TYPE_CHECKING, Any

from segapp.analysis.parallel import Workers
from segapp.core.lazy import lazy
from segapp.engine.threads import thread_count

if TYPE_CHECKING:
    from segapp.core.model import Model
    from segapp.core.project import Project

_WORTH_PROCESSES = 100  # images; fewer do not repay starting Python anew
_MOST_ON_WINDOWS = 61  # that Python can wait for

_models: list["Model"] = []  # in a worker


class Processes(ExitStack):
    """They start when they are first asked for, and end with this context."""

    def __init__(self, workers: Workers, project: "Project") -> None:
        super().__init__()
        self._workers, self._count = workers, workers.count or thread_count()
        self._models = [layer.model for layer in project.layers if layer.model]

    def for_images(self, count: int) -> Workers:
        """The processes, or the given workers if those do as well."""
        if self._workers.executor or self._count == 1 or count < _WORTH_PROCESSES:
            return self._workers
        return self._started

    @lazy
    def _started(self) -> Workers:
        count = min(self._count, _MOST_ON_WINDOWS) if sys.platform == "win32" else self._count
        pool = self.enter_context(_Pool(count, self._models))
        for _ in range(count):
            pool.submit(_import_jobs)
        ended = "A worker process ended, perhaps for lack of memory"
        return Workers(count, pool, {BrokenExecutor: ended})


class _Pool(ProcessPoolExecutor):
    """Each worker gets the models once. With every task, it would load their networks anew."""

    def __init__(self, count: int, models: list["Model"]) -> None:
        super().__init__(count, get_context("spawn"), _begin, (pickle.dumps(models),))
        self._models = models

    def submit(self, task: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        message = io.BytesIO()
        _Sender(message, self._models).dump((task, arguments, keywords))
        return super().submit(_perform, message.getvalue())


class _Sender(pickle.Pickler):
    def __init__(self, message: io.BytesIO, models: list["Model"]) -> None:
        super().__init__(message)
        self._places = {id(model): place for place, model in enumerate(models)}

    def persistent_id(self, value: object) -> int | None:
        return self._places.get(id(value))


class _Receiver(pickle.Unpickler):
    def persistent_load(self, place: int) -> "Model":
        return _models[place]


def _perform(message: bytes) -> object:
    task, arguments, keywords = _Receiver(io.BytesIO(message)).load()
    return task(*arguments, **keywords)


def _begin(models: bytes) -> None:
    """Each worker has a core to itself, and leaves Ctrl+C to its parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.environ.update(SEGAPP_THREADS="1", OPENBLAS_NUM_THREADS="1")
    thread_count.cache_clear()
    gc.set_threshold(700_000)  # as for the command itself
    _models.extend(pickle.loads(models))


def _import_jobs() -> None:
    import_module("segapp.batch.jobs")


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
