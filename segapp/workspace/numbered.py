"""Whether a project's numbered files look like the frames of a film or the planes of a stack."""

import re
from contextlib import suppress
from dataclasses import dataclass

from segapp.batch.grouping import grouped
from segapp.batch.pattern import Pattern, bare_name
from segapp.batch.proposing import proposals
from segapp.core.errors import SegappError
from segapp.core.guessing.axis import guess_axis
from segapp.core.project import Project
from segapp.core.source import Source
from segapp.io.opening import open_source


@dataclass(frozen=True)
class Joining:
    pattern: str
    axes: str
    """What it joins files along: T, Z or TZ."""

    def along(self, axis: str) -> str:
        """The pattern for one axis, or for the other."""
        return re.sub(r"\{[tz]\}", f"{{{axis.lower()}}}", self.pattern)


def likely_joining(project: Project) -> Joining | None:
    """By the names if they say t or z, and otherwise only if the pixels make it clear."""
    sources = [entry.source for entry in project.entries]
    if project.arrangement.pattern or len(sources) < 2:
        return None
    with suppress(SegappError):  # files that do not fit together are no film
        named = [p for p in proposals([source.path for source in sources]) if _axes_of(p)]
        if not named:
            return _by_pixels(sources)
        open_source(_joined(sources, named[-1])[0])
        return Joining(named[-1].text, _axes_of(named[-1]))
    return None


def _axes_of(pattern: Pattern) -> str:
    return "".join(axis for axis in "TZ" if axis.lower() in pattern.fields)


def _joined(sources: list[Source], pattern: Pattern) -> list[Source]:
    return grouped({s.path: match for s in sources if (match := pattern.match(s.path))}, pattern)


def _by_pixels(sources: list[Source]) -> Joining | None:
    parts = re.fullmatch(r"([^{}*]*?)\d+([^{}*\d]*)", bare_name(sources[0].path.name))
    if parts is None:
        return None
    planes = Joining(f"{parts[1]}{{z}}{parts[2]}", "Z")
    joined = _joined(sources, Pattern(planes.pattern))
    if len(joined) != 1 or len(joined[0].paths) < len(sources):
        return None
    image = open_source(joined[0])
    axis = guess_axis(lambda *box: image.read(0, *box), image.frame_shape, may_be_neither=True)
    return Joining(planes.along(axis), axis) if axis else None
