"""Say what a Linux system lacks for the window, where Qt would only abort."""

import ctypes
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from segapp.core.errors import SegappError

_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)
_NO_DISPLAY = (
    "Start segapp from a desktop, or log in with ssh -X. The command 'segapp segment' needs no "
    "display."
)


def check_system() -> None:
    if not sys.platform.startswith("linux"):
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise SegappError(f"There is no display to open the window on. {_NO_DISPLAY}")
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401

        plugin = Path(
            QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath),
            "platforms/libqxcb.so",
        )
        if platform == "xcb" and plugin.exists():
            ctypes.CDLL(str(plugin))  # Qt blames libxcb-cursor whichever library is missing
    except (ImportError, OSError) as error:
        missing = re.match(r"\S+?\.so[.\d]*", str(error))
        raise SegappError(
            f"The window needs a missing system library: {missing[0] if missing else error}. "
            f"On Debian or Ubuntu, run:\n  sudo apt install {_PACKAGES}"
        ) from None


@contextmanager
def explaining_failure() -> Iterator[None]:
    """Qt ends the process if it cannot reach the display, so the message must come first."""
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler

    warnings: list[str] = []

    def handle(kind: QtMsgType, context: object, message: str) -> None:
        warnings.append(message.strip())
        if kind == QtMsgType.QtFatalMsg:
            print(
                f"segapp: The window cannot open: {warnings[0]}. {_NO_DISPLAY}",
                file=sys.stderr,
                flush=True,
            )
            os._exit(1)

    qInstallMessageHandler(handle)
    try:
        yield
    finally:
        qInstallMessageHandler(None)
