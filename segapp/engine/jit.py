"""The one way in which loops are compiled.

Kernels release the GIL and are threaded by `segapp.engine.threads`, because Numba's own
`parallel=True` is not safe under threads or after a fork. The cache notices a change only in a
kernel's own file and in this one, so a kernel never calls one from another file.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from segapp.engine.kernel_cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}


def kernel(function: F) -> F:
    """Compile a function on its first call, unless its machine code is on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(F, compiled)


def helper(function: F) -> F:
    """Mark a function that only the kernels of the same file call."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))
