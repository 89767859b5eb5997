"""Settle, when images are first listed, whether unnamed axes are Z or T."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from segapp.batch.ledger import Ledger
from segapp.core.errors import SegappError
from segapp.core.guessing.axis import Guess
from segapp.core.progress import checkpoint
from segapp.core.project import Entry, Project
from segapp.core.source import Source
from segapp.io.opening import guess_of, undecided

_PROBES = 64
_VOTERS = 5


def with_guessed_axes(sources: Sequence[Source]) -> list[Source]:
    """Like files are read alike, unless their pixels clearly differ in kind."""
    # Opening every file of a large plate would take longer than showing its first image.
    if len(sources) > _PROBES and not any(map(undecided, _spread(sources, _PROBES))):
        return list(sources)
    alike: dict[object, list[Source]] = {}
    for number, source in enumerate(sources):
        checkpoint("Looking at the images", number / len(sources))
        if image := undecided(source):
            alike.setdefault(image.likeness, []).append(source)
    guesses: dict[Source, Guess] = {}
    for some in alike.values():
        own = {source: guess_of(source) for source in _spread(some, _VOTERS)}
        clear = {guess for guess in own.values() if guess}
        if len(clear) == 1:
            guesses |= dict.fromkeys(some, clear.pop())
        elif clear:
            guesses |= {s: own[s] if s in own else guess_of(s) for s in some}
    return [replace(s, guessed_axis=guesses[s]) if s in guesses else s for s in sources]


def _spread(sources: Sequence[Source], count: int) -> list[Source]:
    return [sources[i] for i in np.unique(np.linspace(0, len(sources) - 1, count, dtype=int))]


def read_as_corrected(project: Project, folder: Path) -> Project:
    """An image whose mask in `folder` holds another project's work is read as it was then."""
    earlier = {}
    with suppress(OSError, SegappError):  # the run will say what is wrong with the folder
        origins = (written.origin for written in Ledger(folder).present())
        earlier = {
            (origin.path, origin.scene): origin.guessed_axis
            for origin in origins
            if origin and origin.owner not in ("", project.identity)
        }

    def as_before(entry: Entry) -> Entry:
        guess = earlier.get((str(entry.source.path.resolve()), entry.source.scene))
        if guess is None or entry.has_work:
            return entry
        return entry.read_as(replace(entry.source, guessed_axis=guess))

    return replace(project, entries=tuple(map(as_before, project.entries))) if earlier else project
