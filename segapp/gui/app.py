"""Start the window."""

import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from segapp.gui.theme import apply_theme, saved_theme
from segapp.gui.window import Window


def run(path: Path | None, sample: str | None) -> int:
    application = QApplication(sys.argv[:1])
    application.setOrganizationName("segapp")
    application.setApplicationName("segapp")
    apply_theme(saved_theme())
    window = Window()
    window.show()
    if path:
        window.files.open(path)
    elif sample:
        window.files.open_sample(sample)
    else:
        window.workspace.warm_up()
    return application.exec()
