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
    """The package's folder, and the user's, which receives what the first one lacks."""
    own = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("segapp") / "kernels")
    return BUILT / _toolchain(), own / _toolchain()


@cache
def _toolchain() -> str:
    """All that machine code depends on, except for the processor."""
    python, numba = sys.implementation.cache_tag, metadata.version("numba")
    return f"{__version__}-numba-{numba}-{python}-{sysconfig.get_platform()}"
