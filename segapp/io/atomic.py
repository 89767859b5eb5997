"""Write files so that a failure leaves what was there before, and never half a file."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from segapp.core.errors import FileError

TEXT_BUFFER = 1 << 20
"""Many small writes keep passing the GIL back and forth, which starves the window's thread."""


@contextmanager
def writing(path: Path, keep: Iterable[Path | None] = (), durable: bool = True) -> Iterator[Path]:
    """Yield a hidden path to write a file or folder to; on success it takes the place of `path`.

    `keep` lists inputs, which `path` must not be. A `durable` file also survives a power cut.
    """
    draft = path.with_name(f".segapp-{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        check_not_input(path, keep)
        if not path.parent.is_dir():
            raise FileError(f"Cannot write {path}: there is no folder {path.parent}.")
        yield draft
        if draft.is_dir():
            _replace_folder(draft, path)
        else:
            if durable:
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise FileError(
            f"Cannot write {path}: {(error.strerror or str(error)).lower()}."
        ) from error
    finally:
        _remove(draft)


def remove_drafts(folder: Path) -> None:
    """Clear away what a killed program left half written."""
    for draft in folder.glob(".segapp-*"):
        _remove(draft)


def _remove(path: Path) -> None:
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
        raise FileError(f"Cannot make the folder {path}: {error.strerror}.") from error
