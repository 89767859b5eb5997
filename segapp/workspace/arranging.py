"""What an arrangement would make of a folder, and what to offer. All of it reads the disk."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from segapp.batch.arranging import Listing, arrange, list_files
from segapp.batch.conditions import Conditions, Subject, conditions_of
from segapp.batch.finding import OnlyInSubfolders, images_below
from segapp.batch.guessing import with_guessed_axes
from segapp.batch.proposing import proposals
from segapp.core.arrangement import Arrangement
from segapp.core.derived import as_channel_names, with_channel_names
from segapp.core.errors import SegappError
from segapp.core.source import Source
from segapp.io.opening import is_zarr, open_source


@dataclass(frozen=True)
class Preview:
    arrangement: Arrangement
    channel_names: tuple[str, ...] = ()
    sources: list[Source] = field(default_factory=list)
    conditions: list[Conditions] = field(default_factory=list)
    missing: dict[Source, list[Path]] = field(default_factory=dict)
    own_names: tuple[str, ...] = ()
    """Of the first image's channels."""
    patterns: list[str] = field(default_factory=list)
    """Those that the names suggest."""
    likeliest: str = ""
    """One of them that may be filled in unasked, because it stacks nothing along T or Z."""
    notes: list[str] = field(default_factory=list)
    fault: str = ""


class Previewer:
    """The disk is searched once, however many patterns are typed."""

    def __init__(self) -> None:
        self._found: dict[object, tuple[Listing, Preview]] = {}

    def preview(self, arrangement: Arrangement, names: str) -> Preview:
        """As much as can be told before the first fault."""
        preview = Preview(arrangement)
        try:
            listing, proposed = self._listed(arrangement)
            preview = replace(proposed, arrangement=arrangement)
            arranged = arrange(listing, arrangement)
            there = {path.absolute() for path in listing.paths}
            gaps = {s: [p for p in s.paths if p not in there] for s in arranged.sources if s.group}
            missing = {source: paths for source, paths in gaps.items() if paths}
            # A project opens on its first image, so that must be a complete one.
            sources, notes = sorted(arranged.sources, key=missing.__contains__), arranged.notes
            sources = with_guessed_axes(sources)
            preview = replace(preview, sources=sources, missing=missing, notes=notes)
            image = open_source(sources[0])
            preview = replace(preview, own_names=image.channel_names)
            subjects = [Subject(source, image.scene_names[0]) for source in sources]
            preview = replace(
                preview, conditions=conditions_of(subjects, arrangement, notes.append)
            )
            with_channel_names(image, given := as_channel_names(names))
            return replace(preview, channel_names=given)
        except SegappError as error:
            return replace(preview, fault=str(error))

    def _listed(self, arrangement: Arrangement) -> tuple[Listing, Preview]:
        key = arrangement.inputs, arrangement.subfolders
        if key not in self._found:
            listing = list_files(arrangement)
            patterns = proposals(listing.paths, listing.top)
            plain = (p.text for p in patterns if {"t", "z"}.isdisjoint(p.fields))
            texts = [pattern.text for pattern in patterns]
            proposed = Preview(arrangement, patterns=texts, likeliest=next(plain, ""))
            self._found[key] = listing, proposed
        return self._found[key]


@dataclass(frozen=True)
class Found:
    """The images that are opened at once, each file for itself."""

    sources: list[Source]
    notes: list[str]
    offer: Arrangement | None = None
    """Another way to take them, if that is likely to be wanted."""


def look_into(inputs: tuple[Path, ...]) -> Found:
    plain = Arrangement(inputs)
    try:
        arranged = arrange(list_files(plain), plain)
    except OnlyInSubfolders:
        return Found([], [], replace(plain, subfolders=True))
    sources, notes = with_guessed_axes(arranged.sources), arranged.notes
    if any(any(images_below(name)) for name in inputs if name.is_dir() and not is_zarr(name)):
        return Found(sources, notes, replace(plain, subfolders=True))
    patterns = proposals([source.path for source in sources])
    if patterns and "channel" in patterns[0].fields:
        return Found(sources, notes, plain)
    if patterns and "well" in patterns[0].fields:
        notes = [*notes, "The files' names seem to hold wells. File > Arrange images uses them."]
    return Found(sources, notes)


def names_fit(names: tuple[str, ...], source: Source, is_asked_for: bool) -> bool:
    """The last project's names carry over only to channels that have none of their own."""
    with suppress(SegappError):  # opening it will say what is wrong
        image = open_source(source)
        is_bare = not (image.is_rgb or any(image.stored.channel_names))
        return len(names) == image.sizes["C"] and (is_asked_for or is_bare)
    return False
