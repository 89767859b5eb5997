"""Light and dark looks."""

import gc
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from segapp.gui.preferences import preferences

THEMES = "System", "Light", "Dark"
ACCENT = "#2f81f7"
MARK = "#e8830c"

_ROLE = QPalette.ColorRole
_COLOURS = {  # light, dark
    (_ROLE.Window,): ("#f3f4f6", "#25272b"),
    (_ROLE.Base, _ROLE.ToolTipBase): ("#ffffff", "#1a1b1e"),
    (_ROLE.AlternateBase,): ("#f6f7f9", "#222428"),
    (_ROLE.Button,): ("#ffffff", "#31343a"),
    (_ROLE.WindowText, _ROLE.Text, _ROLE.ButtonText, _ROLE.ToolTipText): ("#1c1e21", "#e4e6ea"),
    (_ROLE.PlaceholderText,): ("#6a707a", "#9aa0aa"),
    (_ROLE.Mid,): ("#d3d6db", "#41454c"),
    (_ROLE.Midlight,): ("#e4e6ea", "#34373d"),
    (_ROLE.Highlight, _ROLE.Link, _ROLE.Accent): (ACCENT, ACCENT),
    (_ROLE.HighlightedText,): ("#ffffff", "#ffffff"),
}


def saved_theme() -> str:
    return str(preferences().value("theme", "System"))


def apply_theme(name: str) -> None:
    is_dark = name == "Dark" or (
        name == "System" and QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    )
    application, ground = QApplication.instance(), QColor(_COLOURS[_ROLE.Window,][is_dark])
    assert isinstance(application, QApplication)
    if not application.styleSheet() or application.palette().color(_ROLE.Window) != ground:
        # Qt crashes if Python frees a widget while Qt goes through them all.
        gc.collect()
        gc.disable()
        try:
            _restyle(application, ground, is_dark)
        finally:
            gc.enable()
    preferences().setValue("theme", name)


def _restyle(application: QApplication, ground: QColor, is_dark: bool) -> None:
    palette = QPalette(ground)
    for roles, colours in _COLOURS.items():
        for role in roles:
            palette.setColor(role, QColor(colours[is_dark]))
    for role in (_ROLE.WindowText, _ROLE.Text, _ROLE.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#85898f"))
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("fusion")
    QApplication.setPalette(palette)
    # Fusion outlines a tick box in a darker shade of the window, which is lost in a dark one.
    palette.setColor(_ROLE.Base, QColor("#5a5e66" if is_dark else "white"))
    QApplication.setPalette(palette, "QCheckBox")  # type: ignore[arg-type]
    here = Path(__file__).parent
    look = Template((here / "look.qss").read_text("utf-8"))
    application.setStyleSheet(look.substitute(chevron=(here / "chevron.svg").as_posix()))
    for widget in QApplication.allWidgets():  # a style sheet keeps the palette that it first met
        if widget.styleSheet():
            widget.setStyleSheet(widget.styleSheet())
