"""The menus, and the keys that go with them."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from segapp.core.settings import Settings
from segapp.gui.theme import THEMES, apply_theme, saved_theme
from segapp.gui.widgets import action, literal
from segapp.io.samples import sample_images

if TYPE_CHECKING:
    from segapp.gui.window import Window

_KEY = QKeySequence.StandardKey


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window = window
        bar = window.menuBar()
        self.file, self.edit, self.view, self.help = (
            bar.addMenu(title) for title in ("&File", "&Edit", "&View", "&Help")
        )
        self._fill_file()
        self._fill_edit()
        self._fill_view()
        window.workspace.frame_changed.connect(self._enable)
        self._enable()

    def _fill_file(self) -> None:
        files, menu = self._window.files, self.file
        self.open = action(menu, "&Open…", files.choose_image, _KEY.Open)
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        samples = menu.addMenu("Open sa&mple")
        for name in sample_images():
            action(samples, name.replace("_", " ").capitalize(), partial(files.open_sample, name))
        menu.addSeparator()
        self.export = action(menu, "&Export mask…", files.export_mask, "Ctrl+E")
        self._need_image = [
            self.export,
            action(menu, "Export &figure…", files.export_figure),
            action(menu, "Export &graph…", files.export_graph),
        ]
        menu.addSeparator()
        action(menu, "&Load recipe…", files.choose_recipe)
        action(menu, "Save re&cipe…", files.save_recipe)
        menu.addSeparator()
        action(menu, "&Quit", self._window.close, "Ctrl+Q")

    def _fill_edit(self) -> None:
        workspace = self._window.workspace
        action(
            self.edit,
            "Reset all &settings",
            lambda: workspace.adopt(Settings(mode=workspace.settings.mode)),
        )

    def _fill_view(self) -> None:
        window, menu = self._window, self.view
        canvas = window.viewer.canvas
        hide = action(
            menu, "&Hide overlay", lambda: canvas.hide_overlay(hide.isChecked()), "H", True
        )
        action(menu, "&Fill or outline", window.view_bar.toggle_fill, "F")
        menu.addSeparator()
        action(menu, "Zoom &in", partial(canvas.zoom_by, 1.5), _KEY.ZoomIn)
        action(menu, "Zoom &out", partial(canvas.zoom_by, 1 / 1.5), _KEY.ZoomOut)
        action(menu, "Fit to &window", canvas.fit, "Ctrl+0")
        menu.addSeparator()
        themes, group = menu.addMenu("&Theme"), QActionGroup(menu)
        for name in THEMES:
            item = action(themes, name, partial(apply_theme, name), checkable=True)
            group.addAction(item).setChecked(name == saved_theme())

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._window.files.recent():
            action(menu, literal(str(path)), partial(self._window.files.open, path))

    def _enable(self) -> None:
        for item in self._need_image:
            item.setEnabled(self._window.workspace.frame is not None)
