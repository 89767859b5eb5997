"""Draw the picture that opens the README: `python assets/draw_opening.py`.

Each tile is a square sample under its result, with nothing tuned or corrected.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

import segapp
from segapp.io.samples import sample_images

PICTURE = Path(__file__).with_name("opening.jpg")
SIDE, GAP = 600, 12  # about twice the size on show
COLOURS = np.array(
    [(255, 214, 10), (64, 224, 255), (255, 120, 200), (120, 255, 120), (255, 150, 60)], np.uint8
)

# A caption, a sample and what to find in it.
TILES = (
    (
        "Cells (drawn)",
        "drawn_translocation",
        {"settings": "cells", "channels": ["tubulin", "DAPI"]},
    ),
    ("Nuclei", "nuclei", {"settings": "nuclei"}),
    ("Tissue", "immunohistochemistry", {"mode": "regions"}),
)


def in_colour(image: segapp.Image) -> NDArray[np.uint8]:
    pixels = image.plane()
    if pixels.shape[-1] == 3 and pixels.dtype == np.uint8:
        return pixels
    low, high = np.percentile(pixels, (1, 99.5), axis=(0, 1))
    scaled = np.clip((pixels - low) / (high - low), 0, 1)
    tints = {"DAPI": (40, 90, 255), "tubulin": (170, 170, 170), "GFP": (0, 0, 0)}
    mixed = scaled @ np.array([tints.get(name, (255, 255, 255)) for name in image.channel_names])
    return mixed.clip(0, 255).astype(np.uint8)


def outlined(pixels: NDArray[np.uint8], labels: NDArray[np.integer]) -> Image.Image:
    shown = np.array(Image.fromarray(pixels).resize((SIDE, SIDE), Image.Resampling.BICUBIC))
    nearest = ((np.arange(SIDE) + 0.5) * len(labels) / SIDE).astype(int)
    ids = labels[np.ix_(nearest, nearest)]
    differs = ndimage.maximum_filter(ids, 5) != ndimage.minimum_filter(ids, 5)
    rim = differs & (ids > 0)
    if labels.all():  # regions have no background, and are told apart by a tint
        shown[:] = 0.88 * shown + 0.12 * COLOURS[ids % len(COLOURS)]
    shown[rim] = COLOURS[ids[rim] % len(COLOURS)]
    return Image.fromarray(shown)


def tile(caption: str, sample: str, settings: dict[str, Any]) -> Image.Image:
    image = segapp.open_image(sample_images()[sample])
    picture = outlined(in_colour(image), segapp.segment(image, **settings).labels)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(30)
    pen.rounded_rectangle((10, 10, 34 + pen.textlength(caption, font), 56), 8, "#1a1b1e")
    pen.text((22, 33), caption, "white", font, anchor="lm")
    return picture


if __name__ == "__main__":
    row = Image.new("RGB", (len(TILES) * (SIDE + GAP) - GAP, SIDE), "white")
    for number, described in enumerate(TILES):
        row.paste(tile(*described), (number * (SIDE + GAP), 0))
    row.save(PICTURE, quality=90, subsampling=0)
