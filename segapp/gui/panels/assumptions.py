"""A slim strip with what had to be assumed about the image, each with a button to change it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QLineEdit, QSizePolicy, QWidget

from segapp.gui.panels.image_panel import ImagePanel
from segapp.gui.widgets import button, column, holder, label, row, sign_button, tip
from segapp.workspace.numbered import Joining, likely_joining
from segapp.workspace.workspace import Workspace

_NOUNS = {"T": "film", "Z": "stack", "TZ": "film of stacks"}
_STEP_HELP = (
    "The file gives no Z step. This one guides the segmentation, and calibrates nothing. An "
    "estimate takes the objects to be round, so it is too large for flat ones."
)


class Assumptions(QFrame):
    """It shows only while there is something to say. `join` takes a pattern."""

    def __init__(
        self, workspace: Workspace, panel: ImagePanel, join: Callable[[str], object]
    ) -> None:
        super().__init__()
        self._workspace, self._join = workspace, join
        self._runner = workspace.add_runner()
        self._joining: Joining | None = None
        self._is_closed = False
        self.axis_text, self.step_text, self.files_text = (label(wrap=True) for _ in range(3))
        self.swap = button("", panel.swap_axis)
        self.change = button("Change", self._ask_step, _STEP_HELP)
        self.step = QLineEdit()
        self.step.setAccessibleName("Z step in pixel widths")
        self.step.setMaximumWidth(80)
        self.step.editingFinished.connect(lambda: panel.read_z_pixels(self.step))
        self.step_text.setToolTip(tip(_STEP_HELP))
        self.join = button("", partial(self._join_files, as_other=False))
        self.join_other = button("", partial(self._join_files, as_other=True))
        self.dismiss = sign_button("✕", "Hide this for the project. The Image tab has it too")
        self.dismiss.clicked.connect(self._close)
        self._files = _line(self.files_text, self.join, self.join_other)
        self._axis = _line(self.axis_text, self.swap)
        self._step = _line(self.step_text, self.step, self.change)
        self.setLayout(row(column(self._files, self._axis, self._step), self.dismiss, margin=3))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setStyleSheet("Assumptions {background: rgba(255, 190, 40, 60)}")
        self.hide()
        workspace.frame_changed.connect(self._show)
        workspace.started.connect(self._begin)

    def _begin(self) -> None:
        self._is_closed = False
        self._offer(None)
        self._runner.submit("", partial(likely_joining, self._workspace.project), self._offer)

    def _offer(self, joining: Joining | None) -> None:
        self._joining = joining
        if joining:
            noun, count = _NOUNS[joining.axes], len(self._workspace.project.entries)
            self.files_text.setText(f"These {count:,} files look like parts of a {noun}.")
            self.join.setText(f"Open as a {noun}")
            self.join_other.setText(f"As a {_NOUNS[_other(joining.axes)]}")
            self.join_other.setVisible(len(joining.axes) == 1)
        self._show()

    def _show(self) -> None:
        if not (frame := self._workspace.frame):
            return
        image, axis = frame.image, frame.image.assumed_axis
        if axis:
            steps = f"{image.sizes[axis]:,} {'frames' if axis == 'T' else 'planes'}"
            self.axis_text.setText(f"Taken as a {_NOUNS[axis]} of {steps}.")
            self.axis_text.setToolTip(tip(" ".join(image.stored.axis_notes)))
            self.swap.setText(f"It is a {_NOUNS[_other(axis)]}")
        step, is_estimated = image.z_step
        pixels = f"{step:g} pixel{'' if step == 1 else 's'}"
        self.step_text.setText(
            f"Z step estimated as {pixels}." if is_estimated else f"Z step taken as {pixels}."
        )
        if not self.step.isModified():
            self.step.hide()
            self.change.show()
        self.change.setEnabled(not frame.source.level)  # the step is that of the file as stored
        due = {self._files: self._joining, self._axis: axis, self._step: image.lacks_z_step}
        for line, is_due in due.items():
            line.setVisible(bool(is_due))
        self.setVisible(any(due.values()) and not self._is_closed)

    def _ask_step(self) -> None:
        if frame := self._workspace.frame:
            self.step.setText(f"{frame.whole.z_step.value:g}")
            self.step.show()
            self.step.setFocus()
            self.step.selectAll()
            self.change.hide()

    def _join_files(self, as_other: bool) -> None:
        if joining := self._joining:
            self._join(joining.along(_other(joining.axes)) if as_other else joining.pattern)

    def _close(self) -> None:
        self._is_closed = True
        self.hide()


def _other(axis: str) -> str:
    return "Z" if axis == "T" else "T"


def _line(text: QWidget, *controls: QWidget) -> QWidget:
    layout = row(text, *controls)
    layout.setContentsMargins(6, 0, 0, 0)
    layout.setStretchFactor(text, 1)
    return holder(layout)
