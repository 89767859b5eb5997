"""Take the manual's screenshots.

QT_QPA_PLATFORM=xcb xvfb-run -a -s "-screen 0 1600x1000x24" python assets/take_screenshots.py
"""

import os
import tempfile
from pathlib import Path

import numpy as np
import tifffile
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from segapp.gui.theme import apply_theme
from segapp.gui.window import Window
from segapp.io.samples import sample_images
from segapp.workspace.assays import ASSAYS
from segapp.workspace.layers import add_layer, rename_layer

ASSETS = Path(__file__).parent
Pixel = tuple[int, int]


class Stage:
    """A window of its own for each picture."""

    def __init__(self, sample: str | None = None, theme: str = "Light") -> None:
        apply_theme(theme)
        self.window = Window()
        self.workspace, self.canvas = self.window.workspace, self.window.viewer.canvas
        self.window.resize(1280, 760)
        self.window.show()
        if sample:
            self.window.files.open_sample(sample)
        self.settle()

    def settle(self) -> None:
        for _ in range(3):
            QTest.qWait(50)
            while self.workspace.busy:
                QApplication.processEvents()

    def place(self, pixel: Pixel) -> QPoint:
        return self.canvas.to_widget(QPointF(pixel[1], pixel[0])).toPoint()

    def drag(self, tool: str, *pixels: Pixel) -> None:
        self.window.commands.named(tool).trigger()
        QTest.mousePress(self.canvas, Qt.MouseButton.LeftButton, pos=self.place(pixels[0]))
        for pixel in pixels[1:]:
            QTest.mouseMove(self.canvas, self.place(pixel))
        QTest.mouseRelease(self.canvas, Qt.MouseButton.LeftButton, pos=self.place(pixels[-1]))
        self.settle()

    def finish(self, name: str, widget: QWidget | None = None) -> None:
        self.settle()
        self.window.banner.hide()
        (widget or self.window).grab().save(str(ASSETS / f"{name}.png"))
        self.window.sheet.hide()
        self.window.hide()
        self.workspace.close()


def window() -> None:
    stage = Stage("immunohistochemistry", "Dark")
    stage.workspace.change(mode="regions", n_clusters="auto")
    stage.workspace.set_view(name="side by side", style="fill")
    stage.window.details.bring_forward("Spectrum")
    stage.finish("window")


def folder(scratch: Path) -> None:
    nuclei = tifffile.imread(sample_images()["nuclei"])
    (scratch / "wells").mkdir()
    for i, (y, x) in enumerate((y, x) for y in (0, 106, 212) for x in (0, 162)):
        tifffile.imwrite(scratch / f"wells/well_{i + 1}.tif", nuclei[y : y + 300, x : x + 350])
    stage = Stage()
    stage.window.files.open_with("nuclei", scratch / "wells")
    stage.settle()
    stage.window.review.run_all(scratch / "results")
    stage.finish("folder")


def fractions() -> None:
    stage = Stage("drawn_alloy")
    stage.drag("Exclude", (440, -6), (486, 606))
    for index, name in enumerate(("pores", "matrix", "precipitate")):
        stage.window.class_list.list.item(index).setText(name)
    stage.finish("fractions")


def strokes() -> None:
    stage = Stage("immunohistochemistry")
    stage.workspace.change(n_clusters=2)
    stage.window.class_list.live.setChecked(True)
    glands = [(60, 60), (150, 140)], [(370, 300), (430, 330)], [(100, 420), (200, 450)]
    stroma = [(290, 130), (300, 250)], [(330, 440), (460, 450)], [(400, 190), (470, 210)]
    for index, paths in enumerate((glands, stroma)):
        stage.window.class_list.list.setCurrentRow(index)
        for path in paths:
            stage.drag("Brush", *path)
    stage.finish("strokes")


def split() -> None:
    stage = Stage("nuclei")
    stage.workspace.change(splitting=-10)
    stage.settle()
    assert stage.workspace.outcome
    table = stage.workspace.outcome.result.measure()
    clump = (table["area_px"] * (table["centroid_y_px"] < 440) / table["circularity"]).argmax()
    pixel = int(table["centroid_y_px"][clump]), int(table["centroid_x_px"][clump])
    stage.canvas.zoom_by(3, QPointF(stage.place(pixel)))
    stage.window.commands.named("Split").trigger()
    for offset in (2, 0):
        stage.settle()
        QTest.mouseMove(stage.canvas, stage.place((pixel[0] + offset, pixel[1])))
    stage.finish("split")


def layers() -> None:
    stage = Stage("nuclei")
    workspace = stage.workspace
    rename_layer(workspace, workspace.layer.name, "nuclei")
    add_layer(workspace)
    rename_layer(workspace, workspace.layer.name, "large nuclei")
    workspace.change(min_size=450)
    stage.finish("layers")


def assay() -> None:
    stage = Stage(theme="Dark")
    stage.window.assays.try_sample(ASSAYS[0])
    stage.finish("assay")


def particles() -> None:
    stage = Stage()
    stage.window.assays.try_sample(ASSAYS[3])
    stage.finish("particles")


def stack() -> None:
    stage = Stage("drawn_spheres", "Dark")
    assert stage.workspace.outcome
    labels = stage.workspace.outcome.result.labels
    voxel = np.argwhere(labels == np.bincount(labels.flat)[1:].argmax() + 1).mean(0)
    stage.canvas.sought.emit(tuple(map(int, voxel)))
    stage.settle()
    stage.drag("Move", (int(voxel[1]), int(voxel[2])))
    stage.finish("stack")


def tracks() -> None:
    stage = Stage("drawn_film", "Dark")
    tracking = stage.workspace.tracking
    assert tracking.paths
    daughters = tracking.paths.tracks["label"][tracking.paths.tracks["parent"] > 0]
    stage.window.details.bring_forward("Tracks")
    tracking.choose(int(daughters[0]), t=12)
    stage.finish("tracks")


def sheet() -> None:
    stage = Stage("immunohistochemistry")
    stage.workspace.change(mode="regions", n_clusters=8)
    stage.settle()
    stage.window.sheet.begin()
    stage.finish("contact_sheet", stage.window.sheet)


TAKES = split, window, fractions, strokes, layers, assay, particles, stack, tracks, sheet

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["SEGAPP_STATE"] = home
        application = QApplication([])
        for take in TAKES:
            take()
        folder(Path(home))
