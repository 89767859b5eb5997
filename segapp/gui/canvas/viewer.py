"""The canvas, tied to the workspace, with its sliders for Z and T."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSlider, QWidget

from segapp.gui.canvas.canvas import Canvas
from segapp.gui.widgets import column, label, row
from segapp.workspace.workspace import Workspace


class AxisSlider(QWidget):
    def __init__(self, axis: str, go_to: Callable[[int], None]) -> None:
        super().__init__()
        self.slider, self.axis, self._caption = QSlider(Qt.Orientation.Horizontal), axis, label()
        self.slider.setAccessibleName(axis)
        self.slider.valueChanged.connect(go_to)
        self.slider.valueChanged.connect(self._describe)
        self._caption.setMinimumWidth(80)
        self.setLayout(row(self._caption, self.slider, margin=4))

    def show_position(self, index: int, count: int) -> None:
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, count - 1)
                self.slider.setValue(index)
        self._describe()
        self.setVisible(count > 1)

    def _describe(self) -> None:
        self._caption.setText(
            f"{self.axis} {self.slider.value() + 1} of {self.slider.maximum() + 1}"
        )


class Viewer(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.canvas = workspace, Canvas()
        self.z = AxisSlider("Z", workspace.go_to_plane)
        self.t = AxisSlider("T", workspace.go_to_time)
        layout = column(self.canvas, row(self.z, self.t))
        layout.setStretch(0, 1)
        layout.setSpacing(0)
        self.setLayout(layout)
        settling = QTimer(self, singleShot=True, interval=150)
        settling.timeout.connect(lambda: workspace.look_at(self.canvas.visible_region()))
        self.canvas.moved.connect(settling.start)
        workspace.frame_changed.connect(self._show_frame)
        workspace.started.connect(self.canvas.fit)
        workspace.picture_changed.connect(self._show_picture)
        workspace.outcome_changed.connect(self._show_outcome)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {
            Qt.Key.Key_Up: (self.z, 1),
            Qt.Key.Key_Down: (self.z, -1),
            Qt.Key.Key_Right: (self.t, 1),
            Qt.Key.Key_Left: (self.t, -1),
        }
        if step := steps.get(Qt.Key(event.key())):
            step[0].slider.setValue(step[0].slider.value() + step[1])
        else:
            super().keyPressEvent(event)

    def _show_frame(self) -> None:
        if frame := self._workspace.frame:
            self.t.axis = "Plane" if frame.image.planes_per_time > 1 else "T"
            self.z.show_position(self._workspace.z, frame.image.sizes["Z"])
            self.t.show_position(frame.t, frame.image.sizes["T"])
            self.canvas.pixel_size_um = frame.image.pixel_size_um["X"]

    def _show_picture(self) -> None:
        self.canvas.set_pictures(self._workspace.pictures)
        self._show_outcome()

    def _show_outcome(self) -> None:
        outcome = self._workspace.outcome if self._workspace.pictures else None
        self.canvas.side_by_side = self._workspace.view.name == "side by side"
        if outcome:
            self.canvas.region = outcome.request.frame.region
            self.canvas.outlines = outcome.request.entry.area
        self.canvas.set_overlays("result", outcome.overlays if outcome else [])
        self.canvas.set_overlays("highlight", [])
        self.canvas.set_overlays("preview", [])
