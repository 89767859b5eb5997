"""Give every image names of its own for its outputs."""

import hashlib
import itertools
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from segapp.batch.ledger import folded
from segapp.core.source import Source

_LONGEST_NAME = 255  # bytes
_TRACK_ENDINGS = {"ctc": "_ctc", "napari": "_tracks_napari.csv"}


@dataclass(frozen=True)
class Outputs:
    """The names of an image's files, by layer."""

    masks: Mapping[str, str]
    figures: Mapping[str, str]
    tracks: Mapping[tuple[str, str], str]
    """By layer and format. Only a layer that turns out to have tracks gets them."""

    @property
    def names(self) -> list[str]:
        return [*self.masks.values(), *self.figures.values(), *self.tracks.values()]


def outputs_for(stem: str, layers: Sequence[str], suffix: str) -> Outputs:
    """With a figure and every kind of tracks for each layer."""
    parts = {layer: f"_{layer}" if len(layers) > 1 else "" for layer in layers}
    return Outputs(
        {layer: _fitted(stem, f"{part}_masks{suffix}") for layer, part in parts.items()},
        {layer: _fitted(stem, f"{part}_overlay.png") for layer, part in parts.items()},
        {
            (layer, kind): _fitted(stem, part + ending)
            for layer, part in parts.items()
            for kind, ending in _TRACK_ENDINGS.items()
        },
    )


def _fitted(stem: str, ending: str) -> str:
    if len(os.fsencode(stem + ending)) <= _LONGEST_NAME:
        return stem + ending
    ending = f"~{_digest(stem)[:8]}{ending}"
    start = os.fsencode(stem)[: _LONGEST_NAME - len(os.fsencode(ending))]
    return start.decode(errors="ignore") + ending


def offers(source: Source, scene: int | None) -> Iterator[str]:
    """Stems for an image, from the plainest on. `scene` is None in a file of one."""
    path, stem = source.path, source.stem
    stem = stem if scene is None else f"{stem}_s{scene}"
    yield stem
    yield f"{stem}_{path.suffix[1:]}"
    yield f"{path.parent.name}_{stem}"
    for attempt in itertools.count():
        yield f"{stem}_{_digest(f'{path}{attempt}')[:6]}"


def choose_stems(
    earlier: Mapping[int, Sequence[str]],
    offered: Mapping[int, Iterator[str]],
    names_of: Callable[[str], list[str]],
    may_write: Callable[[int, str], bool],
    taken: set[str],
) -> dict[int, str]:
    """For each image a stem that it had `earlier`, or else the plainest that no other wants.

    `taken` holds folded names that are not to be had, and gains those that are given out.
    """
    stems: dict[int, str] = {}

    def take(image: int, stem: str) -> None:
        names = names_of(stem)
        if taken.isdisjoint(map(folded, names)) and all(may_write(image, n) for n in names):
            stems[image] = stem
            taken.update(map(folded, names))

    for image, known in earlier.items():
        for stem in known:
            if image not in stems:
                take(image, stem)
    while wanted := {i: next(more) for i, more in offered.items() if i not in stems}:
        demand = Counter(map(folded, wanted.values()))
        for image, stem in wanted.items():
            if demand[folded(stem)] == 1:
                take(image, stem)
    return stems


def unused_name(name: str, ending: str, taken: set[str]) -> str:
    """For a column. `taken` holds folded names, and gains this one."""
    while name.casefold() in taken:
        name = f"{name}_{ending}"
    taken.add(name.casefold())
    return name


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()
