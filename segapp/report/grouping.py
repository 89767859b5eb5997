"""The ways in which a run's images can be grouped, and the order of the groups."""

import re
from collections.abc import Sequence

from segapp.report.run import Run
from segapp.report.wells import Plates, well_name

Grouping = dict[str, list[int]]
"""The indices of each group's images, in the order in which groups are drawn."""

BY_IMAGE = "image"

_MOST_COMBINED = 24  # groups, whose names still fit under a plot
_PLACE = re.compile(r"well|site|field|fov|position|pos|plate|row|col|column|rep|replicate", re.I)
_NUMBER = re.compile(r"((?:^-)?\d*\.?\d+(?:e-?\d+)?)(?: ?([pnuµμm])(?=M\b|g\b))?")
_PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "m": 1e-3, None: 1}


def groupings_of(run: Run, plates: Plates | None) -> dict[str, Grouping]:
    """By name, the likeliest first: treatments before places, and single images last."""
    columns = {name: [image[name] for image in run.images] for name in run.conditions}
    if plates:
        wells = [well_name(well) if well else "" for well in plates.wells]
        rows, numbers = [well[:-2] for well in wells], [well[-2:].lstrip("0") for well in wells]
        places, taken = (
            {"well": wells, "column": numbers, "row": rows},
            set(map(str.lower, columns)),
        )
        columns |= {name: levels for name, levels in places.items() if name not in taken}
    count = len(run.images)
    treatments = [
        n for n in columns if not _PLACE.fullmatch(n) and 1 < len(set(columns[n])) < count
    ]
    found = {}
    if len(treatments) > 1:  # a plot by one alone would pool the levels of the others
        together = _grouped([columns[name] for name in treatments])
        most = max(len(set(columns[name])) for name in treatments)
        if most < len(together) <= min(_MOST_COMBINED, count - 1):
            found[" and ".join(treatments)] = together
    varied = [name for name in columns if len(set(columns[name])) > 1]
    varied.sort(key=lambda name: (name not in treatments, name.lower() != "well"))
    found |= {name: _grouped([columns[name]]) for name in varied}
    found[BY_IMAGE] = _grouped([[image.title for image in run.images]])
    return found | {name: _grouped([columns[name]]) for name in columns if name not in found}


def _grouped(columns: Sequence[Sequence[str]]) -> Grouping:
    members: dict[tuple[str, ...], list[int]] = {}
    for index, levels in enumerate(zip(*columns, strict=True)):
        members.setdefault(levels, []).append(index)
    groups: Grouping = {}
    for levels in sorted(members, key=lambda levels: [order(level) for level in levels]):
        name = ", ".join(level or "(none)" for level in levels)
        groups.setdefault(name, []).extend(members[levels])
    return groups


def order(text: str) -> tuple[object, ...]:
    """Words before numbers, as a control comes before its doses; 2 before 10, and nM before µM."""
    parts = _NUMBER.split(text.strip())
    words = [word.casefold() for word in parts[::3]]
    numbers = [float(n) * _PREFIXES[p] for n, p in zip(parts[1::3], parts[2::3], strict=True)]
    return not text, not words[0], list(zip(words, [*numbers, -float("inf")], strict=True))
