"""Patterns that the names of some files suggest. None is used until the user takes it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from segapp.batch.finding import is_thumbnail
from segapp.batch.grouping import grouped
from segapp.batch.pattern import STACKING, Pattern, bare_name
from segapp.batch.wells import WELL, wells_in
from segapp.core.errors import SettingsError

_SAMPLE = 240
_MOST_CHANNELS = 16
_SIGNS = "_- ."
_STAINS = (
    r"dapi|hoechst\d*|dna|nuclei|[ecgyrb]{1,2}fp|fitc|tritc|cy\d|mcherry|tx?red|texas ?red|"
    r"(?:alexa|af) ?\d{3}|phalloidin|actin|tubulin|bf|brightfield|dic|phase|red|green|blue|"
    r"405|488|561|568|594|640|647"
)
_ALONE = r"(?<![A-Za-z])"
# In each, the group is the field's value, and the rest of the match is fixed text.
_MARKS = {
    "channel": (
        r"(?i)_w(\d[^_]*)",
        r"-ch(\d+)sk",
        rf"(?i){_ALONE}(?:ch|channel)[_ ]?(\d+)(?![A-Za-z])",
        r"^C(\d)-",
        rf"{_ALONE}(?:c|C=|C(?=\d\d\d))(\d+)(?![A-Za-z])",
        r"(?<=\d)C(\d\d)$",
        rf"{_ALONE}d(\d)$",
        rf"(?i)(?<![^_ -])({_STAINS})(?![^_ -])",
    ),
    "site": (r"_s(\d+)(?![^_])", r"(?<=\d\d)f(\d\d)(?=[dp]\d)"),
    "t": (rf"(?i){_ALONE}(?:t|time|frame)[_=]?(\d+)", r"(?<=sk)(\d+)fk"),
    "z": (rf"(?i){_ALONE}(?:z|plane|slice)[_=]?(\d+)", r"(?<=f\d\d)p(\d\d)"),
}


class _Mark(NamedTuple):
    start: int
    end: int
    text: str


def proposals(paths: Sequence[Path], top: Path | None = None) -> list[Pattern]:
    """The plainest first. Those that stack files along T or Z come last.

    With `top`, the names of its subfolders count too.
    """
    paths = [path for path in paths if not is_thumbnail(path)]
    patterns = _by_names(_sample(paths))
    folders = {path.parent for path in paths}
    names = {folder.name for folder in folders}
    if top is None or top in folders or len(names) < 2:
        return patterns
    is_plain = bool(patterns) and {"t", "z"}.isdisjoint(patterns[0].fields)
    taken = patterns[0].fields if is_plain else []
    field = "folder"
    if "well" not in taken and all(map(WELL.fullmatch, names)):
        field = "well"
    elif "channel" not in taken and all(re.fullmatch(_STAINS, name, re.I) for name in names):
        field = "channel"
    texts = [*([] if is_plain else ["*"]), *(pattern.text for pattern in patterns)]
    return [Pattern(f"{{{field}}}/{text}") for text in texts]


def _sample(paths: Sequence[Path]) -> Sequence[Path]:
    """Some images with all their files. C2-a.tif may come thousands of files after C1-a.tif."""
    if len(paths) <= _SAMPLE:
        return paths
    forms = [re.compile(form) for form in _MARKS["channel"]]
    marked = [form for form in forms if form.search(bare_name(paths[0].name))]
    fellows: dict[object, list[Path]] = {}
    for path in paths:
        name = bare_name(path.name)
        for form in marked:
            name = form.sub("", name)
        fellows.setdefault((path.parts[:-1], name), []).append(path)
    return [path for some in fellows.values() for path in some][:_SAMPLE]


def _by_names(sample: Sequence[Path]) -> list[Pattern]:
    if len(sample) < 2:
        return []
    names = [bare_name(path.name) for path in sample]
    shapes = [re.sub(r"[^\W_]+", "a", name) for name in names]
    typical = Counter(shapes).most_common(1)[0][0]
    alike = [name for name, shape in zip(names, shapes, strict=True) if shape == typical]
    # Of two stains, only one may be known.
    models = dict.fromkeys([alike[len(alike) // 2], *alike[:4]])
    found = (list(_patterns_like(name, sample)) for name in models)
    return max(found, key=lambda some: [len(pattern.fields) for pattern in some[-1:]])


def _patterns_like(name: str, paths: Sequence[Path]) -> Iterator[Pattern]:
    def adding(marks: list[_Mark], field: str) -> list[_Mark]:
        for mark in _marks(name, field):
            is_free = all(mark.end <= other.start or other.end <= mark.start for other in marks)
            if is_free and _holds(_text(name, [*marks, mark]), field, paths):
                return [*marks, mark]
        return marks

    plain = adding(adding([], "channel"), "well")
    plain = adding(plain, "site") if plain else plain
    in_time, in_depth = adding(plain, "t"), adding(plain, "z")
    choices = plain, in_time, in_depth, adding(in_time, "z")
    yield from map(Pattern, dict.fromkeys(_text(name, marks) for marks in choices if marks))


def _marks(name: str, field: str) -> Iterator[_Mark]:
    if field == "well":
        yield from (_Mark(*well.span(), "{well}") for well in wells_in(name))
    for form in _MARKS.get(field, ()):
        for found in reversed(list(re.finditer(form, name))):
            before, after = name[found.start() : found.start(1)], name[found.end(1) : found.end()]
            yield _Mark(*found.span(), f"{before}{{{field}}}{after}")


def _text(name: str, marks: list[_Mark]) -> str:
    """All but the marks, and the signs next to them, becomes `*`."""

    def loosened(gap: str) -> str:
        core = gap.strip(_SIGNS)
        return gap.replace(core, "*", 1) if core else gap

    text, done = "", 0
    for mark in sorted(marks):
        text, done = text + loosened(name[done : mark.start]) + mark.text, mark.end
    return text + loosened(name[done:])


def _holds(text: str, field: str, paths: Sequence[Path]) -> bool:
    """Whether most files fit a pattern, and its newest field does what its name says."""
    try:
        pattern = Pattern(text)
        matches = {path: match for path in paths if (match := pattern.match(path))}
        if len(matches) < 0.65 * len(paths):
            return False
        values = {match.value(field) for match in matches.values()}
        if field not in STACKING:
            return len(values) > 1 or len(min(values)) > 2 or field == "site"
        sources = grouped(matches, pattern)
    except SettingsError:
        return False
    members = [path for source in sources for path in source.paths]
    lengths = [s.group.shape[STACKING.index(field)] if s.group else 1 for s in sources]
    return (
        sum(length > 1 for length in lengths) > len(sources) / 2
        and len(matches) >= 0.7 * len(members)
        and len(matches) > len(sources)
        and (field != "channel" or len(values) <= _MOST_CHANNELS)
    )
