"""A picture of the image with its overlay and a scale bar."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from segapp.core.arrays import Array, Ints
from segapp.core.errors import FileError
from segapp.core.image import Image as SourceImage
from segapp.engine.pixels.runs import encode
from segapp.io.atomic import writing
from segapp.io.writers.png import write_pixels
from segapp.render.colouring import colour_labels
from segapp.render.display import Pixels, automatic_displays, channels_of, composite
from segapp.render.overlays import Overlay
from segapp.render.palette import COLOURS
from segapp.render.scale_bar import scale_bar
from segapp.render.views import View, segment_overlay

_LEAST_SIDE = 1000  # small images are enlarged, so that outlines and text are fine


def save_figure(
    path: Path,
    picture: Pixels,
    overlays: Sequence[Overlay],
    pixel_size_um: float | None,
    record: str,
    keep: Iterable[Path | None] = (),
    reduction: float = 1,
) -> None:
    """Each pixel of `picture` spans `reduction` of the image's."""
    if path.suffix.lower() != ".png":
        raise FileError(f"Cannot write {path}: a figure's name must end in .png.")
    zoom = -(-_LEAST_SIDE // max(picture.shape))
    ys, xs = ((np.arange(side * zoom) + 0.5) / zoom for side in picture.shape)
    figure = Image.fromarray(channels_of(picture.repeat(zoom, 0).repeat(zoom, 1))).copy()
    for overlay in overlays:
        drawn = Image.fromarray(channels_of(overlay.draw(ys, xs)))
        for top in range(0, figure.height, 256):  # Pillow holds the GIL, and with it the window
            figure.alpha_composite(drawn, (0, top), (0, top, figure.width, top + 256))
    _draw_scale_bar(figure, zoom / reduction, pixel_size_um)
    with writing(path, keep) as draft:
        write_pixels(draft, np.asarray(figure.convert("RGB")), record)


def save_overlay(path: Path, image: SourceImage, plane: Array, labels: Ints, record: str) -> None:
    """A figure of one plane, which may be reduced in size, as the window first shows it."""
    labels = labels.astype(np.int32, copy=False)
    picture = composite(plane, automatic_displays(image, plane))
    colouring = colour_labels(encode(labels[None]), labels[None], None)
    overlay = segment_overlay(labels, COLOURS[colouring.choices], picture, View())
    reduction = image.sizes["X"] / plane.shape[1]
    save_figure(path, picture, [overlay], image.pixel_size_um["X"], record, [image.path], reduction)


def _draw_scale_bar(figure: Image.Image, zoom: float, pixel_size_um: float | None) -> None:
    length, text = scale_bar(figure.width / zoom / 4, pixel_size_um)
    unit = max(figure.size) // 200
    left, bottom = 4 * unit, figure.height - 4 * unit
    draw = ImageDraw.Draw(figure)
    right = left + round(length * zoom) - 1
    draw.rectangle((left - 1, bottom - unit - 1, right + 1, bottom + 1), "white", "black")
    font, corner = ImageFont.load_default(5 * unit), (left, bottom - 3 * unit)
    draw.text(
        corner, text.replace("µ", "u"), "white", font, "ls", stroke_width=1, stroke_fill="black"
    )
    if "µ" in text:  # Pillow's own font has no µ, so the u is given its tail
        x = left + draw.textlength(text[: text.index("µ")], font) + 0.55 * unit
        draw.line((x, corner[1] - unit, x, corner[1] + unit), "white", max(1, unit // 2))
