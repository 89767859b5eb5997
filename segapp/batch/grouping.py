"""Gather the files that a pattern says are the channels, planes or time points of one image."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from segapp.batch.finding import natural_order
from segapp.batch.pattern import STACKING, Match, Pattern, without_suffix
from segapp.core.errors import SettingsError
from segapp.core.image import MOST_CHANNELS
from segapp.core.source import Group, Source

Place = tuple[int, int, str]
"""A file's time point, plane and channel."""
_Files = dict[Place, tuple[Path, Match]]

_SIGNS = "_- ."
_NUCLEAR = re.compile(r"dapi|hoechst|dna|nuc", re.I)


def grouped(matches: Mapping[Path, Match], pattern: Pattern) -> list[Source]:
    """A file that should be there, and is not, becomes a member that cannot be opened.

    So its image alone fails, and no other channel or frame slips into its place.
    """
    images: dict[tuple[object, ...], _Files] = {}
    for path, match in matches.items():
        above = path.parts[: -match.text.count("/") - 1]
        files = images.setdefault((above, *_apart_from(match, pattern.stacking)), {})
        if (place := _place(match)) in files:
            raise SettingsError(
                f"By the pattern '{pattern.text}', {files[place][0]} and {path.name} are the same "
                "part of one image. Move one of them away."
            )
        files[place] = path, match
    own = [{channel for _, _, channel in files} for files in images.values()]
    channels = _in_order(set().union(*(some for some in own if len(some) > 1)))
    if len(channels) > MOST_CHANNELS:
        raise SettingsError(
            f"The pattern '{pattern.text}' finds {len(channels):,} channels, and the limit is "
            f"{MOST_CHANNELS:,}."
        )
    marks = {field: pattern.mark_of(field) for field in pattern.stacking}
    spelled = {place[2]: match for files in images.values() for place, (_, match) in files.items()}
    names = {c: _channel_name(match, marks) for c, match in spelled.items() if c}
    return [
        _source(files, list(some) if some.isdisjoint(channels) else channels, marks, spelled, names)
        for files, some in zip(images.values(), own, strict=True)
    ]


def _place(match: Match) -> Place:
    t, z, channel = (match.value(field) if field in match.spans else "" for field in STACKING)
    return int(t or 0), int(z or 0), channel.casefold()


def _apart_from(match: Match, fields: Iterable[str]) -> list[str]:
    edges = [0, *sorted(edge for field in fields for edge in match.spans[field]), len(match.text)]
    return [match.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _in_order(channels: set[str]) -> list[str]:
    """Numbered ones by number. Of named ones the nuclear stain is first, as on a microscope."""
    return sorted(channels, key=lambda name: (not _NUCLEAR.match(name), natural_order(name)))


def _channel_name(match: Match, marks: Mapping[str, str]) -> str:
    """DAPI, also for MetaMorph's w1DAPI. A bare number would pass for a channel's place."""
    start, end = match.spans["channel"]
    value = match.text[start:end]
    if value.isdecimal():
        return match.text[start - len(marks["channel"]) : end] if marks["channel"] else f"ch{value}"
    return re.sub(r"^\d(?=[A-Za-z]{2})", "", value) if marks["channel"] == "w" else value


def _steps(numbers: set[int]) -> Sequence[int]:
    """With the few that are lacking from an even series. 0, 5, 10, 30, 60 is taken as meant."""
    steps = sorted(numbers)
    stride = math.gcd(*(step - steps[0] for step in steps)) or 1
    is_even = (steps[-1] - steps[0]) // stride + 1 <= 1.5 * len(steps)
    return range(steps[0], steps[-1] + 1, stride) if is_even else steps


def _source(
    files: _Files,
    channels: list[str],
    marks: Mapping[str, str],
    spelled: Mapping[str, Match],
    names: Mapping[str, str],
) -> Source:
    some_path, some_match = next(iter(files.values()))
    times, planes = _steps({t for t, _, _ in files}), _steps({z for _, z, _ in files})
    shape = len(times), len(planes), len(channels)
    if math.prod(shape) == 1:
        return Source(some_path)
    if math.prod(shape) > 4 * len(files) + 16:
        raise SettingsError(
            f"By this pattern the image of {some_path.name} would need {math.prod(shape):,} files, "
            f"and there are {len(files):,}. Check where the pattern has its fields."
        )

    def expected(place: Place) -> Path:
        values = {}
        for field, value in zip(STACKING, place, strict=True):
            if field in marks and isinstance(value, str):
                values[field] = spelled[value].value(field)
            elif field in marks:
                values[field] = str(value).zfill(len(some_match.value(field)))
        text = some_match.text
        for field in sorted(values, key=some_match.spans.__getitem__, reverse=True):
            start, end = some_match.spans[field]
            text = text[:start] + values[field] + text[end:]
        return some_path.parents[text.count("/")] / (text + _suffix(some_path))

    places = itertools.product(times, planes, channels)
    paths = tuple(files[place][0] if place in files else expected(place) for place in places)
    group = Group(paths, shape, tuple(names[channel] for channel in channels if channel))
    return Source(paths[0], group=group, title=_title(some_path, some_match, marks))


def _title(path: Path, match: Match, marks: Mapping[str, str]) -> str:
    """A file's name without what tells it from the others of its image: A01_s1.tif."""
    text = match.text
    for field in sorted(marks, key=match.spans.__getitem__, reverse=True):
        start, end = match.spans[field]
        before, after = text[: start - len(marks[field])], text[end:]
        is_a_word = not after[:1].isalnum()
        text = (before.rstrip(_SIGNS) if is_a_word else before) + after
    return (text.rpartition("/")[2].strip(_SIGNS) or path.parent.name) + _suffix(path)


def _suffix(path: Path) -> str:
    return path.name[len(without_suffix(path.name)) :]
