"""A results folder, and its ledger of what segapp has written there.

Only a file that the ledger lists, with the contents that it lists, is ever replaced.
"""

import json
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from segapp.core.errors import FileError, WriteError
from segapp.core.guessing.axis import Guess
from segapp.core.source import Group, Source
from segapp.io.atomic import (
    check_replaceable,
    make_folder,
    put_in_place,
    remove,
    reporting_refusal,
    writing,
)
from segapp.io.fingerprint import fingerprint

HIDDEN = ".segapp"


@dataclass(frozen=True)
class Origin:
    """The image that a mask or a figure is of."""

    path: str
    scene: int
    fingerprint: str
    stem: str
    """Of all its files in this folder."""
    owner: str = ""
    """The identity of the project whose corrections, area or approval they hold, if any."""
    files: Sequence[str] = ()
    shape: Sequence[int] = ()
    """For an image that is joined from files: all of them, and how many along T, Z and C."""
    guessed_axis: Guess = ""
    axes: str | None = None

    @property
    def source(self) -> Source:
        """Enough to open the image with the axes that it had in the run."""
        source = Source(Path(self.path), self.scene, self.axes, guessed_axis=self.guessed_axis)
        if not self.files:
            return source
        t, z, c = self.shape
        group = Group(tuple(map(Path, self.files)), (t, z, c))
        return replace(source, group=group)


@dataclass(frozen=True)
class Written:
    name: str
    fingerprint: str
    origin: Origin | None = None
    """None for a file of the whole run, such as a table."""


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder, self.hidden = folder, folder / HIDDEN
        self._log = self.hidden / "written.jsonl"
        self._written: dict[str, list[Written]] = {}
        for line in self._log.read_bytes().splitlines() if self._log.exists() else ():
            with suppress(ValueError, TypeError, KeyError):  # a kill may tear the last line
                plain = json.loads(line)
                origin = plain["origin"] and Origin(**plain["origin"])
                self._note(Written(plain["name"], plain["fingerprint"], origin))

    def present(self) -> list[Written]:
        """The latest entry of each file that is still there."""
        latest = (entries[-1] for entries in self._written.values())
        return [entry for entry in latest if (self.folder / entry.name).exists()]

    def is_ours(self, name: str) -> bool:
        """Whether a file is there, and is as segapp wrote it."""
        entries, path = self._written.get(folded(name), ()), self.folder / name
        if not (entries and path.exists()):
            return False
        found = fingerprint(path)
        return any(entry.fingerprint == found for entry in entries)

    def is_free(self, name: str) -> bool:
        path = self.folder / name
        return not (path.exists() or path.is_symlink()) or self.is_ours(name)

    def check_free(self, name: str) -> None:
        if not self.is_free(name):
            raise FileError(
                f"{self.folder / name} was made or changed elsewhere, so it is not overwritten. "
                "Move it away, or choose another folder."
            )

    def enter(self, entries: list[Written]) -> None:
        with reporting_refusal(self._log), self._log.open("a", encoding="ascii") as log:
            log.write("".join(f"\n{json.dumps(asdict(entry))}" for entry in entries))
        for entry in entries:
            self._note(entry)

    def publish(self, drafts: Mapping[Path, Written]) -> None:
        """Put finished files in place. They are entered first, so a kill leaves no stranger."""
        for entry in drafts.values():
            check_replaceable(self.folder / entry.name)
        self.enter(list(drafts.values()))
        for draft, entry in drafts.items():
            put_in_place(draft, self.folder / entry.name)
            self._written[folded(entry.name)] = [entry]

    def withdraw(self, name: str) -> None:
        """Remove a file that a finished run has outdated."""
        if self.is_ours(name):
            remove(self.folder / name)

    def tidy(self) -> None:
        """After a finished run, drop entries that later ones have overtaken."""
        entries = (entry for known in self._written.values() for entry in known[-2:])
        with writing(self._log) as draft:
            draft.write_text("\n".join(json.dumps(asdict(entry)) for entry in entries), "ascii")

    def _note(self, entry: Written) -> None:
        self._written.setdefault(folded(entry.name), []).append(entry)


@contextmanager
def opened_for_run(folder: Path) -> Iterator[Ledger]:
    """One run at a time. The system lets go of the lock if the program is killed."""
    make_folder(folder / HIDDEN)
    lock = FileLock(folder / HIDDEN / "lock", timeout=0)
    with reporting_refusal(folder):
        try:
            lock.acquire()
        except Timeout:
            raise WriteError(
                f"Another run is writing to {folder}. Wait for it to end, or choose another folder."
            ) from None
    try:
        with reporting_refusal(folder):
            ledger, probe = Ledger(folder), folder / f"{HIDDEN}-probe"
            probe.touch()  # a read-only folder is told now, and not after all the work
            remove(probe)
        yield ledger
    finally:
        lock.release()


def folded(name: str) -> str:
    """The same for names that some file system takes to be the same."""
    return unicodedata.normalize("NFC", name).casefold()
