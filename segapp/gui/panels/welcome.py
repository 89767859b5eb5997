"""What the window shows before an image is open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QPushButton, QSizePolicy, QWidget

from segapp.gui.commands.assays import AssayCommands
from segapp.gui.commands.dialogs import recent_paths
from segapp.gui.commands.files import FileCommands
from segapp.gui.widgets import button, column, holder, label, row, styled
from segapp.io.samples import sample_images, sample_title
from segapp.workspace.assays import ASSAYS, Assay


class Welcome(QWidget):
    def __init__(self, files: FileCommands, assays: AssayCommands) -> None:
        super().__init__()
        self.nuclei = button(
            "Count nuclei…",
            partial(files.choose, "nuclei"),
            "Open an image with the nuclei preset.",
        )
        self.assays = {
            assay.title: (
                _link("Try a drawn sample", partial(assays.try_sample, assay)),
                button("Image…", partial(assays.choose_image, assay)),
                button("Folder…", partial(assays.choose_folder, assay)),
            )
            for assay in ASSAYS
        }
        self.samples = {
            name: _link(sample_title(name), partial(files.open_sample, name))
            for name in sample_images()
            if name not in [assay.sample for assay in ASSAYS]
        }
        recent = [_link(_short(p.name), partial(files.open, p), str(p)) for p in recent_paths()[:4]]
        opening = styled(button("Open an image…", files.choose), "primary")
        starts = row(
            None, opening, button("Open a folder…", files.choose_folder), self.nuclei, None
        )
        cards = row(*(_card(assay, *self.assays[assay.title]) for assay in ASSAYS))
        cards.setSpacing(10)
        layout = column(_drop_zone(starts), label("Ready recipes", bold=True), cards)
        for title, links in ("Samples", list(self.samples.values())), ("Recent", recent):
            if links:
                line = row(heading := label(title, bold=True), *links, None)
                line.setSpacing(16)
                heading.setFixedWidth(70)
                layout.addLayout(line)
        layout.setSpacing(14)
        page = holder(layout)
        page.setMaximumWidth(920)
        across = row(None, page, None, margin=16)
        across.setStretch(1, 100)
        self.setLayout(column(None, across, None))


def _drop_zone(starts: QLayout) -> QFrame:
    title = label("Drop an image or a folder here", bold=True)
    font = title.font()
    font.setPointSizeF(font.pointSizeF() * 1.8)
    title.setFont(font)
    formats = "TIFF, OME-TIFF, CZI, ND2, LIF, LSM, SVS, NDPI, MRC, OME-Zarr, PNG, JPEG"
    texts = title, label(formats, faint=True)
    for text in texts:
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)
    zone = styled(QFrame(), "zone")
    zone.setLayout(column(*texts, label(), starts, margin=44))
    return zone


def _card(assay: Assay, sample: QWidget, *own: QWidget) -> QFrame:
    question, card = label(assay.question, faint=True, wrap=True), styled(QFrame(), "card")
    layout = column(label(assay.title, bold=True), question, None, row(*own), sample, margin=12)
    layout.setSpacing(6)
    card.setLayout(layout)
    card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return card


def _link(text: str, command: Callable[[], object], help: str = "") -> QPushButton:
    link = styled(button(text, command, help), "link")
    link.setCursor(Qt.CursorShape.PointingHandCursor)
    return link


def _short(name: str) -> str:
    return name if len(name) <= 26 else f"{name[:14]}…{name[-11:]}"
