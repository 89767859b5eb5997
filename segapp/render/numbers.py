"""Ids written on their objects, at the screen's resolution."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.render.display import Pixels

_MOST = 400  # in view; more would be a carpet
_LEAST_WIDTH = 13  # of a typical object on the screen


@dataclass(frozen=True, eq=False)
class NumberOverlay:
    numbers: Ints
    places: Floats
    """The (y, x) of each, in image coordinates."""
    width: float
    """Of a typical object."""
    density: int = 1
    """The screen's pixels to the point."""

    def draw(self, ys: Floats, xs: Floats) -> Pixels:
        pixels = np.zeros((len(ys), len(xs)), np.uint32)
        if min(pixels.shape) < 2:
            return pixels
        steps = np.array([ys[1] - ys[0], xs[1] - xs[0]])
        places = ((self.places - (ys[0], xs[0])) / steps).astype(int)
        seen = np.flatnonzero(((places >= 0) & (places < pixels.shape)).all(1))
        width = self.width / steps[1] / self.density
        if len(seen) > _MOST or width < _LEAST_WIDTH:
            return pixels
        digits = _digits(int(np.clip(width / 2.5, 10, 18)) * self.density)
        for number, (y, x) in zip(self.numbers[seen].tolist(), places[seen].tolist(), strict=True):
            text = np.hstack([digits[int(digit)] for digit in str(number)])
            top, left = max(y - len(text) // 2, 0), max(x - text.shape[1] // 2, 0)
            target = pixels[top : top + len(text), left : left + text.shape[1]]
            target[:] = text[: len(target), : target.shape[1]]
        return pixels


@cache
def _digits(size: int) -> list[Pixels]:
    """White, with a dark rim that sets them off from any image."""
    from PIL import Image, ImageDraw, ImageFont

    font, glyphs = ImageFont.load_default(size), []
    width = round(font.getlength("0")) + 1
    for digit in "0123456789":
        glyph = Image.new("RGBA", (width, size + 2))
        middle, rim = (width / 2, size / 2 + 1), (0, 0, 0, 200)
        ImageDraw.Draw(glyph).text(
            middle, digit, "white", font, "mm", stroke_width=size // 20 + 1, stroke_fill=rim
        )
        glyphs.append(np.array(glyph).view(np.uint32)[..., 0])
    return glyphs
