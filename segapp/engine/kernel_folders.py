"""Where compiled kernels are kept. This imports nothing slow."""

import os
import sys
import sysconfig
from functools import cache
from importlib import metadata
from pathlib import Path

from platformdirs import user_cache_path

from segapp.core.version import __version__

BUILT = Path(__file__).parents[1] / "compiled"
"""What was compiled when the package was built."""


def kernel_folders() -> tuple[Path, Path]:
    """The user's folder, which receives what has to be compiled, and the package's."""
    own = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("segapp") / "kernels")
    return own / _toolchain(), BUILT / _toolchain()


def is_own_folder_named() -> bool:
    """Whoever names one finds in it every kernel that was used, the package's too."""
    return bool(os.environ.get("NUMBA_CACHE_DIR"))


@cache
def _toolchain() -> str:
    """All that machine code depends on, except for the processor."""
    python, numba = sys.implementation.cache_tag, metadata.version("numba")
    return f"{__version__}-numba-{numba}-{python}-{sysconfig.get_platform()}"
