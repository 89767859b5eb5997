"""What the window remembers from one launch to the next."""

import os

from PySide6.QtCore import QSettings

from segapp.workspace.document import state_folder


def preferences() -> QSettings:
    """Where the system keeps such things, unless SEGAPP_STATE names a folder."""
    if os.environ.get("SEGAPP_STATE"):
        return QSettings(str(state_folder() / "preferences.ini"), QSettings.Format.IniFormat)
    return QSettings("segapp", "segapp")
