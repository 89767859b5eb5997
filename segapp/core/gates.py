"""A gate: a level in one column that tells a layer's objects apart."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from segapp.core.errors import SettingsError, suggestion
from segapp.core.fields import AUTO, Auto

MOST_GATES = 32
_NAME = re.compile(r"[^\W_][\w -]{0,39}(?<! )")
_KEYS = "column", "above", "below", "drop"


@dataclass(frozen=True)
class Gate:
    """An object passes if its value lies above one level, below another, or both."""

    name: str
    column: str
    above: float | Auto | None = None
    below: float | Auto | None = None
    drop: bool = False
    """Whether the objects that pass are removed. Otherwise the gate is a column."""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not _NAME.fullmatch(self.name):
            raise SettingsError(
                f"A gate cannot be called {self.name!r}. Begin with a letter or digit, and use up "
                "to 40 letters, digits, spaces, - and _."
            )
        for side in ("above", "below"):
            object.__setattr__(self, side, self._checked(side, getattr(self, side)))
        if problem := self._problem():
            raise SettingsError(f"The gate '{self.name}' {problem}.")

    @property
    def is_automatic(self) -> bool:
        return AUTO in (self.above, self.below)

    def as_dict(self) -> dict[str, Any]:
        """As a recipe holds it."""
        values = {key: getattr(self, key) for key in _KEYS}
        return {key: v for key, v in values.items() if v is not None and v is not False}

    def _checked(self, side: str, level: object) -> object:
        if level is None:
            return None
        if isinstance(level, str) and level.strip().lower() == AUTO:
            return AUTO
        number: Any = level
        if isinstance(level, bool) or not isinstance(level, Real) or not -1e300 < number < 1e300:
            raise SettingsError(
                f"In the gate '{self.name}', {side} must be a number such as 2.5, or 'auto', "
                f"not {level!r}."
            )
        return float(level)

    def _problem(self) -> str:
        above, below = self.above, self.below
        if not (isinstance(self.column, str) and self.column):
            return 'needs a column, such as column = "DAPI_mean"'
        if not isinstance(self.drop, bool):
            return f"has drop = {self.drop!r}, where true or false belongs"
        if above is None and below is None:
            return "needs a threshold: above, below or both"
        if self.is_automatic and None not in (above, below):
            return "has two thresholds, so both must be numbers"
        if self.is_automatic and self.drop:
            return "drops objects, so its threshold must be a number"
        if isinstance(above, float) and isinstance(below, float) and above >= below:
            return f"lets nothing pass: no value is above {above:g} and below {below:g}"
        return ""


def gates_from(values: object) -> tuple[Gate, ...]:
    """From what a recipe holds under `gates`."""
    if not isinstance(values, Mapping) or not all(isinstance(v, Mapping) for v in values.values()):
        raise SettingsError(
            'A gate has a name, and looks like gates.positive = { column = "GFP_mean", above = 5 }.'
        )
    for name, gate in values.items():
        if unknown := [str(key) for key in gate if key not in _KEYS]:
            raise SettingsError(
                f"The gate '{name}' cannot have '{unknown[0]}'. {suggestion(unknown[0], _KEYS)}"
            )
    gates = tuple(Gate(name, **{"column": "", **gate}) for name, gate in values.items())
    check_gates(gates)
    return gates


def check_gates(gates: Sequence[Gate]) -> None:
    """Those of one layer."""
    if len(gates) > MOST_GATES:
        raise SettingsError(f"A layer has at most {MOST_GATES} gates, not {len(gates)}.")
    folded = [gate.name.casefold() for gate in gates]
    if twice := [gate.name for gate in gates if folded.count(gate.name.casefold()) > 1]:
        raise SettingsError(f"Two gates are called '{twice[0]}'.")
