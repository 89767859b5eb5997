"""Arrays in memory as images."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from segapp.core.errors import ImageError
from segapp.core.image import Image
from segapp.core.scene import Level, Scene, checked_axes
from segapp.core.volume import PixelSize


def array_image(source: ArrayLike, axes: str | None = None) -> Image:
    """Wrap an array: YX, or YXC with up to 4 channels, unless `axes` says otherwise."""
    try:
        array = np.asarray(source)
    except ValueError as error:
        raise ImageError(f"This is not an array of pixels: {error}") from None
    if axes is None:
        if array.ndim != 2 and not (array.ndim == 3 and array.shape[2] <= 4):
            raise ImageError(
                f"An array of shape {array.shape} needs axes, such as axes='ZYX' or axes='CYX'."
            )
        axes = "YXC"[: array.ndim]
    axes = checked_axes(axes, array.shape, "the array")
    level = Level(array.shape, array.__getitem__)
    return Image(Scene(axes, (level,), array.dtype, is_rgb=array.dtype == np.uint8))


def as_z_step(text: str) -> float:
    return _positive(text, 0.01, 100, "A Z step is a number of pixel widths from 0.01 to 100")


def as_frame_interval(text: str) -> float:
    return _positive(text, 1e-6, 1e8, "A frame interval is a positive number of seconds")


def _positive(text: str, least: float, most: float, rule: str) -> float:
    with suppress(ValueError):
        if least <= float(text) <= most:
            return float(text)
    raise ImageError(f"{rule}, not {text}.")


def as_pixel_size(steps: float | Sequence[float] | None) -> PixelSize | None:
    """Accept one step for Y and X, or (Y, X), or (Z, Y, X)."""
    if steps is None:
        return None
    try:
        values = [float(step) for step in np.atleast_1d(steps)]
    except (TypeError, ValueError):
        values = []
    if not 1 <= len(values) <= 3 or not all(1e-7 < value < 1e9 for value in values):
        raise ImageError(f"A pixel size is one to three positive numbers (Z, Y, X), not {steps}.")
    return values[0] if len(values) == 3 else None, values[-min(2, len(values))], values[-1]
