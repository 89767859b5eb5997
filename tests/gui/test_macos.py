"""What macOS asks of the window. Qt's events and roles are the same on every system."""

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QFileOpenEvent
from PySide6.QtWidgets import QDialog


@pytest.fixture
def finder(qapp):
    def send(*paths):
        for path in paths:
            qapp.sendEvent(qapp, QFileOpenEvent(QUrl.fromLocalFile(path)))

    yield send
    qapp.open_files_with(None)
    qapp.forget_files()


def test_a_file_that_is_sent_before_the_window_exists_opens(
    finder, new_user, qapp, qtbot, disc_file
):
    finder(disc_file)
    qtbot.wait(100)
    user = new_user()
    qapp.open_files_with(user.window.files.open)
    qtbot.waitUntil(lambda: user.workspace.frame is not None, timeout=60_000)
    user.wait()
    assert disc_file.stem in user.window.windowTitle()


def test_files_open_together_once_no_question_is_waiting(finder, qapp, qtbot, tmp_path):
    opened, paths = [], (tmp_path / "a.tif", tmp_path / "µ #2.tif")
    qapp.open_files_with(lambda *paths: opened.append(paths))
    question = QDialog(modal=True)
    question.show()
    finder(*paths)
    qtbot.wait(150)
    assert not opened
    question.close()
    qtbot.waitUntil(lambda: opened == [paths])


def test_only_about_and_quit_move_to_the_applications_menu(user):
    moving = {
        action.text().replace("&", ""): action.menuRole()
        for action in user.window.findChildren(QAction)
        if action.menuRole() not in (QAction.MenuRole.NoRole, QAction.MenuRole.TextHeuristicRole)
    }
    assert moving == {"About": QAction.MenuRole.AboutRole, "Quit": QAction.MenuRole.QuitRole}
