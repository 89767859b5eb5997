"""The menus, and the keys that go with them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from segapp.core.settings import Settings
from segapp.gui import help
from segapp.gui.dialogs import recent_paths
from segapp.gui.files import IMAGE_FILTER
from segapp.gui.theme import THEMES, apply_theme, saved_theme
from segapp.gui.widgets import action, literal
from segapp.io import models
from segapp.io.samples import sample_images, sample_title
from segapp.workspace import exports
from segapp.workspace.workspace import Workspace

if TYPE_CHECKING:
    from segapp.gui.window import Window

_KEY = QKeySequence.StandardKey
_FOR_NAPARI = "32-bit TIFF, labels in napari (*.tif *.tiff)"
_MASK_KINDS = (
    "TIFF for Fiji (*.tif *.tiff)",
    _FOR_NAPARI,
    "PNG (*.png)",
    "NumPy (*.npy)",
    "ImageJ ROIs (*.zip)",
    "QuPath GeoJSON (*.geojson)",
    "OME-Zarr (*.zarr)",
)


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window, self._workspace = window, window.workspace
        self._conditions: dict[QAction, Callable[[], object]] = {}
        self._menus = [
            window.menuBar().addMenu(t)
            for t in ("&File", "&Edit", "&Tools", "&Learn", "&View", "&Help")
        ]
        fillers = self._file, self._edit, self._tools, self._learn, self._view, self._help
        for fill, menu in zip(fillers, self._menus, strict=True):
            fill(menu)
        self._workspace.project_changed.connect(self._enable)
        self._enable()

    def run_all(self) -> None:
        review = self._window.review
        if folder := self._window.dialogs.folder(
            "Where shall the masks and tables go?", review.folder
        ):
            review.run_all(folder)

    def _add(
        self,
        menu: QMenu,
        text: str,
        command: Callable[[], object],
        keys: str | QKeySequence.StandardKey = "",
        when: Callable[[], object] = lambda: True,
    ) -> QAction:
        """An item that needs an image, and perhaps more."""
        item = action(menu, text, command, keys)
        self._conditions[item] = when
        return item

    def _file(self, menu: QMenu) -> None:
        files, review, add = self._window.files, self._window.review, self._add
        self.open = action(menu, "&Open…", files.choose, _KEY.Open)
        action(menu, "Open fol&der…", files.choose_folder, "Ctrl+Shift+O")
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        samples = menu.addMenu("Open sa&mple")
        for name in sample_images():
            action(samples, sample_title(name), partial(files.open_sample, name))
        menu.addSeparator()
        self.save = add(menu, "&Save project", files.save, _KEY.Save)
        add(menu, "Save project &as…", partial(files.save, ask_name=True), "Ctrl+Shift+S")
        action(menu, "&Load recipe or model…", files.choose_method)
        add(
            menu,
            "Save re&cipe…",
            self._exporter("_recipe", "Recipe (*.toml)", exports.export_recipe),
        )
        menu.addSeparator()
        self.export = add(menu, "&Export mask…", self._export_mask, "Ctrl+E")
        self.table = add(
            menu,
            "Export &table…",
            self._exporter("_table", "CSV (*.csv)", exports.export_table),
            "Ctrl+T",
        )
        add(
            menu,
            "Export &figure…",
            self._exporter("_overlay", "PNG (*.png)", exports.export_figure),
        )
        add(
            menu,
            "Export &graph…",
            self._exporter("_graph", "GraphML (*.graphml)", exports.export_graph),
        )
        add(menu, "Run all &images…", self.run_all, "Ctrl+R")
        menu.addSeparator()
        add(menu, "&Previous image", partial(review.step, -1), "A", self._has_several)
        add(menu, "&Next image", partial(review.step, 1), "D", self._has_several)
        add(menu, "Appro&ve image", review.approve, "Ctrl+Return", self._has_several)
        menu.addSeparator()
        action(menu, "&Quit", self._window.close, "Ctrl+Q")

    def _edit(self, menu: QMenu) -> None:
        workspace, corrections, add = self._workspace, self._window.corrections, self._add
        self.undo = add(menu, "&Undo", workspace.undo, _KEY.Undo, lambda: workspace.history.past)
        self.redo = add(
            menu,
            "&Redo",
            partial(workspace.undo, True),
            _KEY.Redo,
            lambda: workspace.history.future,
        )
        menu.addSeparator()
        add(
            menu,
            "&Delete what is under the pointer",
            self._window.tools.delete_pointed,
            _KEY.Delete,
        )
        add(menu, "Start from a &mask…", partial(self._with_mask, corrections.load_mask))
        add(menu, "Clear &corrections", corrections.clear, when=lambda: workspace.entry.edits)
        menu.addSeparator()
        add(menu, "Clear analysis &area", corrections.clear_area, when=lambda: workspace.entry.area)
        add(menu, "Use this area for all &images", corrections.share_area, when=self._has_several)
        menu.addSeparator()
        add(
            menu,
            "Reset all &settings",
            lambda: workspace.adopt(Settings(mode=workspace.settings.mode), None),
        )

    def _tools(self, menu: QMenu) -> None:
        tools = self._window.tools
        menu.addActions(list(tools.choices.values()))
        menu.addSeparator()
        self._add(menu, "Smaller brush", partial(tools.scale_brush, 0.75), "[")
        self._add(menu, "Larger brush", partial(tools.scale_brush, 1.33), "]")

    def _learn(self, menu: QMenu) -> None:
        workspace, tuning, add = self._workspace, self._window.tuning, self._add
        self.sheet = add(menu, "&Contact sheet…", self._window.sheet.begin, "Ctrl+K")
        add(menu, "&Fit to my corrections", tuning.fit)
        add(menu, "Compare with a &true mask…", partial(self._with_mask, self._compare))
        menu.addSeparator()
        add(
            menu,
            "Teach from this and &corrected images",
            tuning.teach,
            when=lambda: workspace.settings.mode != "regions",
        )
        kind = f"Model (*{models.SUFFIX})"
        add(
            menu,
            "&Save model…",
            self._exporter("_model", kind, exports.export_model),
            when=lambda: workspace.project.active_model,
        )

    def _view(self, menu: QMenu) -> None:
        canvas = self._window.viewer.canvas
        hide = self._add(menu, "&Hide overlay", lambda: canvas.hide_overlay(hide.isChecked()), "H")
        hide.setCheckable(True)
        self._add(menu, "&Fill or outline", self._window.view_bar.toggle_fill, "F")
        menu.addSeparator()
        self._add(menu, "Zoom &in", partial(canvas.zoom_by, 1.5), _KEY.ZoomIn)
        self._add(menu, "Zoom &out", partial(canvas.zoom_by, 1 / 1.5), _KEY.ZoomOut)
        self._add(menu, "Fit to &window", canvas.fit, "Ctrl+0")
        menu.addSeparator()
        themes, group = menu.addMenu("&Theme"), QActionGroup(menu)
        for name in THEMES:
            item = action(themes, name, partial(apply_theme, name), checkable=True)
            group.addAction(item).setChecked(name == saved_theme())

    def _help(self, menu: QMenu) -> None:
        show = partial(help.show_page, self._window)
        action(menu, "Short &guide", lambda: show("Guide", help.GUIDE), _KEY.HelpContents)
        action(
            menu,
            "&Keys",
            lambda: show("Keys", help.keys_page([a for m in self._menus for a in m.actions()])),
        )
        action(menu, "&About", lambda: show("About", help.about_page()))

    def _exporter(
        self, ending: str, kind: str, write: Callable[[Workspace, Path], None]
    ) -> Callable[[], None]:
        def export() -> None:
            if chosen := self._window.dialogs.to_save(f"Save the {ending[1:]}", ending, kind):
                write(self._workspace, chosen[0])

        return export

    def _export_mask(self) -> None:
        if chosen := self._window.dialogs.to_save("Export the mask", "_masks", *_MASK_KINDS):
            exports.export_mask(self._workspace, chosen[0], for_napari=chosen[1] == _FOR_NAPARI)

    def _with_mask(self, use: Callable[[Path], None]) -> None:
        if path := self._window.dialogs.to_open(
            "Open a mask", IMAGE_FILTER.replace(")", " *.npy)")
        ):
            use(path)

    def _compare(self, path: Path) -> None:
        self._window.tuning.compare_with(path)
        self._window.details.bring_forward("Score")

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_paths():
            action(menu, literal(str(path)), partial(self._window.files.open, path))

    def _has_several(self) -> bool:
        return len(self._workspace.project.entries) > 1

    def _enable(self) -> None:
        for item, holds in self._conditions.items():
            item.setEnabled(self._workspace.frame is not None and bool(holds()))
