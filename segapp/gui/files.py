"""The File menu's commands, with their dialogs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from segapp.core.errors import SegappError
from segapp.core.settings import Settings
from segapp.gui.widgets import ask
from segapp.io.opening import SUFFIXES, ZARR_MARKERS
from segapp.io.recipe import load_recipe
from segapp.io.samples import sample_images
from segapp.workspace import exports
from segapp.workspace.workspace import Workspace

_FOR_NAPARI = "32-bit TIFF, labels in napari (*.tif *.tiff)"
MASK_FILTERS = (
    "TIFF for Fiji (*.tif *.tiff)",
    _FOR_NAPARI,
    "PNG (*.png)",
    "NumPy (*.npy)",
    "ImageJ ROIs (*.zip)",
    "QuPath GeoJSON (*.geojson)",
    "OME-Zarr (*.zarr)",
)
_RECIPE_FILTER = "Recipe (*.toml)"
IMAGE_FILTER = f"Images ({' '.join([*(f'*{s} *{s.upper()}' for s in SUFFIXES), *ZARR_MARKERS])})"


class FileCommands:
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        self._parent, self._workspace = parent, workspace
        workspace.frame_changed.connect(self._remember)

    def open(self, path: Path, settings: Settings | None = None) -> None:
        """Open an image, or apply a recipe."""
        if path.suffix.lower() == ".toml":
            self._guarded(lambda: self._workspace.adopt(load_recipe(path)))
        else:
            self._workspace.open(path, settings)

    def open_sample(self, name: str) -> None:
        path = sample_images()[name]
        self.open(path, load_recipe(path.with_suffix(".toml")))

    def recent(self) -> list[Path]:
        paths: Any = QSettings().value("recent", [], list)
        return [Path(path) for path in paths]

    def choose_image(self) -> None:
        if path := self.ask_open("Open an image", IMAGE_FILTER, "All files (*)"):
            self.open(path)

    def choose_recipe(self) -> None:
        if path := self.ask_open("Load a recipe", _RECIPE_FILTER):
            self._guarded(lambda: self._workspace.adopt(load_recipe(path)))

    def save_recipe(self) -> None:
        self.export("Save the recipe", "_recipe", _RECIPE_FILTER, exports.export_recipe)

    def export_mask(self) -> None:
        if chosen := self.ask_save("Export the mask", "_masks", *MASK_FILTERS):
            exports.export_mask(self._workspace, chosen[0], for_napari=chosen[1] == _FOR_NAPARI)

    def export_figure(self) -> None:
        self.export("Export a figure", "_overlay", "PNG (*.png)", exports.export_figure)

    def export_graph(self) -> None:
        self.export("Export the graph", "_graph", "GraphML (*.graphml)", exports.export_graph)

    def export(
        self, title: str, ending: str, kind: str, write: Callable[[Workspace, Path], None]
    ) -> None:
        if chosen := self.ask_save(title, ending, kind):
            write(self._workspace, chosen[0])

    def ask_open(self, title: str, *kinds: str) -> Path | None:
        name, _ = QFileDialog.getOpenFileName(
            self._parent, title, str(self._folder()), ";;".join(kinds)
        )
        return Path(name) if name else None

    def ask_save(self, title: str, ending: str, *kinds: str) -> tuple[Path, str] | None:
        """Ask for a file's name and kind. The name on offer has no suffix, to suit any kind."""
        frame = self._workspace.frame
        stem = (
            frame.source.path.stem + f"_s{frame.source.scene}" * (frame.image.n_scenes > 1)
            if frame
            else "segapp"
        )
        offered = str(self._folder() / (stem + ending))
        name, kind = QFileDialog.getSaveFileName(self._parent, title, offered, ";;".join(kinds))
        if not name:
            return None
        path = Path(name)
        if not any(path.suffix.lower() in _suffixes(known) for known in kinds):
            path = Path(name + _suffixes(kind or kinds[0])[0])
            yes, no = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
            if path.exists() and ask(self._parent, f"Replace {path.name}?", yes, no) != yes:
                return None
        return path, kind

    def _folder(self) -> Path:
        own = (path.parent for path in self.recent() if path not in sample_images().values())
        return next(own, Path.home())

    def _remember(self) -> None:
        if frame := self._workspace.frame:
            paths = dict.fromkeys([frame.source.path, *self.recent()])
            QSettings().setValue("recent", [str(path) for path in paths][:10])

    def _guarded(self, command: Callable[[], None]) -> None:
        try:
            command()
        except SegappError as error:
            self._workspace.failed.emit(error)


def _suffixes(kind: str) -> list[str]:
    return kind[kind.index("(") + 1 : -1].replace("*", "").split()
