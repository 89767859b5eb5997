"""Write files so that a failure leaves what was there before, and never half a file."""

import gc
import os
import re
import shutil
import stat
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from segapp.core.errors import FileError, WriteError

TEXT_BUFFER = 1 << 20
"""Many small writes keep passing the GIL back and forth, which starves the window's thread."""
_IS_WINDOWS = sys.platform == "win32"
_LONGEST_WINDOWS_PATH = 247  # for a folder; 259 for a file
_UNFIT_FOR_WINDOWS = re.compile(r'(?i)[<>:"|?*]|^(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|$)')
_PAUSES = 0.01, 0.05, 0.1, 0.3, 0.5  # seconds


@contextmanager
def writing(path: Path, keep: Iterable[Path | None] = ()) -> Iterator[Path]:
    """Yield a hidden path to write a file or folder to; on success it takes the place of `path`.

    `keep` lists inputs, which `path` must not be.
    """
    draft = path.with_name(f".segapp-{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        with reporting_refusal(path):
            _check_name(path)
            check_not_input(path, keep)
            if not path.parent.is_dir():
                raise FileError(f"Cannot write {path}: there is no folder {path.parent}.")
            check_replaceable(path)
            yield draft
            if not draft.is_dir():  # so that it also survives a power cut
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
            put_in_place(draft, path)
    finally:
        remove(draft)


@contextmanager
def reporting_refusal(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = (error.strerror or str(error)).lower().rstrip(".")
        if isinstance(error, PermissionError):
            reason += ". It may be read-only, or open in another program"
        elif _IS_WINDOWS and len(str(error.filename or path.absolute())) > _LONGEST_WINDOWS_PATH:
            reason += ". The path may be too long for Windows: choose a shorter one"
        raise WriteError(f"Cannot write {path}: {reason}.") from error


def check_replaceable(path: Path) -> None:
    """A rename would pass over a file's being read-only, and shows a lock only once it fails."""
    with reporting_refusal(path):
        if path.exists() and not path.stat().st_mode & stat.S_IWUSR:
            raise WriteError(f"Cannot write {path}: it is read-only.")
        if path.is_file():
            _patiently(lambda: path.open("rb+").close())


def put_in_place(draft: Path, path: Path) -> None:
    with reporting_refusal(path):
        if draft.is_dir():
            _replace_folder(draft, path)
        else:
            _patiently(lambda: draft.replace(path))


def _patiently(act: Callable[[], object]) -> None:
    """Windows moves no open file: one that a virus scanner looks at, or a dropped image holds."""
    for pause in _PAUSES if _IS_WINDOWS else ():
        with suppress(PermissionError):
            act()
            return
        gc.collect()
        time.sleep(pause)
    act()


def _check_name(path: Path) -> None:
    """Windows would write NUL.tif to a device, and 12:30.tif into a hidden stream of a file 12."""
    if _IS_WINDOWS and _UNFIT_FOR_WINDOWS.search(path.name):
        raise WriteError(f"Cannot write {path}: Windows does not allow that name. Choose another.")


def remove(path: Path) -> None:
    """A file or a folder, if it is there and can be removed."""
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        if not path.is_dir() or path.is_symlink():
            _patiently(path.unlink)


def check_not_input(path: Path, inputs: Iterable[Path | None]) -> None:
    if path.exists() and any(other and other.exists() and path.samefile(other) for other in inputs):
        raise FileError(f"Writing {path} would overwrite the input. Choose another name.")


def _replace_folder(draft: Path, path: Path) -> None:
    """No system swaps folders in one step, so the old one is moved aside until the new is in."""
    old = draft.with_name(draft.name + ".old")
    if path.exists():
        _patiently(lambda: path.rename(old))
    try:
        _patiently(lambda: draft.rename(path))
    except OSError:
        if old.exists():
            old.rename(path)
        raise
    shutil.rmtree(old, ignore_errors=True)


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WriteError(f"Cannot make the folder {path}: {error.strerror}.") from error
