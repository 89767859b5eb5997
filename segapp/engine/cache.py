"""Remember what each stage made, so that only those after a changed setting run again."""

import dataclasses
import itertools
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, ParamSpec, TypeVar

import numpy as np

from segapp.core.arrays import Array
from segapp.core.progress import checkpoint

P = ParamSpec("P")
T = TypeVar("T")

_serials: dict[int, int] = {}
_counter = itertools.count()


class StageCache:
    """Call stages, reusing earlier answers while they fit a budget of bytes.

    A stage's key is the function and its arguments: settings by value, and the outputs of earlier
    stages by identity. Nothing ever has to be invalidated. Outputs are made read-only.
    """

    def __init__(self, budget: int = 1 << 30, most_entries: int = 200) -> None:
        self._budget, self._most_entries = budget, most_entries
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def __call__(self, stage: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        key = (stage, *map(_key, args), *((name, _key(value)) for name, value in kwargs.items()))
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                known: T = self._entries[key][0]
                return known
        checkpoint()
        output = stage(*args, **kwargs)
        arrays = list(_arrays(output))
        for array in arrays:
            array.flags.writeable = False
        with self._lock:
            self._entries[key] = output, sum(array.nbytes for array in arrays)
            while len(self._entries) > self._most_entries or self.nbytes > self._budget:
                self._entries.popitem(last=False)
        return output

    def fork(self) -> "StageCache":
        """A cache that starts with this one's entries, and whose own go when it does."""
        other = StageCache(self._budget, self._most_entries)
        with self._lock:
            other._entries.update(self._entries)
        return other

    @property
    def nbytes(self) -> int:
        return sum(size for _, size in self._entries.values())


def _key(argument: object) -> Hashable:
    by_identity = isinstance(argument, np.ndarray) or type(argument).__eq__ is object.__eq__
    if argument is None or not by_identity:
        return argument
    # A serial number stands in for the object, so that a key keeps no pixels alive.
    if id(argument) not in _serials:
        _serials[id(argument)] = next(_counter)
        weakref.finalize(argument, _serials.pop, id(argument), None)
    return "object", _serials[id(argument)]


def _arrays(output: object) -> Iterator[Array]:
    if isinstance(output, np.ndarray):
        yield output
    elif dataclasses.is_dataclass(output):
        for field in dataclasses.fields(output):
            yield from _arrays(getattr(output, field.name))
    elif isinstance(output, tuple):
        for item in output:
            yield from _arrays(item)
