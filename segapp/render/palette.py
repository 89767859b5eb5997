"""The colours of labels and of values."""

import numpy as np

from segapp.core.arrays import Array, Floats
from segapp.core.layer import ClassStyle
from segapp.core.scene import Colour
from segapp.render.viridis import VIRIDIS

# All are light enough for a dark image, and any few in a row are easy to tell apart.
_LABELS = (
    "38bdff ff7a45 5ce65c e879ff ffe03d 2ee6c8 ff5c8a 9d9dff "
    "b8f03c ffab2e 7af0ff ff6ad5 3ddc97 ff6b5e 6aa5ff c08cff"
)
COLOURS = np.frombuffer(bytes.fromhex(_LABELS), np.uint8).reshape(-1, 3).copy()

LIKENESS = np.exp(-((np.linalg.norm(COLOURS[:, None] - COLOURS.astype(float), axis=2) / 110) ** 2))
"""Of each two of `COLOURS`: 1 for the same, and near 0 for those that nobody would confuse."""

# Pale, so that they stand out from the pure colours of channels.
_OUTLINES = (90, 220, 255), (255, 240, 110), (255, 255, 255), (255, 170, 130), (170, 255, 170)

GATE_COLOURS = np.array([(86, 160, 233), (255, 150, 20), (225, 110, 200), (250, 240, 90)], np.uint8)
"""For passing no gate, the first, the second, and both. They hold for red-green blindness."""
DROPPED = 150, 150, 150


def ramp(fractions: Floats) -> Array:
    """The RGB colour of each value from 0 to 1."""
    colours: Array = VIRIDIS[(256 * np.nan_to_num(fractions).clip(0, 1)).astype(int).clip(max=255)]
    return colours


def deepened(colours: Array) -> Array:
    """The same hues, dark enough to stand out from a bright field."""
    pure = colours - 0.8 * colours.min(-1, keepdims=True)
    lightness = np.maximum(pure @ (0.3, 0.59, 0.11), 1)[..., None]
    return np.asarray(pure * np.minimum(1, 105 / lightness)).astype(np.uint8)


def class_colour(classes: tuple[ClassStyle, ...], label: int) -> Colour:
    red, green, blue = COLOURS[(label - 1) % len(COLOURS)].tolist()
    return (classes[label - 1].colour if 0 < label <= len(classes) else None) or (red, green, blue)


def layer_colour(number: int) -> Colour:
    """Of the outlines of a layer, by its place in the list, while another is worked on."""
    return _OUTLINES[number % len(_OUTLINES)]
