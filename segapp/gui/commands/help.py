"""The Help menu's pages."""

import html
import sys
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from segapp.core.version import __version__
from segapp.gui.commands.command import Command
from segapp.gui.log import log_path
from segapp.gui.widgets import column

_FOLDER = Path(__file__).parents[1] / "guide"
_PICTURE_WIDTH = 600
_STYLE = "h2 { margin-top: 22px } h3 { margin: 18px 0 2px } p { margin: 6px 0 }"
GUIDE = _FOLDER / "guide.html"
_POINTER = {
    "Zoom": "Wheel or pinch",
    "Pan": "Space-drag or middle-drag",
    "Delete an object": "Ctrl+click",
    "Erase with a brush": "Alt-drag",
    "Next plane; next time point": "Up and down; right and left",
}


def keys_page(commands: list[Command]) -> str:
    rows = [(c.name, c.key_text, c.help) for c in commands if c.key_text]
    rows += [(name, _as_on_keyboard(keys), "") for name, keys in _POINTER.items()]
    cells = (
        f"<tr><td>{name}</td><td><b>{html.escape(keys)}</b></td><td>{text}</td></tr>"
        for name, keys, text in rows
    )
    return f"<table cellpadding=3>{''.join(cells)}</table>"


def _as_on_keyboard(keys: str) -> str:
    """On a Mac, Qt's Ctrl is the Command key."""
    return keys.replace("Ctrl", "⌘").replace("Alt", "⌥") if sys.platform == "darwin" else keys


def about_page() -> str:
    return (
        f"<h3>segapp {__version__}</h3><p>Spectral segmentation of microscopy images. MIT "
        "licence.</p><p>The presets learned from drawn images and from fifteen public data sets, "
        "whose authors are credited in the manual under Training.</p>"
        f"<p>Unexpected errors are logged in {html.escape(str(log_path()))}</p>"
    )


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Qt would shrink a picture without smoothing it."""
        ratio, image = self.devicePixelRatioF(), QImage(str(_FOLDER / QUrl(name).fileName()))
        if image.isNull():
            return None
        smoothly = Qt.TransformationMode.SmoothTransformation
        image = image.scaledToWidth(round(_PICTURE_WIDTH * ratio), smoothly)
        image.setDevicePixelRatio(ratio)
        return image


def show_page(parent: QWidget, title: str, text: str | Path) -> None:
    dialog, page = QDialog(parent), _Page()
    page.setFrameShape(QTextBrowser.Shape.NoFrame)
    page.document().setDocumentMargin(20)
    page.document().setDefaultStyleSheet(_STYLE)
    page.setHtml(text if isinstance(text, str) else text.read_text("utf-8"))
    dialog.setWindowTitle(title)
    dialog.setLayout(column(page))
    dialog.finished.connect(dialog.deleteLater)
    dialog.resize(680, min(760, parent.screen().availableSize().height() - 80))
    dialog.show()
