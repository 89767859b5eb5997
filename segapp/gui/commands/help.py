"""The Help menu's pages."""

import html

from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from segapp.core.version import __version__
from segapp.gui.commands.command import Command
from segapp.gui.log import log_path
from segapp.gui.widgets import column

GUIDE = """
<h3>Count nuclei, cells or particles</h3>
<p>Open an image or a folder, and choose the preset <b>Nuclei</b>, <b>Cells</b> or
<b>Particles</b>. If the result is off, drag across one object with the <b>Diameter</b> tool,
then try <i>Detect</i> and <i>Split</i>, or <b>Learn &gt; Contact sheet</b>.</p>
<h3>Measure phases or tissue</h3>
<p>Choose <b>Classes</b> and their number. Leave out a scale bar or a fold with <b>Exclude</b>. If
the classes are not the ones you mean, tick <i>Learn from my strokes</i> and paint a little of each.
The <b>Table</b> tab has the fractions.</p>
<h3>Correct</h3>
<p>The tools on the left show what a click will do. What you fix stays fixed when a slider moves.
<b>Learn &gt; Teach</b> makes a model of your corrections, for the other images.</p>
<p>Of a slide or a large stack, correct within the yellow frame, which follows the view.</p>
<h3>Find several things</h3>
<p><b>Layer &gt; Add layer</b> gives the image another set of labels, with its own settings and
corrections. The sliders and tools work on the chosen layer, and the others are outlined.</p>
<h3>Measure per cell</h3>
<p><b>Add</b>, above the layers, grows cells around the chosen nuclei, finds spots in them, or parts
a class into particles. In the <b>Gates</b> tab, drag the line to tell positive from negative.
<b>Layer &gt; Ready recipes</b> sets all this up for the commonest assays.</p>
<h3>Follow objects through a film</h3>
<p>The frames are linked by themselves. Click an object to see its family in the <b>Tracks</b> tab.
<b>Tracks &gt; Next doubtful link</b> finds what to check, and <b>Link</b>, <b>Unlink</b> and
<b>Divide</b> mend it.</p>
<h3>Keep the result</h3>
<p><b>File &gt; Approve image</b> freezes an image's masks until <b>Reopen image</b>.</p>
<p><b>File &gt; Export mask</b> writes for Fiji, QuPath or napari. <b>Run all</b> writes masks and
tables for a whole folder. <b>Save project</b> keeps your corrections.</p>
"""
_POINTER = {
    "Zoom": "Wheel or pinch",
    "Pan": "Space-drag or middle-drag",
    "Delete an object": "Ctrl+click",
    "Erase with a brush": "Alt-drag",
    "Next plane; next time point": "Up and down; right and left",
}


def keys_page(commands: list[Command]) -> str:
    rows = [(c.name, c.key_text, c.help) for c in commands if c.key_text]
    rows += [(name, keys, "") for name, keys in _POINTER.items()]
    cells = (
        f"<tr><td>{name}</td><td><b>{html.escape(keys)}</b></td><td>{text}</td></tr>"
        for name, keys, text in rows
    )
    return f"<table cellpadding=3>{''.join(cells)}</table>"


def about_page() -> str:
    return (
        f"<h3>segapp {__version__}</h3><p>Spectral segmentation of microscopy images. MIT "
        "licence.</p><p>The presets learned from drawn images and from fifteen public data sets, "
        "whose authors are credited in the manual under Training.</p>"
        f"<p>Unexpected errors are logged in {html.escape(str(log_path()))}</p>"
    )


def show_page(parent: QWidget, title: str, text: str) -> None:
    dialog, page = QDialog(parent), QTextBrowser()
    page.setHtml(text)
    dialog.setWindowTitle(title)
    dialog.setLayout(column(page, margin=6))
    dialog.finished.connect(dialog.deleteLater)
    dialog.resize(680, 560)
    dialog.show()
