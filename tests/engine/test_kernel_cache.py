import multiprocessing
import os
import runpy
import subprocess
import sys

import pytest

from segapp.engine import kernel_cache, kernel_folders
from segapp.workspace.warm_up import compile_ahead

SOURCE = """
from segapp.engine.jit import kernel

@kernel
def times(value):
    return {factor} * value
"""


@pytest.fixture(autouse=True)
def empty_folders(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_folders, "BUILT", tmp_path / "built")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "own"))


def write(path, factor=2):
    path.parent.mkdir(exist_ok=True)
    path.write_text(SOURCE.format(factor=factor))
    return path


def launch(path):
    """What the kernel makes of 5, and whether it had to be compiled."""
    kernel_cache._stamp_of.cache_clear()
    times = runpy.run_path(str(path), run_name="sums")["times"]
    return times(5), bool(times.stats.cache_misses)


def test_a_kernel_is_compiled_once_and_again_when_its_file_changes(tmp_path):
    path = write(tmp_path / "sums.py")
    assert [launch(path), launch(path)] == [(10, True), (10, False)]
    write(path, factor=3)
    assert [launch(path), launch(path)] == [(15, True), (15, False)]


def test_what_was_built_serves_anywhere_but_only_its_family_of_processors(tmp_path, monkeypatch):
    name, features = kernel_cache.common_processor()
    building = os.environ | {
        "NUMBA_CACHE_DIR": str(kernel_folders.BUILT),
        "NUMBA_CPU_NAME": name,
        "NUMBA_CPU_FEATURES": features,
    }
    checkout, installed = write(tmp_path / "checkout/sums.py"), write(tmp_path / "site/sums.py")
    command = [sys.executable, "-c", "import sums; sums.times(1)"]
    subprocess.run(command, cwd=checkout.parent, env=building, check=True)
    monkeypatch.syspath_prepend(installed.parent)
    assert launch(installed) == (10, False)
    kept, built = ({x.name for x in y.iterdir()} for y in kernel_folders.kernel_folders())
    assert kept == built
    monkeypatch.setattr(kernel_cache, "common_processor", lambda: ("another", features))
    assert launch(installed) == (10, True)


@pytest.mark.parametrize("kind", ["nbi", "nbc"])
@pytest.mark.parametrize("length", [0, -9])
def test_a_file_that_is_cut_off_is_made_anew(tmp_path, kind, length):
    path = write(tmp_path / "sums.py")
    launch(path)
    (kept,) = tmp_path.glob(f"own/*/*.{kind}")
    kept.write_bytes(kept.read_bytes()[:length])
    assert [launch(path), launch(path)] == [(10, True), (10, False)]


def test_kernels_work_where_nothing_can_be_written(tmp_path):
    (tmp_path / "own").write_text("a file, where the folder should be")
    assert launch(write(tmp_path / "sums.py")) == (10, True)


@pytest.mark.parametrize("folder", [None, 0, 1])
def test_another_process_helps_only_if_no_kernels_fit(folder):
    if folder is not None:
        kept = kernel_folders.kernel_folders()[folder] / "lanczos.bisect.0"
        kept.parent.mkdir(parents=True)
        kept.touch()
    before = set(multiprocessing.active_children())
    compile_ahead()
    started = set(multiprocessing.active_children()) - before
    for process in started:
        process.kill()
        process.join()
    assert len(started) == (folder is None)
