"""Compile the kernels that are missing from the checkout's `segapp/compiled`, or are out of date.

The code is for this system, Python and Numba, and runs on any processor of this one's family.
"""

import gc
import operator
import os
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from segapp.engine.kernel_cache import common_processor
from segapp.engine.kernel_folders import BUILT, kernel_folders
from segapp.engine.threads import thread_count
from segapp.workspace.warm_up import steps

_MOST_PROCESSES = 3  # more would only compile the same kernels side by side


def main() -> None:
    for folder in set(BUILT.glob("*")) - set(kernel_folders()):  # of another Python or Numba
        shutil.rmtree(folder)
    # Numba reads these as it is imported, which the new processes have yet to do.
    name, features = common_processor()
    os.environ.update(NUMBA_CACHE_DIR=str(BUILT), NUMBA_CPU_NAME=name, NUMBA_CPU_FEATURES=features)
    count = min(thread_count(), _MOST_PROCESSES)
    # Compiling makes a great many objects, and these processes are short.
    with ProcessPoolExecutor(count, get_context("spawn"), gc.disable) as processes:
        list(processes.map(operator.call, steps()))


if __name__ == "__main__":
    main()
