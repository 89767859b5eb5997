"""The button that plays a film."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QToolButton

from segapp.gui.icons import icon
from segapp.gui.widgets import tip
from segapp.workspace.workspace import Workspace

KEY = "P"
_SHORTEST_FRAME_MS = 100


class Player(QToolButton):
    """It skips no frame: the next is asked for once the last is on show with its overlay."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(autoRaise=True)
        self._workspace, self._project = workspace, workspace.project
        self._image: object = None
        self._is_on_show = False
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("Play or pause")
        self.setToolTip(tip(f"Play or pause ({KEY})"))
        self._pace = QTimer(self, singleShot=True, interval=_SHORTEST_FRAME_MS)
        self._pace.setTimerType(Qt.TimerType.PreciseTimer)
        self._pace.timeout.connect(self._step)
        self.toggled.connect(self._begin)
        workspace.project_changed.connect(self._stop_at_change)
        workspace.failed.connect(lambda _: self.stop())
        self._draw_icon()

    def stop(self) -> None:
        self.setChecked(False)

    def note_shown(self, is_complete: bool) -> None:
        """Whether the frame that was last asked for is on show with its overlay."""
        self._is_on_show = is_complete
        if self.isChecked() and not self._pace.isActive():
            self._pace.start(0)

    def _begin(self) -> None:
        frame = self._workspace.frame
        self._project, self._image = self._workspace.project, frame and frame.image
        self._draw_icon()
        self._step()

    def _step(self) -> None:
        workspace, frame = self._workspace, self._workspace.frame
        if not (self.isChecked() and frame):
            return
        if self._is_on_show and not workspace.loading.busy:
            self._is_on_show = False
            workspace.go_to_time((frame.t + 1) % frame.image.sizes["T"])
        elif not workspace.busy:  # the frame was cancelled
            self.stop()
        self._pace.start(_SHORTEST_FRAME_MS if workspace.loading.busy else 20)

    def _stop_at_change(self) -> None:
        frame = self._workspace.frame
        if (
            self._workspace.project is not self._project
            or (frame and frame.image) is not self._image
        ):
            self.stop()

    def _draw_icon(self) -> None:
        self.setIcon(icon("pause" if self.isChecked() else "run"))
