"""Ask where an export is to go, and start it."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from segapp.gui.commands.dialogs import Dialogs
from segapp.gui.commands.figure_dialog import FigureDialog
from segapp.io import models
from segapp.io.figures.figure import Format
from segapp.workspace.exports import Exports
from segapp.workspace.figures import Figures
from segapp.workspace.frame import Region
from segapp.workspace.results import Results
from segapp.workspace.review import Review
from segapp.workspace.workspace import Workspace

_FOR_NAPARI = "32-bit TIFF, labels in napari (*.tif *.tiff)"
_MASK_KINDS = (
    "TIFF for Fiji (*.tif *.tiff)",
    _FOR_NAPARI,
    "PNG (*.png)",
    "NumPy (*.npy)",
    "ImageJ ROIs (*.zip)",
    "GeoJSON (*.geojson)",
    "OME-Zarr (*.zarr)",
)
_FOR_CHALLENGE = "Cell Tracking Challenge folder (*)"
_TRACK_KINDS = "Tracks for napari (*.csv)", _FOR_CHALLENGE
_FIGURE_KINDS = "PNG (*.png)", "SVG (*.svg)", "PDF (*.pdf)"


class ExportCommands:
    def __init__(
        self,
        dialogs: Dialogs,
        workspace: Workspace,
        exports: Exports,
        figures: Figures,
        review: Review,
        results: Results,
    ) -> None:
        self._dialogs, self._workspace, self._results = dialogs, workspace, results
        self._exports, self._figures, self._review = exports, figures, review

    def mask(self) -> None:
        if chosen := self._dialogs.to_save("Export the mask", self._ending("masks"), *_MASK_KINDS):
            self._exports.mask(chosen[0], for_napari=chosen[1] == _FOR_NAPARI)

    def table(self) -> None:
        self._ask("table", "CSV (*.csv)", self._exports.table)

    def has_tracks(self) -> bool:
        frame, traits = self._workspace.frame, self._workspace.layer.traits
        is_film = frame and frame.image.sizes["T"] > 1 and frame.image.planes_per_time == 1
        return bool(is_film and traits.has_background and not traits.shares_ids)

    def tracks(self) -> None:
        if chosen := self._dialogs.to_save("Export tracks", self._ending("tracks"), *_TRACK_KINDS):
            self._exports.tracks(chosen[0], "ctc" if chosen[1] == _FOR_CHALLENGE else "napari")

    def figure(self, form: Format | None = None, region: Region | None = None) -> None:
        ending = self._ending("overlay")
        if chosen := self._dialogs.to_save("Save the figure", ending, *_FIGURE_KINDS):
            self._figures.save(chosen[0], form, region)

    def figure_for_print(self, in_view: Region) -> None:
        if frame := self._workspace.frame:
            self._figure_dialog.begin(frame, in_view)

    @cached_property
    def _figure_dialog(self) -> FigureDialog:
        dialog = FigureDialog(self._dialogs.parent)
        dialog.accepted.connect(lambda: self.figure(dialog.form, dialog.region))
        return dialog

    def graph(self) -> None:
        self._ask("graph", "GraphML (*.graphml)", self._exports.graph)

    def model(self) -> None:
        self._ask("model", f"Model (*{models.SUFFIX})", self._exports.model)

    def recipe(self) -> None:
        if chosen := self._dialogs.to_save("Save the recipe", "_recipe", "Recipe (*.toml)"):
            self._exports.recipe(chosen[0])

    def run_all(self) -> None:
        question = "Where should the masks and tables go?"
        if folder := self._dialogs.folder(question, self._review.folder):
            self._review.run_all(folder, lambda: self._exports.about_black(".tif"))

    def has_results(self) -> bool:
        return self._results.plotted is not None

    def report(self) -> None:
        if plotted := self._results.plotted:
            offered = plotted.findings.run.folder / "report"
            if chosen := self._dialogs.to_save_as(
                "Save the report", offered, "HTML (*.html *.htm)"
            ):
                self._results.save_report(chosen[0])

    def _ask(self, what: str, kind: str, write: Callable[[Path], None]) -> None:
        if chosen := self._dialogs.to_save(f"Save the {what}", self._ending(what), kind):
            write(chosen[0])

    def _ending(self, what: str) -> str:
        """Of the name on offer, which must not be that of another layer's export."""
        if len(self._workspace.project.layers) > 1:
            return f"_{self._workspace.layer.name}_{what}"
        return f"_{what}"
