"""The views of the image, tied to the workspace, with their sliders for Z and T."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSlider, QWidget

from segapp.core.boxes import Shape
from segapp.core.section import Section
from segapp.gui.canvas import player
from segapp.gui.canvas.board import Board
from segapp.gui.canvas.canvas import Canvas
from segapp.gui.canvas.chips import Chips
from segapp.gui.canvas.empty_notice import EmptyNotice
from segapp.gui.canvas.sliders import AxisSlider, frame_caption, plane_caption
from segapp.gui.canvas.turning_view import TurningView
from segapp.gui.commands.command import Command, Items
from segapp.gui.widgets import column, row
from segapp.render.overlays import in_section
from segapp.workspace.outcome import Outcome
from segapp.workspace.picking import Picking, have_same_labels
from segapp.workspace.sections import Cut, Sections
from segapp.workspace.workspace import Workspace

# How long the last frame of a film stays while the next one's overlay is made.
_PATIENCE_MS, _PATIENCE_IN_PLAY_MS = 200, 3000


class Viewer(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.canvas, self.turning = workspace, Canvas(), TurningView()
        self._sections, self._picking = Sections(workspace), Picking(workspace)
        self._board, self.player = Board(self.canvas, self.turning), player.Player(workspace)
        self.chips, self.notice = Chips(self.canvas, self, workspace), EmptyNotice(workspace)
        self.notice.float_over(self.canvas)
        self._outcome: Outcome | None = None
        self._t = 0
        self.z = AxisSlider("Z", self._go_to_plane)
        self.t = AxisSlider("T", workspace.go_to_time, self.player)
        layout = column(self._board, row(self.z, self.t))
        layout.setStretch(0, 1)
        layout.setSpacing(0)
        self.setLayout(layout)
        self.commands = self._commands()
        settling = QTimer(self, singleShot=True, interval=150)
        settling.timeout.connect(lambda: workspace.look_at(self.canvas.visible_region()))
        self._patience = QTimer(self, singleShot=True)
        self._patience.timeout.connect(self._show)
        self.t.slider.actionTriggered.connect(self.player.stop)
        self.canvas.moved.connect(settling.start)
        self.canvas.placed.connect(self._place)
        self.canvas.overlays_set.connect(self._cut_sections)
        self._sections.cut.connect(self._show_sections)
        self._picking.changed.connect(self.turning.show_solids)
        workspace.frame_changed.connect(self._show_frame)
        workspace.started.connect(self.canvas.fit)
        workspace.picture_changed.connect(self._show)
        workspace.painting.changed.connect(self._show_if_ready)
        workspace.outcome_changed.connect(self._show_outcome)

    def _commands(self) -> Items:
        return [
            Command(
                "&XZ and YZ views",
                self._toggle_sections,
                "Z",
                when=lambda: self._sections.has_depth,
                checked=lambda: self._sections.is_wanted,
                help="Show a stack from its sides, and the clicked object in 3D.",
            ),
            Command(
                "&Play or pause",
                self.player.toggle,
                player.KEY,
                when=lambda: self.t.slider.maximum() > 0,
            ),
        ]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        action = QSlider.SliderAction
        on, back = action.SliderSingleStepAdd, action.SliderSingleStepSub
        steps = {
            Qt.Key.Key_Up: (self.z, on),
            Qt.Key.Key_Down: (self.z, back),
            Qt.Key.Key_Right: (self.t, on),
            Qt.Key.Key_Left: (self.t, back),
        }
        if step := steps.get(Qt.Key(event.key())):
            step[0].slider.triggerAction(step[1])
        else:
            super().keyPressEvent(event)

    def _toggle_sections(self) -> None:
        self._sections.is_wanted = not self._sections.is_wanted
        self._picking.clear()
        self._arrange()
        self._cut_sections()

    def _go_to_plane(self, z: int) -> None:
        self._workspace.go_to_plane(z)
        self._show_crosshair()

    def _place(self, voxel: Shape, adds: bool) -> None:
        self._sections.place(voxel)
        if self._sections.are_shown:
            self._picking.pick(voxel, adds)
        self._show_crosshair()
        self._cut_sections()

    def _show_crosshair(self) -> None:
        canvas, camera, z = self.canvas, self.canvas.camera, self._workspace.z
        self.z.show_position(z)
        last, camera.crosshair = camera.crosshair, self._sections.crosshair
        if camera.crosshair != last:
            camera.changed.emit()
        if z != last[0]:
            seen = canvas.sides[0].visible_area()
            if not seen.top() <= z + 0.5 <= seen.bottom():
                camera.pan_to({0: z + 0.5})
            canvas.set_overlays(
                "highlight", in_section(canvas.overlays["highlight"], Section(0, z))
            )
            canvas.point_again()

    def _arrange(self) -> None:
        self.canvas.side_by_side = self._workspace.view.name == "side by side"
        self.canvas.camera.has_crosshair = self._sections.are_shown
        self._board.arrange()
        self.canvas.camera.changed.emit()

    def _show_frame(self) -> None:
        if not (frame := self._workspace.frame):
            return
        image, canvas = frame.image, self.canvas
        self.z.set_axis(image.sizes["Z"], partial(plane_caption, image))
        self.t.set_axis(image.sizes["T"], partial(frame_caption, image))
        self.t.show_position(frame.t)
        canvas.pixel_size_um = image.pixel_size_um["X"]
        if frame.whole.shape != canvas.camera.shape:
            canvas.set_overlays("highlight", [])
            for pane in (canvas, *canvas.sides):
                pane.set_pictures(())
        canvas.camera.take(frame.whole.shape, frame.volume.spacing)
        self._arrange()
        self._show_crosshair()
        if not self._workspace.pictures:  # it is another image
            self._patience.stop()
        elif frame.t != self._t and not self._patience.isActive():
            self._patience.start(_PATIENCE_IN_PLAY_MS if self.player.isChecked() else _PATIENCE_MS)
        self._t = frame.t

    def _show_outcome(self) -> None:
        """A highlight stays for as long as its ids mean the same."""
        last, outcome, canvas = self._outcome, self._workspace.outcome, self.canvas
        self._outcome, kept = outcome, []
        if last and outcome and have_same_labels(last.result, outcome.result):
            kept = in_section(canvas.overlays["highlight"], Section(0, self._workspace.z))
        canvas.set_overlays("highlight", kept)
        canvas.set_overlays("preview", [])
        self._show()

    def _current_outcome(self) -> Outcome | None:
        outcome = self._workspace.outcome if self._workspace.pictures else None
        return outcome if outcome and outcome.request.frame.t == self._t else None

    def _show_if_ready(self) -> None:
        if self._patience.isActive():
            self._show()

    def _show(self) -> None:
        """Another frame's picture waits a moment for its overlay, and never gets the last one's."""
        workspace, canvas, outcome = self._workspace, self.canvas, self._current_outcome()
        if self._patience.isActive() and (outcome is None or workspace.painting.busy):
            return
        self._patience.stop()
        if workspace.pictures:
            canvas.set_pictures(workspace.pictures)
        if canvas.side_by_side != (workspace.view.name == "side by side"):
            self._arrange()
        if outcome:
            canvas.region, canvas.outlines = (
                outcome.request.frame.region,
                outcome.request.entry.area,
            )
        else:
            canvas.set_overlays("highlight", [])
        canvas.glimpsed = outcome.glimpsed if outcome else None
        canvas.set_overlays("result", outcome.overlays if outcome else [])
        canvas.update()
        self._show_crosshair()
        self._cut_sections()
        self.player.note_shown(outcome is not None)

    def _cut_sections(self) -> None:
        if not self._patience.isActive():
            outcome = self._current_outcome()
            self._sections.refresh(self.canvas.overlays, outcome.request.frame if outcome else None)

    def _show_sections(self, cuts: Sequence[Cut]) -> None:
        for side, cut in zip(self.canvas.sides, cuts, strict=True):
            side.region = cut.region
            side.set_pictures(((cut.region, cut.picture),))
            for slot in side.overlays:
                side.set_overlays(slot, cut.overlays.get(slot, []))
