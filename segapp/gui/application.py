"""The Qt application, which hears of the files that the macOS Finder asks it to open."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class Application(QApplication):
    """The Finder sends an event for each file, and the first may come before any window."""

    def __init__(self, words: list[str]) -> None:
        self._waiting: list[Path] = []
        self._open: Callable[..., object] | None = None
        super().__init__(words)
        # Files that were chosen together open together.
        self._timer = QTimer(self, singleShot=True, interval=50)
        self._timer.timeout.connect(self._pass_on)

    def open_files_with(self, open_files: Callable[..., object] | None) -> None:
        self._open = open_files
        self._timer.start()

    def forget_files(self) -> None:
        self._waiting.clear()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self._waiting.append(Path(event.file()))
            self._timer.start()
            return True
        return super().event(event)

    def _pass_on(self) -> None:
        if not (self._open and self._waiting):
            return
        if self.activeModalWidget():  # its question is about the image that is open now
            self._timer.start()
            return
        paths, self._waiting = self._waiting, []
        self._open(*paths)
