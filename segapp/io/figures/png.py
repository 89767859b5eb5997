"""A figure as pixels, with its size on paper."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from segapp.io.figures.layout import Bar, Layout


def write(path: Path, layout: Layout) -> None:
    text, dpi = PngImagePlugin.PngInfo(), layout.width / layout.inches
    text.add_text("Comment", layout.figure.record)
    flattened(layout).save(path, "PNG", pnginfo=text, compress_level=3, dpi=(dpi, dpi))


def flattened(layout: Layout) -> Image.Image:
    canvas = layout.raster(layout.figure.overlays)
    if layout.bar:
        _draw_bar(ImageDraw.Draw(canvas), layout.bar)
    return canvas


def _draw_bar(draw: ImageDraw.ImageDraw, bar: Bar) -> None:
    left, top = round(bar.left), round(bar.top)
    corners = left - 1, top - 1, left + round(bar.length), top + round(bar.thickness)
    draw.rectangle(corners, "white", "black")
    font, text, size = ImageFont.load_default(bar.font_size), bar.text, bar.font_size
    start, rim = (bar.left, bar.baseline), max(1, round(size / 14))
    draw.text(start, text.replace("µ", "u"), "white", font, "ls", stroke_width=rim, stroke_fill=0)
    if "µ" in text:  # Pillow's own font has no µ, so the u is given its tail
        x = bar.left + draw.textlength(text[: text.index("µ")], font) + 0.11 * size
        ends = x, bar.baseline - size / 5, x, bar.baseline + size / 5
        draw.line(ends, "white", max(1, int(size / 10)))
