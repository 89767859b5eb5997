"""Patterns that say what the parts of a file's name mean: `{drug}/{well}_s{site}_w{channel}`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from segapp.batch.wells import WELL, as_well
from segapp.core.errors import SettingsError
from segapp.io.opening import SUFFIXES

STACKING = "t", "z", "channel"
"""The fields along which files are joined. Any other is a condition."""

LONGEST, MOST_FIELDS = 200, 16

Span = tuple[int, int]

_FIELD = re.compile(r"(\*+|\{[^{}]*\})")
_NAME = re.compile(r"[^\W\d_][\w -]{0,39}")
_NUMBER = re.compile(r"(?<![0-9])[0-9]{1,18}(?![0-9])")
_FORMS = {"t": _NUMBER, "z": _NUMBER, "well": WELL}
_SUFFIX = re.compile(rf"(\.ome)?({'|'.join(map(re.escape, SUFFIXES))})$", re.I)
# MetaXpress ends each name with an id of its own, straight after the channel's digit.
_FILE_ID = re.compile(r"(?:(?<=_w\d)|(?<=_thumb))[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$", re.I)


def without_suffix(name: str) -> str:
    return _SUFFIX.sub("", name)


def bare_name(name: str) -> str:
    """The part of a file's name that a pattern describes."""
    return _FILE_ID.sub("", without_suffix(name))


class _Piece(NamedTuple):
    field: str
    """Empty for `*`."""
    before: str
    after: str
    """The fixed text on either side, in lower case."""


class Match(NamedTuple):
    text: str
    """The end of the file's path, without its suffix."""
    spans: dict[str, Span]

    def value(self, field: str) -> str:
        start, end = self.spans[field]
        return self.text[start:end]


class Pattern:
    """It describes the end of a path: the file's name, and one folder for each `/`."""

    def __init__(self, text: str) -> None:
        self.text = text
        if len(text) > LONGEST:
            raise SettingsError(f"A pattern has at most {LONGEST} characters, not {len(text):,}.")
        plain = without_suffix(normalize("NFC", text).strip().replace("\\", "/")).strip("/")
        parts = _FIELD.split(plain)
        fixed, fields = [_lower(part) for part in parts[::2]], list(map(self._field, parts[1::2]))
        self._start, self._depth = fixed[0], plain.count("/") + 1
        self._pieces = list(map(_Piece, fields, fixed, fixed[1:]))
        self.fields = [field for field in fields if field]
        self.conditions = [field for field in self.fields if field not in STACKING]
        self.stacking = [field for field in STACKING if field in self.fields]
        self._check(fixed)

    @property
    def has_folders(self) -> bool:
        return self._depth > 1

    def match(self, path: Path) -> Match | None:
        *folders, name = path.parts[-self._depth :]
        text = normalize("NFC", "/".join([*folders, bare_name(name)]))  # macOS stores ü as u and ¨
        lower, spans = _lower(text), {}
        dead_ends: set[Span] = set()  # so that no name takes long, however often it repeats itself

        def fits(number: int, start: int) -> bool:
            if number == len(self._pieces):
                return start == len(text)
            if (number, start) not in dead_ends:
                piece = self._pieces[number]
                for end in self._ends(number, start, text, lower):
                    if fits(number + 1, end + len(piece.after)):
                        spans[piece.field] = start, end
                        return True
                dead_ends.add((number, start))
            return False

        is_fit = lower.startswith(self._start) and fits(0, len(self._start))
        return Match(text, spans) if is_fit else None

    def conditions_of(self, path: Path) -> dict[str, str]:
        match = self.match(path)
        values = {field: match.value(field) if match else "" for field in self.conditions}
        if well := values.get("well"):
            values["well"] = as_well(well) or well
        return values

    def mark_of(self, field: str) -> str:
        """The letters that announce a field, such as the w of `_w{channel}`."""
        before = next(piece.before for piece in self._pieces if piece.field == field)
        return re.split(r"[^a-z=]", before)[-1]

    def _ends(self, number: int, start: int, text: str, lower: str) -> Iterator[int]:
        """Where a piece may end, the likeliest first: a field takes little, and `*` much."""
        field, before, after = self._pieces[number]
        if form := _FORMS.get(field):
            if (found := form.match(text, start)) and lower.startswith(after, found.end()):
                yield found.end()
            return
        limit = len(text)
        # A channel is one word, or `{drug}_{channel}` would part my_drug_DAPI at its first sign.
        for sign in ("/", "_", before[-1:].strip("abcdefghijklmnopqrstuvwxyz")):
            if sign and (place := text.find(sign, start, limit)) >= 0:
                limit = place
            if field != "channel":
                break
        least, stop = start + bool(field), limit + len(after)
        if number + 1 == len(self._pieces):
            if least <= len(text) - len(after) <= limit and lower.endswith(after):
                yield len(text) - len(after)
        elif field or self._pieces[number + 1].field == "well":
            while (end := lower.find(after, least, stop)) >= 0:
                yield end
                least = end + 1
        else:
            while stop >= least and (end := lower.rfind(after, least, stop)) >= 0:
                yield end
                stop = end + len(after) - 1

    def _field(self, part: str) -> str:
        if part.startswith("*"):
            return ""
        name = part[1:-1].strip()
        if not _NAME.fullmatch(name):
            raise self._fault(f"{part} is no field. Name it with a word, such as {{drug}}")
        return name.lower() if name.lower() in (*STACKING, "well") else name

    def _check(self, fixed: list[str]) -> None:
        if any("{" in text or "}" in text for text in fixed):
            raise self._fault("a brace has no partner")
        if not self._pieces:
            raise self._fault("it has no field, such as {well} or {channel}, and no *")
        if len(self._pieces) > MOST_FIELDS:
            raise self._fault(f"it has more than {MOST_FIELDS} fields and stars")
        folded = [field.casefold() for field in self.fields]
        for field in self.fields:
            if folded.count(field.casefold()) > 1:
                raise self._fault(f"{{{field}}} stands in it twice")
        for piece, following in zip(self._pieces, self._pieces[1:], strict=False):
            if not (piece.after or piece.field in _FORMS or following.field in _FORMS):
                what = f"{{{piece.field}}}" if piece.field else "*"
                raise self._fault(f"nothing says where {what} ends. Type the sign that follows it")

    def _fault(self, cause: str) -> SettingsError:
        return SettingsError(f"The pattern '{self.text}' cannot be used: {cause}.")


def _lower(text: str) -> str:
    """Of the same length, so that places in it are places in `text`."""
    return text.replace("\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "i").lower()
