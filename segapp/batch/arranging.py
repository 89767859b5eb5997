"""From the files and folders that a user names, and a pattern, to the images of a project."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from segapp.batch.finding import distinct, find_files, is_named_as_output, is_thumbnail
from segapp.batch.grouping import grouped
from segapp.batch.pattern import Pattern
from segapp.core.arrangement import Arrangement
from segapp.core.errors import FileError, SettingsError
from segapp.core.lazy import lazy
from segapp.core.project import Entry
from segapp.core.source import Source


@dataclass(frozen=True)
class Listing:
    """What is on the disk. Any number of patterns can be tried on it."""

    paths: list[Path]
    top: Path | None
    """The folder that holds them all."""
    notes: list[str]

    @lazy
    def images(self) -> list[Path]:
        """With each set once. That takes a look into every TIFF."""
        return distinct(self.paths)


@dataclass(frozen=True)
class Arranged:
    sources: list[Source]
    notes: list[str]


def find_sources(
    arrangement: Arrangement,
    tell: Callable[[str], object],
    on_fault: Callable[[FileError], object] | None = None,
) -> list[Source]:
    arranged = arrange(list_files(arrangement, on_fault), arrangement)
    for note in arranged.notes:
        tell(note)
    return arranged.sources


def list_files(
    arrangement: Arrangement, on_fault: Callable[[FileError], object] | None = None
) -> Listing:
    """With `on_fault`, an input that leads to no image is reported and the rest go on."""
    paths: list[Path] = []
    skipped: list[Path] = []
    for name in arrangement.inputs:
        try:
            paths += find_files([name], on_skip=skipped.append, subfolders=arrangement.subfolders)
        except FileError as error:
            if on_fault is None:
                raise
            on_fault(error)
    notes = []
    if outputs := [path for path in skipped if is_named_as_output(path)]:
        notes.append(
            f"Skipped as outputs of other images: {some_of(outputs)}. Name a file to use it."
        )
    if folders := [path for path in skipped if not is_named_as_output(path)]:
        notes.append(
            f"Not searched, as folders of results or unreadable: {some_of(folders)}. Name a "
            "folder to use its images."
        )
    return Listing(list(dict.fromkeys(paths)), _top(arrangement.inputs), notes)


def arrange(listing: Listing, arrangement: Arrangement) -> Arranged:
    notes, is_nested = list(listing.notes), arrangement.subfolders
    if not arrangement.pattern:
        sources = list(map(Source, listing.images))
    else:
        pattern = Pattern(arrangement.pattern)
        sources = _by_pattern(listing.paths if pattern.stacking else listing.images, pattern, notes)
        is_nested |= pattern.has_folders
    if is_nested and listing.top:
        sources = _titled_with_folders(sources, listing.top)
    return Arranged(sources, notes)


def _by_pattern(found: list[Path], pattern: Pattern, notes: list[str]) -> list[Source]:
    # A group's mask is named after none of its files, so it is not known as an output by them.
    paths = [
        _absolute(path)
        for path in found
        if not (is_thumbnail(path) or (pattern.stacking and is_named_as_output(path)))
    ]
    matches = {path: match for path in paths if (match := pattern.match(path))}
    if found and not matches:
        example = Path(*(paths or found)[0].parts[-pattern.text.count("/") - 1 :]).as_posix()
        raise SettingsError(
            f"No file fits the pattern '{pattern.text}'; the first is {example}. The pattern must "
            "cover the whole name, with * for any part that does not matter."
        )
    if unfit := [path.name for path in paths if path not in matches]:
        notes.append(f"Left out, because the pattern does not fit: {some_of(unfit)}.")
    return grouped(matches, pattern) if pattern.stacking else list(map(Source, matches))


def _titled_with_folders(sources: list[Source], top: Path) -> list[Source]:
    def titled(source: Source) -> Source:
        # With a folder for each channel, the image is in the folder above those.
        folders = {path.parent for path in source.paths}
        folder = _absolute(
            folders.pop() if len(folders) == 1 else Path(os.path.commonpath(folders))
        )
        if top not in folder.parents:
            return source
        return replace(source, title="/".join([*folder.parts[len(top.parts) :], source.name]))

    return list(map(titled, sources))


def _top(inputs: Iterable[Path]) -> Path | None:
    def folder_of(name: Path) -> Path:
        return next((place for place in (name, *name.parents) if place.is_dir()), name)

    try:
        return Path(os.path.commonpath([folder_of(_absolute(name)) for name in inputs]))
    except ValueError:  # they are on several drives
        return None


def _absolute(path: Path) -> Path:
    """Links are not followed: it is their names that the user sees."""
    if ".." in path.parts:
        return Path(os.path.normpath(path.absolute()))
    return path.absolute()


def with_work_kept(
    sources: Sequence[Source], entries: Sequence[Entry]
) -> tuple[tuple[Entry, ...], list[Entry]]:
    """Entries for newly arranged images, and those with work that are no longer among them."""

    def key(source: Source) -> object:
        return tuple(map(_absolute, source.paths)), source.group and source.group.shape

    known: dict[object, list[Entry]] = {}
    for entry in entries:
        known.setdefault(key(entry.source), []).append(entry)
    # A pixel size that was typed for all images holds for the new ones too.
    sizes = {entry.source.pixel_size_um for entry in entries}
    size = sizes.pop() if len(sizes) == 1 else None
    kept = tuple(
        entry.with_sources(group=source.group, title=source.title)
        for source in sources
        for entry in known.pop(key(source), [Entry(replace(source, pixel_size_um=size))])
    )
    return kept, [entry for gone in known.values() for entry in gone if entry.has_work]


def some_of(names: Sequence[object]) -> str:
    return f"{names[0]} and {len(names) - 1:,} more" if len(names) > 1 else str(names[0])
