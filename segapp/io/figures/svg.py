"""A figure whose outlines, bar and text can be edited in a drawing program."""

from pathlib import Path

from segapp.io.figures.figure import MM_PER_INCH
from segapp.io.figures.layout import Layout, Rgba, Shapes
from segapp.io.markup import data_address, escaped


def write(path: Path, layout: Layout) -> None:
    ground, outlines = layout.as_vectors()
    width, height, mm = layout.width, layout.height, layout.inches * MM_PER_INCH
    lines = [
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{mm:g}mm" height="{mm * height / width:g}mm" viewBox="0 0 {width} {height}">',
        f"<desc>{escaped(layout.figure.record)}</desc>",
        f'<image width="{width}" height="{height}" '
        f'xlink:href="{data_address(ground, "png", compress_level=3)}"/>',
        f'<g id="outlines" fill-rule="evenodd" stroke-width="{layout.line_width:g}" '
        'stroke-linejoin="round">',
        *map(_path, outlines),
        "</g>",
    ]
    if bar := layout.bar:
        rim = bar.thickness / 5  # dark, so that white shows on a bright field
        text = f'x="{bar.left:g}" y="{bar.baseline:g}"'
        lines += [
            f'<g id="scale-bar" font-family="Helvetica, Arial, sans-serif" '
            f'font-size="{bar.font_size:g}">',
            f'<rect x="{bar.left - rim:g}" y="{bar.top - rim:g}" width="{bar.length + 2 * rim:g}" '
            f'height="{bar.thickness + 2 * rim:g}"/>',
            f'<rect x="{bar.left:g}" y="{bar.top:g}" width="{bar.length:g}" '
            f'height="{bar.thickness:g}" fill="white"/>',
            f'<text {text} stroke="black" stroke-width="{2 * rim:g}">{bar.text}</text>',
            f'<text {text} fill="white">{bar.text}</text>',
            "</g>",
        ]
    path.write_text("\n".join([*lines, "</svg>\n"]), "utf-8")


def _path(shapes: Shapes) -> str:
    rings = (" ".join(map("{:g}".format, r.round(2).ravel().tolist())) for r in shapes.rings)
    steps = "\n".join(f"M{ring}Z" for ring in rings)
    return f'<path {_paint("fill", shapes.fill)} {_paint("stroke", shapes.edge)} d="{steps}"/>'


def _paint(what: str, colour: Rgba) -> str:
    if not colour[3]:
        return f'{what}="none"'
    return f'{what}="#{bytes(colour[:3]).hex()}" {what}-opacity="{colour[3] / 255:.2f}"'
