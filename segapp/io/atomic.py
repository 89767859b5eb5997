"""Write files so that a failure leaves what was there before, and never half a file."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from segapp.core.errors import FileError


@contextmanager
def writing(path: Path, keep: Iterable[Path | None] = ()) -> Iterator[Path]:
    """Yield a hidden path to write a file or folder to; on success it takes the place of `path`.

    `keep` lists inputs, which `path` must not be.
    """
    draft = path.with_name(f".segapp-{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        for source in keep:
            if source is not None and _overlaps(path, source):
                raise FileError(f"Writing {path} would overwrite the input. Choose another name.")
        if not path.parent.is_dir():
            raise FileError(f"Cannot write {path}: there is no folder {path.parent}.")
        yield draft
        if draft.is_dir():
            _replace_folder(draft, path)
        else:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise FileError(
            f"Cannot write {path}: {(error.strerror or str(error)).lower()}."
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()


def _overlaps(path: Path, source: Path) -> bool:
    return path.exists() and source.exists() and path.samefile(source)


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
