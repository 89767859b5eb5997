import csv
import sys
import threading

import pytest
import tifffile
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QFileDialog

from segapp.gui.commands import dialogs, files
from segapp.gui.commands.search import hits_in
from segapp.gui.theme import apply_theme
from segapp.gui.window import Window

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
CTRL = Qt.KeyboardModifier.ControlModifier


def written(path, array, **options):
    tifffile.imwrite(path, array, **options)
    return path


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class User:
    """Works the real window with the mouse and the keyboard."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self.monkeypatch = qtbot, monkeypatch
        self.answer()  # a question that no test expects fails, where it would wait for ever
        self.window = Window()
        self.workspace, self.canvas = self.window.workspace, self.window.viewer.canvas
        self.window.resize(1280, 720)
        with qtbot.waitActive(self.window):
            self.window.show()
            self.window.activateWindow()

    def wait(self):
        self.qtbot.waitUntil(lambda: not self.workspace.busy, timeout=120_000)

    def menu(self, text, path=None, kind=""):
        """Choose a menu item, answering its file dialog with `path`."""
        for name in ("getOpenFileName", "getSaveFileName"):
            self.monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), kind))
        self.monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
        (item,) = (
            hit
            for hit in hits_in(self.window.menuBar().actions())
            if hit.name.removesuffix("…") == text
        )
        assert item.is_enabled
        item.run()
        self.wait()

    def answer(self, *answers):
        """To the next questions. Those that are not asked for stay in the list that is returned."""
        remaining = list(answers)
        for module in (files, dialogs):
            self.monkeypatch.setattr(module, "ask", lambda *_: remaining.pop(0))
        return remaining

    def open(self, path, **settings):
        self.window.chooser.end()
        self.workspace.change(**settings)
        self.menu("Open", path)

    def choose(self, box, text):
        """An entry of a list, as a click on it does."""
        index = box.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert index >= 0
        box.setCurrentIndex(index)
        box.activated.emit(index)
        self.wait()

    def press(self, widget):
        self.qtbot.mouseClick(widget, LEFT)
        self.wait()

    def key(self, key, modifiers=PLAIN):
        self.canvas.setFocus()
        self.qtbot.keyClick(self.canvas, key, modifiers)
        self.wait()

    def type_in(self, box, text):
        box.setFocus()
        box.selectAll()
        self.qtbot.keyClicks(box, text + "\r")
        self.wait()

    def at(self, y, x):
        return self.canvas.to_widget(QPointF(x + 0.5, y + 0.5)).toPoint()

    def hover(self, y, x):
        self.qtbot.mouseMove(self.canvas, self.at(y + 3, x))
        self.qtbot.mouseMove(self.canvas, self.at(y, x))
        self.qtbot.wait(20)
        self.wait()

    def drag(self, *pixels, modifiers=PLAIN, button=LEFT):
        """Press at the first (y, x), move through the rest, and release. One pixel is a click."""
        places = [self.at(*pixel) for pixel in pixels]
        self.qtbot.mousePress(self.canvas, button, modifiers, places[0])
        for place in places[1:]:
            self.qtbot.mouseMove(self.canvas, place)
        self.qtbot.mouseRelease(self.canvas, button, modifiers, places[-1])
        self.wait()

    def colour_at(self, y, x):
        return self.canvas.grab().toImage().pixelColor(self.at(y, x)).getRgb()[:3]

    @property
    def labels(self):
        return self.workspace.outcome.result.labels

    @property
    def error(self):
        banner = self.window.banner
        return banner.text.text() if banner.isVisible() and banner.is_error else ""

    @property
    def note(self):
        banner = self.window.banner
        return banner.text.text() if banner.isVisible() and not banner.is_error else ""

    def leave(self):
        self.window.files.close()
        self.workspace.close()
        self.window.hide()
        self.window.deleteLater()


@pytest.fixture
def new_user(qtbot, qapp, monkeypatch, tmp_path_factory, caplog):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("SEGAPP_STATE", str(home))
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    apply_theme("Light")
    users = []

    def start():
        users.append(User(qtbot, monkeypatch))
        return users[-1]

    yield start
    for user in users:
        user.leave()
    assert not [record for record in caplog.get_records("call") if record.name == "segapp"]
    assert not [t for t in threading.enumerate() if t.name.startswith("segapp-runner")]


@pytest.fixture
def user(new_user):
    return new_user()
