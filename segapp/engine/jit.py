"""The one way in which loops are compiled.

Kernels release the GIL and are threaded by `segapp.engine.threads`, because Numba's own
`parallel=True` is not safe under threads or after a fork. Numba notices a change only in a kernel's
own file, so a kernel never calls one from another file.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


def kernel(function: F) -> F:
    """Compile a function on its first call, and keep the machine code in the user's cache."""
    chosen = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = chosen or str(user_cache_path("segapp") / "kernels")
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # no folder is writable
        return cast(F, numba.njit(**_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = chosen


def helper(function: F) -> F:
    """Mark a function that only the kernels of the same file call."""
    return cast(F, numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(function))
