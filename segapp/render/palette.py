"""The colours of labels and of values."""

import colorsys

import numpy as np

from segapp.core.arrays import Array, Floats
from segapp.core.image import Colour
from segapp.core.layer import ClassStyle
from segapp.render.viridis import VIRIDIS

# Hues a golden angle apart, so that any few in a row are easy to tell apart.
_HUES = [colorsys.hsv_to_rgb((0.55 + 0.382 * i) % 1, 0.9 if i < 8 else 0.6, 255) for i in range(16)]
COLOURS = np.array(_HUES).astype(np.uint8)

# Pale, so that they stand out from the pure colours of channels.
_OUTLINES = (90, 220, 255), (255, 240, 110), (255, 255, 255), (255, 170, 130), (170, 255, 170)

GATE_COLOURS = np.array([(86, 160, 233), (255, 150, 20), (225, 110, 200), (250, 240, 90)], np.uint8)
"""For passing no gate, the first, the second, and both. They hold for red-green blindness."""
DROPPED = 150, 150, 150


def ramp(fractions: Floats) -> Array:
    """The RGB colour of each value from 0 to 1."""
    colours: Array = VIRIDIS[(256 * np.nan_to_num(fractions).clip(0, 1)).astype(int).clip(max=255)]
    return colours


def class_colour(classes: tuple[ClassStyle, ...], label: int) -> Colour:
    red, green, blue = COLOURS[(label - 1) % len(COLOURS)].tolist()
    return (classes[label - 1].colour if 0 < label <= len(classes) else None) or (red, green, blue)


def layer_colour(number: int) -> Colour:
    """Of the outlines of a layer, by its place in the list, while another is worked on."""
    return _OUTLINES[number % len(_OUTLINES)]
