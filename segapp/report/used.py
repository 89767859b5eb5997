"""The values that a run used: those of its recipe, and those that it worked out."""

import math
from collections.abc import Iterator

from segapp.core.errors import SettingsError
from segapp.core.settings import FIELDS, Settings
from segapp.report.reading import as_number
from segapp.report.run import Run
from segapp.report.wording import listed, number


def as_used(run: Run, layer: str, name: str) -> str:
    """A value that images.csv records, or its range over the images; empty if it has none."""
    return _summed_up(run, run.column_of(layer, name))


def pixel_size(run: Run) -> str:
    return _summed_up(run, "um_per_pixel")


def values_used(run: Run, layer: str) -> Iterator[tuple[str, str, str]]:
    """The name, the value as it was set and the value as it was used, of all that has an effect."""
    values = run.recipe.get(layer, {})
    known = {name: value for name, value in values.items() if name in FIELDS}
    try:
        settings = Settings().replace(**known | {"mode": run.mode_of(layer)})
    except SettingsError:
        settings = None
    for name, value in values.items():
        if name == "gates":
            for gate, rule in value.items():
                sides = [
                    f"{side} {_text(rule[side])}" for side in ("above", "below") if side in rule
                ]
                text = f"{'drop ' if rule.get('drop') else ''}{rule.get('column')} {listed(sides)}"
                yield f"gate {gate}", text, as_used(run, layer, f"{gate}_threshold")
        elif name not in FIELDS:
            yield name, _text(value), ""
        elif settings is None or FIELDS[name].applies(settings):
            unit = getattr(FIELDS[name], "unit", "").partition(" in ")[0]
            yield f"{name} ({unit})" if unit else name, _text(value), as_used(run, layer, name)


def _summed_up(run: Run, column: str) -> str:
    rows = () if column in run.conditions else (r for image in run.images for r in image.rows)
    cells = sorted({row.get(column, "") for row in rows} - {""})
    numbers = [as_number(cell) for cell in cells]
    if not cells or any(map(math.isnan, numbers)):
        return listed(cells if len(cells) <= 4 else [*cells[:3], f"{len(cells) - 3} more"])
    return " to ".join(dict.fromkeys(map(number, (min(numbers), max(numbers)))))


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return f"{value:g}" if isinstance(value, float) else str(value)
