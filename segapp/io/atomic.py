"""Write files so that a failure leaves what was there before, and never half a file."""

import os
import shutil
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from segapp.core.errors import FileError, WriteError

TEXT_BUFFER = 1 << 20
"""Many small writes keep passing the GIL back and forth, which starves the window's thread."""


@contextmanager
def writing(path: Path, keep: Iterable[Path | None] = ()) -> Iterator[Path]:
    """Yield a hidden path to write a file or folder to; on success it takes the place of `path`.

    `keep` lists inputs, which `path` must not be.
    """
    draft = path.with_name(f".segapp-{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        with reporting_refusal(path):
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
        raise WriteError(f"Cannot write {path}: {reason}.") from error


def check_replaceable(path: Path) -> None:
    """A rename would pass over a file's being read-only, and shows a lock only once it fails."""
    with reporting_refusal(path):
        if path.exists() and not path.stat().st_mode & stat.S_IWUSR:
            raise WriteError(f"Cannot write {path}: it is read-only.")
        if path.is_file():
            path.open("rb+").close()


def put_in_place(draft: Path, path: Path) -> None:
    with reporting_refusal(path):
        if draft.is_dir():
            _replace_folder(draft, path)
        else:
            draft.replace(path)


def remove(path: Path) -> None:
    """A file or a folder, if it is there and can be removed."""
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def check_not_input(path: Path, inputs: Iterable[Path | None]) -> None:
    if path.exists() and any(other and other.exists() and path.samefile(other) for other in inputs):
        raise FileError(f"Writing {path} would overwrite the input. Choose another name.")


def _replace_folder(draft: Path, path: Path) -> None:
    """No system swaps folders in one step, so the old one is moved aside until the new is in."""
    old = draft.with_name(draft.name + ".old")
    if path.exists():
        path.rename(old)
    try:
        draft.rename(path)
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
