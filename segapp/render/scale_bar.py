"""The length and caption of a scale bar."""

import math


def scale_bar(longest: float, pixel_size_um: float | None) -> tuple[float, str]:
    """A round length of at most `longest` image pixels: how many pixels it is, and its caption."""
    step = pixel_size_um or 1.0
    decade = 10.0 ** math.floor(math.log10(longest * step))
    length = decade * max(
        digit for digit in (1, 2, 5) if digit == 1 or digit * decade <= longest * step
    )
    return bar_of(length, pixel_size_um)


def bar_of(length: float, pixel_size_um: float | None) -> tuple[float, str]:
    """The same for a given length, in micrometres or, without a calibration, in pixels."""
    if pixel_size_um is None:
        return length, f"{length:g} px"
    unit, size = ("mm", 1e3) if length >= 1e3 else ("µm", 1) if length >= 1 else ("nm", 1e-3)
    return length / pixel_size_um, f"{length / size:g} {unit}"
