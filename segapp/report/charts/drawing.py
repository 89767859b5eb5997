"""A sheet to draw on, in the part of SVG that both browsers and Qt render."""

import math
from dataclasses import dataclass, field

import numpy as np

from segapp.core.arrays import Floats
from segapp.io.markup import escaped

FONT_SIZE = 12
LETTER = 6.8
"""About how wide one is. Text is laid out without the font at hand."""


@dataclass(frozen=True)
class Look:
    width: int = 860
    height: int = 380
    ground: str = "#ffffff"
    ink: str = "#1c1e21"
    faint: str = "#6a707a"
    rule: str = "#c9ccd2"
    accent: str = "#2f81f7"
    mark: str = "#e8830c"
    font: str = "Helvetica, Arial, sans-serif"


@dataclass(frozen=True)
class Mark:
    """A dot or a well, which stands for some images."""

    x: float
    y: float
    radius: float
    images: tuple[int, ...]
    text: str


@dataclass
class Chart:
    look: Look
    title: str
    marks: list[Mark] = field(default_factory=list)
    caption: str = ""
    _parts: list[str] = field(default_factory=list)

    @property
    def svg(self) -> str:
        look = self.look
        head = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {look.width} {look.height}" '
            f'width="{look.width}" height="{look.height}" font-family="{escaped(look.font)}" '
            f'font-size="{FONT_SIZE}" role="img" aria-label="{escaped(self.title)}">'
        )
        return "\n".join([head, *self._parts, "</svg>"])

    def add(self, tag: str, content: str = "", **attributes: float | str) -> None:
        """`content` is markup."""
        pairs = " ".join(
            f'{name.replace("_", "-")}="{escaped(v) if isinstance(v, str) else round(float(v), 2)}"'
            for name, v in attributes.items()
        )
        self._parts.append(f"<{tag} {pairs}>{content}</{tag}>" if content else f"<{tag} {pairs}/>")

    def line(
        self, x1: float, y1: float, x2: float, y2: float, colour: str, width: float = 1
    ) -> None:
        self.add("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, stroke_width=width)

    def text(
        self, x: float, y: float, text: str, anchor: str = "middle", colour: str = "", turn: int = 0
    ) -> None:
        """`y` is the middle of the line."""
        place = f"translate({x:.1f} {y:.1f}) rotate({-turn})"
        fill = colour or self.look.ink
        self.add("text", escaped(text), y=4, transform=place, text_anchor=anchor, fill=fill)

    def dot(self, mark: Mark, fill: str, stroke: str) -> None:
        self.marks.append(mark)
        title = f"<title>{escaped(mark.text)}</title>"
        width = min(1, mark.radius / 4)
        place = {"cx": mark.x, "cy": mark.y, "r": mark.radius}
        self.add("circle", title, **place, fill=fill, stroke=stroke, stroke_width=width)

    def mark_at(self, x: float, y: float) -> Mark | None:
        def distance(mark: Mark) -> float:
            return math.hypot(mark.x - x, mark.y - y) - mark.radius

        nearest = min(self.marks, key=distance, default=None)
        return nearest if nearest and distance(nearest) < 4 else None


class Axis:
    """A span of values along a span of the sheet, with round ticks."""

    def __init__(self, low: float, high: float, start: float, end: float, room: float = 45) -> None:
        """`room` is about what each tick takes."""
        if high - low <= 1e-9 * abs(high):
            half = abs(high) / 10 or 1
            low, high = low - half * bool(low), high + half
        self.low, self.high, self.start, self.end = low, high, start, end
        rough = (high - low) / max(abs(end - start) / room, 3)
        decade = 10.0 ** math.floor(math.log10(rough))
        step = next(decade * digit for digit in (1, 2, 5, 10) if decade * digit >= 0.8 * rough)
        values = step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        digits = max(0, -math.floor(math.log10(step) + 1e-9))
        form = f",.{digits}f" if digits < 6 and max(-low, high) < 1e8 else ".3g"
        self.ticks = {format(value, form): float(value) for value in values}

    def at(self, value: float) -> float:
        return float(self.along(np.array(value)))

    def along(self, values: Floats) -> Floats:
        """Values past an end are put at that end."""
        shares: Floats = ((values - self.low) / (self.high - self.low)).clip(0, 1)
        return self.start + shares * (self.end - self.start)


def left_axis(chart: Chart, axis: Axis, title: str) -> float:
    """Draw it with its rules across the sheet, and return where the plot may begin."""
    look = chart.look
    left = 34 + LETTER * max(map(len, axis.ticks), default=1)
    for text, value in axis.ticks.items():
        y = axis.at(value)
        chart.line(left, y, look.width - 12, y, look.rule, 0.5)
        chart.text(left - 6, y, text, "end", look.faint)
    middle = (axis.start + axis.end) / 2
    chart.text(12, middle, shortened(title, 2 * min(middle, look.height - middle)), turn=90)
    return left


def shortened(text: str, room: float) -> str:
    """Names that are alike differ at either end, so the middle goes."""
    most = max(3, int(room / LETTER))
    return text if len(text) <= most else f"{text[: (most - 1) // 2]}…{text[-(most // 2) :]}"
