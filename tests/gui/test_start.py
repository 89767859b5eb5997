import logging
import os
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QComboBox,
    QLineEdit,
    QScrollBar,
    QTabBar,
    QTextBrowser,
    QToolBar,
)

from segapp.gui.log import catch_errors, log_path


@pytest.mark.skipif(not sys.platform.startswith("linux"), reason="only Linux may lack a display")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": ":4711"}])
def test_no_display_gives_advice_and_no_abort(display):
    hidden = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    environment = {
        name: value for name, value in os.environ.items() if name not in hidden
    } | display
    done = subprocess.run(
        [sys.executable, "-m", "segapp"], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "needs no display" in done.stderr or "apt install" in done.stderr


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_is_logged_and_shown(user, disc_file, caplog):
    user.open(disc_file)
    catch_errors(user.window.banner.show_error)
    QTimer.singleShot(0, lambda: 1 / 0)
    user.qtbot.waitUntil(lambda: "ZeroDivisionError" in user.error)
    assert "ZeroDivisionError" in log_path().read_text("utf-8")
    assert user.labels.max() == 6
    caplog.clear()
    logging.getLogger("segapp").handlers.pop().close()


@pytest.mark.parametrize("mode", ["regions", "objects", "classes"])
def test_tab_reaches_every_control(user, disc_file, mode):
    user.open(disc_file, mode=mode)
    reached = set()
    for _ in range(150):
        user.qtbot.keyClick(user.window.focusWidget(), Qt.Key.Key_Tab)
        reached.add(user.window.focusWidget())
    for kind in (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit):
        for control in user.window.findChildren(kind):
            has_own_keys = isinstance(control, QScrollBar) or isinstance(
                control.parent(), QToolBar | QTabBar
            )
            in_a_group = (
                isinstance(control, QAbstractButton)
                and control.group()
                and reached & set(control.group().buttons())
            )
            if control.isVisible() and control.isEnabled() and not (has_own_keys or in_a_group):
                assert {control, control.parent()} & reached, control.accessibleName() or control


def test_help_lists_the_keys(user):
    user.menu("Keys")
    page = user.window.findChild(QTextBrowser).toPlainText()
    assert ("⌘E" if sys.platform == "darwin" else "Ctrl+E") in page
    assert "Wand" in page
