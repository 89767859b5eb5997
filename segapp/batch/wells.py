"""The wells of a plate, however they are written."""

import re

WELL = re.compile(r"r\d\dc\d\d|(?:A[A-F]|[A-Z]|[a-p])(?: - )?(?:0?[1-9]|[1-4]\d)(?!\d)")
"""A1, A01 and a01 up to AF48; Harmony's r01c01; IN Cell's A - 01."""

# Without a pattern to say where the well is, s1 and f01 must not pass for one.
_STANDING_ALONE = re.compile(
    r"(?:(?<![A-Za-z0-9])|(?<=Well))(r\d\dc\d\d|[A-P](?: - )?(?:0?[1-9]|1\d|2[0-4]))(?![0-9A-Z])"
)
_TYPED = re.compile(r"(A[A-F]|[A-Z])[ _/:-]*0*([1-9]\d?)|R(\d\d)C(\d\d)")
_ROWS = [*"ABCDEFGHIJKLMNOPQRSTUVWXYZ", *(f"A{letter}" for letter in "ABCDEF")]


def as_well(text: str) -> str | None:
    """A well in its one form, A01. None if the text is no well."""
    found = _TYPED.fullmatch(text.strip().upper())
    if found is None:
        return None
    if found[1]:
        return f"{found[1]}{int(found[2]):02}"
    row = int(found[3])
    return f"{_ROWS[row - 1]}{found[4]}" if 1 <= row <= len(_ROWS) else None


def wells_in(name: str) -> list[re.Match[str]]:
    """What may be the well in a name. Beside A01, a P1 is more likely a plate or a passage."""
    found = list(_STANDING_ALONE.finditer(name))
    return [well for well in found if len(well[0]) > 2] or found
