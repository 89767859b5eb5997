"""The status bar, and the banner for messages."""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QLabel, QProgressBar, QSizePolicy, QStatusBar

from segapp.core.boxes import Shape
from segapp.core.errors import SegappError
from segapp.core.project import Project
from segapp.gui.canvas.card import Card
from segapp.gui.log import log_path
from segapp.gui.widgets import button, holder, row, tip
from segapp.workspace.runner import Runner
from segapp.workspace.workspace import Workspace

_MOST_VALUES = 4


class Banner(Card):
    """Floats over the top of the image, so that nothing moves and no dialog blocks."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.is_error = workspace, False
        self._failed_in: Project | None = None
        """An error lasts until there is a result of another project than this."""
        self._was_writing = False
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._expiry = QTimer(self, singleShot=True)
        self._expiry.timeout.connect(self.hide)
        workspace.failed.connect(self.show_error)
        workspace.informed.connect(self.show_note)
        workspace.frame_changed.connect(self._hide_error)
        workspace.analysing.failed.connect(self._await_result)
        workspace.outcome_changed.connect(self._note_result)
        workspace.writing.changed.connect(self._note_writing)

    def _hide_error(self) -> None:
        if self.is_error:
            self.hide()

    def _await_result(self, error: Exception) -> None:
        self._failed_in = None

    def _note_result(self) -> None:
        outcome, project = self._workspace.outcome, self._workspace.project
        if outcome and outcome.request.project is project and project is not self._failed_in:
            self._hide_error()

    def _note_writing(self) -> None:
        """The user tries again, and will be told if that fails too."""
        writing = self._workspace.writing
        if writing.activity and not self._was_writing and self._failed_in:
            self._hide_error()
        self._was_writing = writing.busy

    def show_error(self, error: BaseException) -> None:
        if isinstance(error, SegappError):
            text = str(error)
        elif isinstance(error, MemoryError):
            text = "There is not enough memory for that. Your work is unchanged."
        else:
            text = (
                f"Something unexpected went wrong: {error!r}. Your work is kept. "
                f"Details are in {log_path()}."
            )
        self._show(text, is_error=True)
        self._expiry.stop()

    def show_note(self, text: str) -> None:
        self._show(text, is_error=False)
        self._expiry.start(3000 + 50 * len(text))

    def _show(self, text: str, is_error: bool) -> None:
        self.is_error, self._failed_in = is_error, self._workspace.project
        self.say(text, is_error)


class _Elided(QLabel):
    """Gives way to its neighbours, so that no text can widen the window."""

    def __init__(self, faint: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        if faint:
            self.setForegroundRole(QPalette.ColorRole.PlaceholderText)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(2, 0)  # elision counts fractions of a pixel

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workspace = workspace
        self._voxel: Shape | None = None
        self.summary, self.activity = _Elided(), _Elided()
        self.hint, self.pointer = _Elided(faint=True), _Elided(faint=True)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setFixedSize(110, 8)
        self.cancel = button("Cancel", self._cancel)
        self.cancel.setStyleSheet("padding: 1px 10px; min-height: 0")
        self.setMinimumHeight(self.cancel.sizeHint().height() + 8)
        line = row(
            self.summary, self.hint, self.pointer, self.activity, self._progress, self.cancel
        )
        line.setContentsMargins(8, 0, 6, 0)
        line.setSpacing(16)
        line.setStretch(1, 1)
        self.addPermanentWidget(holder(line), 1)
        # Quick jobs come and go unannounced, so that nothing flickers during a drag.
        self._patience = QTimer(self, singleShot=True, interval=300)
        self._patience.timeout.connect(self._show_activity)
        workspace.runner_changed.connect(self._note_activity)
        workspace.outcome_changed.connect(self._show_summary)
        self._show_activity()

    def show_hint(self, text: str) -> None:
        self.hint.setText(text)

    def show_pointer(self, voxel: Shape | None) -> None:
        self._voxel = voxel
        frame, outcome = self._workspace.frame, self._workspace.outcome
        if not (voxel and frame and voxel[0] < frame.volume.shape[0]):
            self.pointer.clear()
            return
        z, y, x = voxel
        text = f"x {x}, y {y}" + (f", z {z}" if frame.volume.shape[0] > 1 else "")
        if local := frame.local((y, x)):
            values = zip(frame.volume.data[z][local], self._workspace.displays, strict=True)
            shown = [f"{float(value):.6g}" for value, display in values if display.visible]
            shown[_MOST_VALUES:] = ["…"] if shown[_MOST_VALUES:] else []
            text += f" · value {', '.join(shown)}" if shown else ""
            if outcome and outcome.request.frame is frame:
                text += f" · label {outcome.label_at(z, local)}"
        self.pointer.setText(text)

    def _show_summary(self) -> None:
        outcome = self._workspace.outcome
        self.summary.setText(outcome.summary if outcome else "")
        self.summary.setToolTip(tip(self.summary.text()) if outcome else "")
        self.show_pointer(self._voxel if outcome else None)

    def _foremost(self) -> Runner | None:
        return next((runner for runner in self._workspace.runners if runner.activity), None)

    def _note_activity(self) -> None:
        if self._foremost() is None or self.cancel.isVisible():
            self._show_activity()
        elif not self._patience.isActive():
            self._patience.start()

    def _show_activity(self) -> None:
        runner = self._foremost()
        for widget in (self.activity, self._progress, self.cancel):
            widget.setVisible(runner is not None)
        if runner is None:
            self._patience.stop()
            return
        self.activity.setText(runner.activity)
        self._progress.setMaximum(0 if runner.fraction is None else 1000)
        self._progress.setValue(round(1000 * (runner.fraction or 0)))

    def _cancel(self) -> None:
        if runner := self._foremost():
            runner.cancel()
            outcome = self._workspace.outcome
            if runner is self._workspace.analysing and outcome and outcome.is_glimpse:
                self.summary.setText("Cancelled, so this is only a preview, and the table is old")
