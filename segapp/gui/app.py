"""Start the window."""

import gc
import sys
from pathlib import Path

from PySide6.QtGui import QIcon

from segapp.gui.application import Application
from segapp.gui.log import catch_errors
from segapp.gui.system import explaining_failure
from segapp.gui.theme import apply_theme, saved_theme
from segapp.gui.window import Window
from segapp.io.samples import sample_images


def run(paths: list[Path], sample: str | None, settings: str | None) -> int:
    favour_the_window()
    with explaining_failure():
        # macOS also sends the command's words as files to open, unless Qt knows them.
        application = Application(sys.argv if sys.platform == "darwin" else sys.argv[:1])
    application.setOrganizationName("segapp")
    application.setApplicationName("segapp")
    application.setDesktopFileName("segapp")
    application.setWindowIcon(QIcon(str(Path(__file__).with_name("icon.png"))))
    apply_theme(saved_theme())
    window = Window()
    catch_errors(window.banner.show_error)
    window.show()
    if window.files.offer_recovery():
        application.forget_files()  # they would take the place of the recovered work
    else:
        _begin(window, paths, sample, settings)
    application.open_files_with(window.files.open)
    return application.exec()


def favour_the_window() -> None:
    """Keep short the times for which Python holds up the window's thread."""
    gc.set_threshold(30_000, 50, 1000)
    sys.setswitchinterval(0.001)  # a repaint waits this long each time that it needs the GIL


def _begin(window: Window, paths: list[Path], sample: str | None, settings: str | None) -> None:
    if sample:
        paths = [sample_images()[sample], *paths]
        settings = settings or str(paths[0].with_suffix(".toml"))
    if settings:
        window.files.open_with(settings, *paths)
    elif paths:
        window.files.open(*paths)
    if not paths:
        window.workspace.warm_up()
