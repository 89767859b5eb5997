"""What several readers need."""

import itertools
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from segapp.core.arrays import Array
from segapp.core.errors import FileError
from segapp.core.scene import Colour, Level

_MICROMETRES = {
    1e-6: ("pm", "picometer"),
    1e-4: ("å", "a", "angstrom", "\\u00c5", "\\u212b"),
    1e-3: ("nm", "nanometer", "nanometers", "nanometre"),
    1.0: (
        "um",
        "μm",
        "\\u00b5m",
        "\\u03bcm",
        "micron",
        "microns",
        "micrometer",
        "micrometre",
        "micrometers",
        "micrometres",
    ),
    1e3: ("mm", "millimeter", "millimetre"),
    1e4: ("cm", "centimeter", "centimetre"),
    1e6: ("m", "meter", "metre"),
}


def micrometres(length: float | str | None, unit: str | None) -> float | None:
    """Convert a length; without a known unit it is no calibration."""
    name = (unit or "").strip().casefold()
    for factor, names in _MICROMETRES.items():
        if length is not None and name in names:
            with suppress(ValueError):
                return float(length) * factor
    return None


def hex_colour(text: str | None) -> Colour | None:
    """Read RRGGBB, or the same after a # or an alpha."""
    try:
        red, green, blue = bytes.fromhex((text or "")[-6:])
    except ValueError:
        return None
    return red, green, blue


def check_scene(path: Path, scene: int, count: int) -> None:
    if not 0 <= scene < count:
        raise FileError(f"{path} has no scene {scene}: it has {count}, counted from 0.")


def by_frames(
    shape: tuple[int, ...],
    outer: int,
    dtype: np.dtype[np.generic],
    read_frame: Callable[[tuple[int, ...], tuple[slice, ...]], Array],
) -> Level:
    """An array that is stored as one frame per index of its first `outer` axes."""

    def read(key: tuple[slice, ...]) -> Array:
        block = np.empty([max(part.stop - part.start, 0) for part in key], dtype)
        for place in itertools.product(*map(range, block.shape[:outer] if block.size else [0])):
            index = tuple(part.start + step for part, step in zip(key, place, strict=False))
            block[place] = read_frame(index, key[outer:])
        return block

    return Level(shape, read)
