"""The analysis area, from outlines to pixels."""

import numpy as np
from PIL import Image, ImageDraw

from segapp.core.arrays import Mask
from segapp.core.boxes import Shape
from segapp.core.edits import Outline


def area_mask(
    outlines: tuple[Outline, ...],
    shape: Shape,
    corner: Shape = (0, 0),
    step: tuple[float, float] = (1, 1),
) -> Mask | None:
    """What the outlines to analyse cover (everything, if there are none), less those to leave out.

    The mask's first pixel lies at `corner` in the image, and each spans `step` of the image's.
    """
    if not outlines:
        return None
    canvas = Image.new("1", (shape[1], shape[0]), not any(outline.include for outline in outlines))
    for outline in sorted(outlines, key=lambda outline: not outline.include):
        points = (np.array(outline.points) - corner) / step
        ImageDraw.Draw(canvas).polygon(np.floor(points[:, ::-1]).ravel().tolist(), outline.include)
    return np.asarray(canvas, np.uint8) > 0
