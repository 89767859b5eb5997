"""The colours of labels and of values."""

import colorsys

import numpy as np

from segapp.core.arrays import Array, Floats
from segapp.core.image import Colour
from segapp.core.layer import ClassStyle

# Hues a golden angle apart, so that any few in a row are easy to tell apart.
_HUES = [colorsys.hsv_to_rgb((0.55 + 0.382 * i) % 1, 0.9 if i < 8 else 0.6, 255) for i in range(16)]
COLOURS = np.array(_HUES).astype(np.uint8)

SEQUENTIAL = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])
"""Five points of viridis."""
DIVERGING = np.array([(33, 102, 200), (245, 245, 245), (200, 30, 40)])


def ramp(fractions: Floats, stops: Array = SEQUENTIAL) -> Array:
    """The RGB colour of each value from 0 to 1."""
    places = np.linspace(0, 1, len(stops))
    fractions = np.nan_to_num(fractions)
    return np.stack([np.interp(fractions, places, part) for part in stops.T], -1).astype(np.uint8)


def class_colour(classes: tuple[ClassStyle, ...], label: int) -> Colour:
    red, green, blue = COLOURS[(label - 1) % len(COLOURS)].tolist()
    return (classes[label - 1].colour if 0 < label <= len(classes) else None) or (red, green, blue)


def layer_colour(number: int) -> Colour:
    """Of the outlines of a layer, by its place in the list, while another is worked on."""
    return class_colour((), number + 1)
