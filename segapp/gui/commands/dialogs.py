"""Ask for files and folders, beginning where the user last worked."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from segapp.gui.preferences import preferences
from segapp.gui.widgets import ask
from segapp.io.opening import SUFFIXES, ZARR_MARKERS
from segapp.io.samples import sample_images
from segapp.workspace.workspace import Workspace

IMAGE_PATTERNS = " ".join([*(f"*{s} *{s.upper()}" for s in SUFFIXES), *ZARR_MARKERS])


def recent_paths() -> list[Path]:
    paths: Any = preferences().value("recent", [], list)
    return [Path(path) for path in paths]


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_paths()])
    preferences().setValue("recent", [str(path) for path in paths][:10])


class Dialogs:
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        self.parent, self._workspace = parent, workspace

    def to_open(self, title: str, *kinds: str) -> Path | None:
        name, _ = QFileDialog.getOpenFileName(self.parent, title, str(_folder()), ";;".join(kinds))
        return Path(name) if name else None

    def with_mask(self, use: Callable[[Path], None]) -> None:
        if path := self.to_open("Open a mask", f"Images ({IMAGE_PATTERNS} *.npy)"):
            use(path)

    def folder(self, title: str, start: Path | None = None) -> Path | None:
        name = QFileDialog.getExistingDirectory(self.parent, title, str(start or _folder()))
        return Path(name) if name else None

    def to_save(self, title: str, ending: str, *kinds: str) -> tuple[Path, str] | None:
        """Ask for a file's name and kind. The name on offer has no suffix, to suit any kind."""
        frame, stem = self._workspace.frame, "segapp"
        if frame:
            stem = frame.source.stem
            if frame.image.n_scenes > 1:
                stem += f"_s{frame.source.scene}"
        return self.to_save_as(title, _folder() / (stem + ending), *kinds)

    def to_save_as(self, title: str, offered: Path, *kinds: str) -> tuple[Path, str] | None:
        name, kind = QFileDialog.getSaveFileName(self.parent, title, str(offered), ";;".join(kinds))
        if not name:
            return None
        path = Path(name)
        suffixes = _suffixes(kind or kinds[0])  # a folder has none
        if suffixes and not any(path.suffix.lower() in _suffixes(known) for known in kinds):
            path = Path(name + suffixes[0])
            if path.exists() and not self.confirm(f"Replace {path.name}?"):
                return None
        return path, kind

    def confirm(self, question: str) -> bool:
        yes, no = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
        return ask(self.parent, question, yes, no) == yes


def _folder() -> Path:
    own = (path for path in recent_paths() if path not in sample_images().values())
    return next((path.parent for path in own), Path.home())


def _suffixes(kind: str) -> list[str]:
    return kind[kind.index("(") + 1 : -1].replace("*", "").split()
