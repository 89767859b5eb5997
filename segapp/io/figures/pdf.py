"""A figure as one page of PDF 1.4. It needs only an image, paths and a standard font."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from segapp.io.figures.layout import Bar, Layout, Rgba, Shapes

_POINTS_PER_INCH = 72


def write(path: Path, layout: Layout) -> None:
    ground, outlines = layout.as_vectors()
    width, height = layout.width, layout.height
    scale = layout.inches * _POINTS_PER_INCH / width
    steps = [
        f"{scale:.8f} 0 0 {-scale:.8f} 0 {scale * height:.4f} cm",  # in pixels, from the top
        f"q {width} 0 0 {-height} 0 {height} cm /Picture Do Q",
        f"1 j {layout.line_width:.3f} w",
        *(step for shapes in outlines for step in _shapes(shapes)),
        *(_bar(layout.bar) if layout.bar else ()),
    ]
    states = " ".join(
        f"/A{fill}_{edge} << /ca {fill / 255:.3f} /CA {edge / 255:.3f} >>"
        for fill, edge in sorted({(shapes.fill[3], shapes.edge[3]) for shapes in outlines})
    )
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
    page = (
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {scale * width:.4f} {scale * height:.4f}] "
        f"/Contents 4 0 R /Resources << /XObject << /Picture 5 0 R >> /Font << /Text {font} >> "
        f"/ExtGState << {states} >> >> >>"
    )
    picture = (
        f"/Type /XObject /Subtype /Image /Width {width} /Height {height} /ColorSpace /DeviceRGB "
        "/BitsPerComponent 8"
    )
    record = layout.figure.record.encode("utf-16-be", "replace").hex()
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        page.encode(),
        _stream("", "\n".join(steps).encode()),
        _stream(picture, ground.tobytes()),
        f"<< /Producer (segapp) /Subject <feff{record}> >>".encode(),
    ]
    path.write_bytes(_document(objects))


def _shapes(shapes: Shapes) -> Iterator[str]:
    yield f"q /A{shapes.fill[3]}_{shapes.edge[3]} gs {_rgb(shapes.fill)} rg {_rgb(shapes.edge)} RG"
    for ring in shapes.rings:
        first, *rest = (f"{x:.2f} {y:.2f}" for x, y in ring.tolist())
        yield f"{first} m {' l '.join(rest)} l h"
    yield "B* Q" if shapes.fill[3] else "S Q"


def _bar(bar: Bar) -> Iterator[str]:
    """Each part is stroked in black and then filled, so that it shows on a bright field."""
    box = f"{bar.left:.2f} {bar.top:.2f} {bar.length:.3f} {bar.thickness:.2f} re"
    yield f"1 g 0 G {0.4 * bar.thickness:.2f} w {box} S {box} f"
    place, text = f"{bar.left:.2f} {bar.baseline:.2f}", bar.text.encode("cp1252").hex()
    for mode in (1, 0):
        yield f"BT /Text {bar.font_size:.2f} Tf {mode} Tr 1 0 0 -1 {place} Tm <{text}> Tj ET"


def _rgb(colour: Rgba) -> str:
    return " ".join(f"{level / 255:.3f}" for level in colour[:3])


def _stream(entries: str, data: bytes) -> bytes:
    packed = zlib.compress(data, 3)
    head = f"<< {entries} /Filter /FlateDecode /Length {len(packed)} >>\nstream\n"
    return head.encode() + packed + b"\nendstream"


def _document(objects: list[bytes]) -> bytes:
    """The first object is the catalogue, and the last describes the document."""
    body, count = bytearray(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n"), len(objects)
    index = b"xref\n0 %d\n0000000000 65535 f \n" % (count + 1)
    for number, content in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    trailer = b"trailer\n<< /Size %d /Root 1 0 R /Info %d 0 R >>\n" % (count + 1, count)
    return bytes(body + index + trailer + b"startxref\n%d\n%%%%EOF\n" % len(body))
