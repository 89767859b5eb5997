"""The status bar, and the banner for messages."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QStatusBar, QWidget

from segapp.core.boxes import Shape
from segapp.core.errors import SegappError
from segapp.gui.log import log_path
from segapp.gui.widgets import button, label, row, sign_button
from segapp.workspace.runner import Runner
from segapp.workspace.workspace import Workspace


class Banner(QFrame):
    """Floats over the top of the image, so that nothing moves and no dialog blocks."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.text, self.is_error = label(wrap=True), False
        self._lasts_until_result = False
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = sign_button("✕", "Close this message")
        close.clicked.connect(self.hide)
        self.setLayout(row(self.text, close, margin=8))
        self._expiry = QTimer(self, singleShot=True)
        self._expiry.timeout.connect(self.hide)
        self.hide()
        workspace.failed.connect(self.show_error)
        workspace.informed.connect(self.show_note)
        workspace.frame_changed.connect(self._hide_error)
        workspace.analysing.failed.connect(self._await_result)
        workspace.outcome_changed.connect(self._note_result)

    def _hide_error(self) -> None:
        if self.is_error:
            self.hide()

    def _await_result(self, error: Exception) -> None:
        self._lasts_until_result = True

    def _note_result(self) -> None:
        if self._lasts_until_result:
            self._hide_error()

    def float_over(self, widget: QWidget) -> None:
        self.setParent(widget)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def _fit(self) -> None:
        if parent := self.parentWidget():
            self.setGeometry(0, 0, parent.width(), self.heightForWidth(parent.width()))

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
        self.is_error, self._lasts_until_result = is_error, False
        self.text.setText(text)
        self.setStyleSheet(
            f"* {{background: {'#b3261e' if is_error else '#1f5fbf'}; color: white}}"
        )
        self._fit()
        self.show()
        self.raise_()


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._voxel: Shape | None = None
        self.summary, self.pointer, self.activity = label(), label(faint=True), label()
        self.pointer.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setFixedSize(110, 12)
        self.cancel = button("Cancel", self._cancel)
        self.setMinimumHeight(self.cancel.sizeHint().height() + 8)
        self.addWidget(self.summary)
        self.addWidget(self.pointer, 1)
        for widget in (self.activity, self._progress, self.cancel):
            self.addPermanentWidget(widget)
        # Quick jobs come and go unannounced, so that nothing flickers during a drag.
        self._patience = QTimer(self, singleShot=True, interval=300)
        self._patience.timeout.connect(self._show_activity)
        workspace.runner_changed.connect(self._note_activity)
        workspace.outcome_changed.connect(self._show_summary)
        self._show_activity()

    def show_pointer(self, voxel: Shape | None) -> None:
        self._voxel = voxel
        frame, outcome = self._workspace.frame, self._workspace.outcome
        if not (voxel and frame and voxel[0] < frame.volume.shape[0]):
            self.pointer.clear()
            return
        z, y, x = voxel
        text = f"    x {x}, y {y}" + (f", z {z}" if frame.volume.shape[0] > 1 else "")
        if local := frame.local((y, x)):
            text += " · value " + ", ".join(
                f"{float(v):.6g}" for v in frame.volume.data[z][local][:8]
            )
            if outcome and outcome.request.frame is frame:
                text += f" · label {outcome.label_at(z, local)}"
        self.pointer.setText(text)

    def _show_summary(self) -> None:
        outcome = self._workspace.outcome
        self.summary.setText(outcome.summary if outcome else "")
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
