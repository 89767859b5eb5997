"""Text and pictures as they go into SVG and HTML."""

import base64
import html
import io
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL import Image

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def escaped(text: str) -> str:
    """Text that stays text. A file's name may hold characters that XML cannot."""
    return html.escape(_ILLEGAL.sub("\ufffd", text))


def data_address(picture: "Image.Image", kind: str, **options: object) -> str:
    """A picture within the page. `kind` is "png" or "jpeg"."""
    data = io.BytesIO()
    picture.save(data, kind, **options)
    return f"data:image/{kind};base64,{base64.b64encode(data.getvalue()).decode()}"
