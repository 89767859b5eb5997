"""How one setting is described: enough to check it, and to make its control, flag and docs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Final, Literal

from segapp.core.errors import SettingsError, suggestion

Auto = Literal["auto"]
AUTO: Final = "auto"


@dataclass(frozen=True, kw_only=True)
class Field:
    label: str
    group: str
    help: str
    applies: Callable[[Any], bool] = lambda settings: True
    """Whether the setting does anything, given the others."""

    def check(self, name: str, value: object) -> object:
        """Return the value in its one canonical form, or raise `SettingsError`."""
        raise NotImplementedError

    def parse(self, text: str) -> object:
        """Read a value as typed on the command line. `check` judges it afterwards."""
        return text

    def allowed(self) -> str:
        """The values that `check` accepts, in words."""
        raise NotImplementedError

    def refusal(self, name: str, value: object, hint: str = "") -> SettingsError:
        return SettingsError(f"{name} must be {self.allowed()}, not {value!r}. {hint}".strip())


@dataclass(frozen=True, kw_only=True)
class Number(Field):
    limits: tuple[float, float]
    slider: tuple[float, float]
    """The part of the limits that is of everyday use."""
    whole: bool = False
    log: bool = False
    auto: bool = False
    unit: str = ""
    zero: str = ""
    """What 0 stands for, if that is more than any number."""
    too_large: str = ""
    """What the user probably meant by a value above the limit."""

    def check(self, name: str, value: object) -> object:
        if isinstance(value, str):
            value = self.parse(value)
        if isinstance(value, str):
            if self.auto and value.strip().lower() == AUTO:
                return AUTO
            raise self.refusal(
                name, value, "Write it with no commas, as 1000 or 2.5." * ("," in value)
            )
        if isinstance(value, bool) or not isinstance(value, Real):
            raise self.refusal(name, value)
        low, high = self.limits
        number: Any = value
        if not low <= number <= high:
            raise self.refusal(name, value, self.too_large if number > high else "")
        if self.whole and number != math.floor(number):
            raise self.refusal(name, value)
        return int(number) if self.whole else float(number)

    def parse(self, text: str) -> object:
        return parse_number(text)

    def allowed(self) -> str:
        low, high = (f"{limit:,.12g}" for limit in self.limits)
        kind = "a whole number" if self.whole else "a number"
        return f"{kind} from {low} to {high}" + (" or 'auto'" if self.auto else "")


@dataclass(frozen=True, kw_only=True)
class Choice(Field):
    options: dict[str, str]
    """Each value, and what the window calls it."""
    implied: tuple[str, ...] = ()
    """Values that follow from something else, and are not offered."""

    def check(self, name: str, value: object) -> object:
        if not isinstance(value, str):
            raise self.refusal(name, value)
        if value.lower() not in (*self.options, *self.implied):
            raise SettingsError(f"{name} cannot be {value!r}. {suggestion(value, self.options)}")
        return value.lower()

    def allowed(self) -> str:
        return " or ".join(f"'{option}'" for option in self.options)


@dataclass(frozen=True, kw_only=True)
class Channels(Field):
    def check(self, name: str, value: Any) -> object:
        if value is None or (isinstance(value, str) and value.lower() == "all"):
            return "all"
        several = hasattr(value, "__iter__") and not isinstance(value, str)
        items = list(value) if several else [value]
        if not items or not all(_names_a_channel(item) for item in items):
            raise self.refusal(name, value)
        return tuple(dict.fromkeys(item if isinstance(item, str) else int(item) for item in items))

    def parse(self, text: str) -> object:
        items = [item.strip() for item in text.split(",")]
        return text if text == "all" else [int(i) if i.isdecimal() else i for i in items]

    def allowed(self) -> str:
        return "'all', or a list of channel names or of numbers that count from 0"


def parse_number(text: str) -> object:
    """What is no number stays text, to be refused by name."""
    try:
        number = float(text)
    except ValueError:
        return text
    return int(number) if number.is_integer() else number


def can_be_automatic(field: Field) -> bool:
    return field.auto if isinstance(field, Number) else AUTO in getattr(field, "options", ())


def _names_a_channel(item: object) -> bool:
    if isinstance(item, str):
        return bool(item)
    return isinstance(item, Integral) and not isinstance(item, bool) and int(item) >= 0
