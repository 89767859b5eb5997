"""The real window, worked from a script."""

import time

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from segapp.gui.app import favour_the_window
from segapp.gui.theme import apply_theme
from segapp.gui.window import Window


class Desk:
    def __init__(self):
        favour_the_window()
        self.application = QApplication.instance() or QApplication([])
        apply_theme("Light")
        self.window = Window()
        self.window.resize(1280, 720)
        self.window.chooser.end()
        self.window.show()
        self.workspace, self.canvas = self.window.workspace, self.window.viewer.canvas
        self.workspace.failed.connect(print)
        self.stall, self._tick = 0.0, time.perf_counter()
        self._pulse = QTimer(interval=2)
        self._pulse.timeout.connect(self._note_stall)
        self._pulse.start()

    def _note_stall(self):
        now = time.perf_counter()
        self.stall, self._tick = max(self.stall, now - self._tick), now

    def wait(self, done):
        while not done():
            self.application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def settled(self, command, *arguments, **keywords):
        """Seconds until all work has ended and is painted."""
        self._tick = start = time.perf_counter()
        command(*arguments, **keywords)
        self.wait(lambda: not self.workspace.busy)
        self.application.processEvents()
        return time.perf_counter() - start

    def painted(self, command, *arguments):
        """Seconds until the overlay has followed; the plots are left to finish afterwards."""
        outcome, self._tick = self.workspace.outcome, time.perf_counter()
        start = self._tick
        command(*arguments)
        self.wait(lambda: self.workspace.outcome is not outcome or not self.workspace.busy)
        self.canvas.repaint()
        seconds = time.perf_counter() - start
        self.wait(lambda: not self.workspace.busy)
        return seconds

    def open(self, path, settings=None, **changes):
        from segapp.core.project import Project
        from segapp.io.methods import load_layers

        method = Project(layers=tuple(x.with_settings(**changes) for x in load_layers(settings)))
        return self.settled(self.window.files.document.open_images, [path], method)

    def close(self):
        self.window.files.close()
        self.workspace.close()
        self.window.hide()
