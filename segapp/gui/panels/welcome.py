"""What the window shows before an image is open."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from segapp.gui.commands.assays import AssayCommands
from segapp.gui.commands.dialogs import recent_paths
from segapp.gui.commands.files import FileCommands
from segapp.gui.widgets import button, column, holder, label, row
from segapp.io.samples import sample_images, sample_title
from segapp.workspace.assays import ASSAYS


class Welcome(QWidget):
    def __init__(self, files: FileCommands, assays: AssayCommands) -> None:
        super().__init__()
        title = label("Drop an image or a folder here", bold=True)
        font = title.font()
        font.setPointSizeF(font.pointSizeF() * 1.8)
        title.setFont(font)
        formats = label(
            "TIFF, OME-TIFF, CZI, ND2, LIF, LSM, SVS, NDPI, MRC, OME-Zarr, PNG, JPEG", faint=True
        )
        for text in (title, formats):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.nuclei = button(
            "Count nuclei…",
            partial(files.choose, "nuclei"),
            "Open an image with the nuclei preset.",
        )
        starts = row(
            None,
            self.nuclei,
            button("Open an image…", files.choose),
            button("Open a folder…", files.choose_folder),
            None,
        )
        zone = QFrame()
        zone.setObjectName("zone")
        zone.setStyleSheet("#zone {border: 2px dashed palette(mid); border-radius: 12px}")
        zone.setLayout(column(title, formats, label(), starts, margin=44))

        self.samples = {
            name: button(sample_title(name), partial(files.open_sample, name))
            for name in sample_images()
            if name not in [assay.sample for assay in ASSAYS]
        }
        self.assays = {
            assay.title: (
                button("Drawn sample", partial(assays.try_sample, assay)),
                button("Image…", partial(assays.choose_image, assay)),
                button("Folder…", partial(assays.choose_folder, assay)),
            )
            for assay in ASSAYS
        }
        recipes = [row(label(title), None, *buttons) for title, buttons in self.assays.items()]
        recent = [
            button(path.name, partial(files.open, path), str(path)) for path in recent_paths()[:6]
        ]
        lists = row(
            holder(column(label("Ready recipes", bold=True), *recipes, None, margin=8)),
            holder(column(label("Samples", bold=True), *self.samples.values(), None, margin=8)),
        )
        if recent:
            lists.addWidget(holder(column(label("Recent", bold=True), *recent, None, margin=8)))
        page = holder(column(zone, lists))
        page.setMaximumWidth(900)
        self.setLayout(column(None, row(None, page, None), None))
