"""Vary settings: values to try, and a search for those that best reproduce a mask."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from segapp.core.arrays import Ints
from segapp.core.fields import AUTO, Choice, Number
from segapp.core.progress import checkpoint
from segapp.core.settings import FIELDS, Settings
from segapp.engine.measure.scores import compare
from segapp.engine.pipeline import Pipeline

# Late stages first: they are the cheapest to try, and usually matter most.
_SEARCHED = {
    "objects": ("splitting", "detection", "min_size", "diameter", "sigma"),
    "regions": (
        "n_clusters",
        "ncut_threshold",
        "weight_sigma",
        "boundary_weight",
        "n_segments",
        "compactness",
    ),
    "classes": ("n_clusters", "texture", "weight_sigma", "sigma", "n_segments"),
}
_SPREADS = 1.0, 0.5, 0.25


def values_around(name: str, centre: Any, count: int, spread: float = 1.0) -> list[Any]:
    """Up to `count` values of a setting, in order, on both sides of `centre`."""
    field = FIELDS[name]
    if isinstance(field, Choice):
        return [option for option in field.options if option != AUTO]
    assert isinstance(field, Number)
    low, high = field.slider
    steps = (np.arange(count) - count // 2) / max(count // 2, 1) * spread
    if field.log or field.whole:
        values = max(centre, low, 1e-9) * min((high / max(low, 1e-9)) ** 0.2, 8) ** steps
    else:
        values = centre + steps * (high - low) / 4
    values = values.clip(min(low, centre), max(high, centre))
    return list(
        dict.fromkeys(round(v) if field.whole else float(f"{v:.3g}") for v in values.tolist())
    )


@dataclass(frozen=True)
class Fit:
    settings: Settings
    before: float
    after: float


def fit_settings(make: Callable[[Settings], Pipeline], start: Settings, truth: Ints) -> Fit:
    """Try one setting at a time, in ever finer steps. A change must earn a clear gain."""

    def score(settings: Settings) -> float:
        return compare(truth, make(settings).labels).quality(settings.mode)

    best, before = start, score(start)
    highest, names = before, [n for n in _SEARCHED[start.mode] if make(start).uses(n)]
    for turn, (spread, name) in enumerate((s, n) for s in _SPREADS for n in names):
        checkpoint(f"Fitting: score {highest:.3f}", turn / (len(_SPREADS) * len(names)))
        base, centre = best, make(best).resolve([name])[name]
        values = values_around(name, centre, 5, spread)
        if name == "n_clusters" and turn == 0:
            values.append(min(len(np.unique(truth)), 200))
        for value in values:
            trial = base.replace(**{name: value})
            if value != centre and (quality := score(trial)) > highest + 0.002:
                best, highest = trial, quality
    return Fit(best, before, highest)
