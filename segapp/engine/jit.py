"""The one way in which loops are compiled.

Kernels release the GIL and are threaded by `segapp.engine.threads`, because Numba's own
`parallel=True` is not safe under threads or after a fork. Numba notices a change only in a kernel's
own file, so a kernel never calls one from another file.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

from segapp.engine.kernel_cache import kernel_folder

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}
_setting_folder = threading.Lock()


class _MendingCache(FunctionCache):  # type: ignore[misc]
    """A crash or a full disk may leave any of a cache's files empty or cut off."""

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):  # the kernel works all the same
            super().save_overload(signature, compiled)


def kernel(function: F) -> F:
    """Compile a function on its first call, and keep the machine code in the user's cache."""
    compiled = numba.njit(**_OPTIONS)(function)
    with _setting_folder:  # two threads may be importing kernels
        chosen = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = chosen or str(kernel_folder())
        try:
            with suppress(RuntimeError):  # no folder is writable
                compiled._cache = _MendingCache(function)
        finally:
            numba.config.CACHE_DIR = chosen
    return cast(F, compiled)


def helper(function: F) -> F:
    """Mark a function that only the kernels of the same file call."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))
