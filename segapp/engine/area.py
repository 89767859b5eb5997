"""The analysis area, from outlines to pixels."""

import numpy as np
from PIL import Image, ImageDraw

from segapp.core.arrays import Mask
from segapp.core.project import Outline


def area_mask(
    outlines: tuple[Outline, ...],
    shape: tuple[int, int],
    corner: tuple[float, float] = (0, 0),
    step: float = 1,
) -> Mask | None:
    """What the outlines to analyse cover (everything, if there are none), less those to leave out.

    The mask's first pixel lies at `corner` in the image, and each spans `step` of the image's.
    """
    if not outlines:
        return None
    canvas = Image.new("1", shape[::-1], not any(outline.include for outline in outlines))
    for outline in sorted(outlines, key=lambda outline: not outline.include):
        points = (np.array(outline.points) - corner) / step
        ImageDraw.Draw(canvas).polygon(np.floor(points[:, ::-1]).ravel().tolist(), outline.include)
    return np.asarray(canvas, np.uint8) > 0
