"""How the file is read (scene, axes, pixel size), and how its channels are named."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from segapp.core.errors import SegappError
from segapp.gui.commands.arranging import HELP
from segapp.gui.commands.dialogs import Dialogs
from segapp.gui.widgets import button, column, label, tip
from segapp.io.arrays import as_frame_interval, as_pixel_size, as_z_step
from segapp.workspace.calibration import Agrees, Along, Calibration
from segapp.workspace.channel_names import ChannelNames
from segapp.workspace.outcome import counted
from segapp.workspace.workspace import Workspace

_STACKS = {"3d": "Whole, in 3D", "planes": "Plane by plane", "projection": "Maximum projection"}


class ImagePanel(QWidget):
    def __init__(
        self, workspace: Workspace, dialogs: Dialogs, arrange: Callable[[], object]
    ) -> None:
        super().__init__()
        self._workspace, self._dialogs = workspace, dialogs
        self._calibration, self._naming = Calibration(workspace), ChannelNames(workspace)
        self._summary, self._notes = label(wrap=True), label(wrap=True, faint=True)
        self.scenes, self.axes = QComboBox(), QLineEdit()
        self.scenes.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.axes.setToolTip(tip("What the file's axes are, in order: T, Z, C, Y and X.\n--axes"))
        self.pixel_size, self.z_step = QLineEdit(), QLineEdit()
        for box in (self.pixel_size, self.z_step):
            box.setPlaceholderText("not calibrated")
            box.setToolTip(tip("Leave empty to use the file's.\n--pixel-size"))
        self.pixel_size.editingFinished.connect(lambda: self._read_step(self.pixel_size, "YX"))
        self.z_step.editingFinished.connect(lambda: self._read_step(self.z_step, "Z"))
        self.z_pixels, self.interval = QLineEdit(), QLineEdit()
        self.z_pixels.setToolTip(
            tip("In pixel widths. It guides the segmentation, and calibrates nothing.\n--z-step")
        )
        self.interval.setPlaceholderText("not known")
        self.interval.setToolTip(tip("Leave empty to use the file's.\n--frame-interval"))
        self.z_pixels.editingFinished.connect(lambda: self.read_z_pixels(self.z_pixels))
        self.interval.editingFinished.connect(self._read_interval)
        self.stacks, self.levels = QComboBox(), QComboBox()
        for value, text in _STACKS.items():
            self.stacks.addItem(text, value)
        self.stacks.setToolTip(tip("How the planes of a Z-stack are segmented.\n--stack"))
        self.levels.setToolTip(tip("The resolution that is segmented and exported.\n--level"))
        self.names = QLineEdit()
        self.names.setToolTip(
            tip("With commas, for all images. Leave empty to use the files'.\n--channel-names")
        )
        self.names.editingFinished.connect(self._read_names)
        self.arrange = button("Arrange images…", arrange, HELP)
        self._form = QFormLayout()
        self._form.addRow("Scene", self.scenes)
        self._form.addRow("Axes", self.axes)
        self._form.addRow("Stack", self.stacks)
        self._form.addRow("Resolution", self.levels)
        self._form.addRow("Pixel size (µm)", self.pixel_size)
        self._form.addRow("Z step (µm)", self.z_step)
        self._form.addRow("Z step (pixels)", self.z_pixels)
        self._form.addRow("Frame interval (s)", self.interval)
        self._form.addRow("Channel names", self.names)
        self._form.addRow("Files", self.arrange)
        self.setLayout(column(self._summary, self._form, self._notes, None, margin=8))

        self.scenes.activated.connect(workspace.go_to_scene)
        self.stacks.activated.connect(lambda: workspace.reread(stack=self.stacks.currentData()))
        self.levels.activated.connect(lambda level: workspace.reread(level=level))
        self.axes.editingFinished.connect(self._read_axes)
        workspace.frame_changed.connect(self._show)

    def _show(self) -> None:
        frame = self._workspace.frame
        assert frame
        image = frame.image
        sizes = " × ".join(f"{image.sizes[axis]} {axis}" for axis in image.axes)
        kind = f"{image.dtype}, RGB" if image.is_rgb else image.dtype
        self._summary.setText(f"{sizes}, {kind}")
        self._notes.setText(" ".join(image.notes))
        self.scenes.clear()
        self.scenes.addItems(image.scene_names)
        self.scenes.setCurrentIndex(image.scene)
        self._form.setRowVisible(self.scenes, image.n_scenes > 1)
        self._form.setRowVisible(self.z_step, image.sizes["Z"] > 1)
        source, is_plain = frame.source, (frame.source.stack, frame.source.level) == ("3d", 0)
        self._form.setRowVisible(self.stacks, image.sizes["Z"] > 1 or source.stack != "3d")
        self.stacks.setCurrentIndex(self.stacks.findData(source.stack))
        self.levels.clear()
        self.levels.addItems(
            [
                f"{width:,} × {height:,}"
                for height, width in image.stored.finer_shapes + tuple(image.level_shapes)
            ]
        )
        self.levels.setCurrentIndex(source.level)
        self._form.setRowVisible(self.levels, self.levels.count() > 1)
        for box in (self.axes, self.pixel_size, self.z_step, self.z_pixels):
            box.setEnabled(is_plain)  # they speak of the file as stored
        self.axes.setText(image.axes)
        is_calibrated = image.pixel_size_um["Z"] and image.pixel_size_um["X"]
        self._form.setRowVisible(self.z_pixels, image.sizes["Z"] > 1 and not is_calibrated)
        how = "estimated" if image.z_step.is_estimated else "assumed"
        self.z_pixels.setPlaceholderText(f"{image.z_step.value:g}, {how}")
        self._form.setRowVisible(self.interval, image.sizes["T"] > image.planes_per_time)
        for box, size in (
            (self.pixel_size, image.pixel_size_um["X"]),
            (self.z_step, image.pixel_size_um["Z"]),
            (self.z_pixels, image.stored.z_step),
            (self.interval, image.frame_interval_s),
        ):
            if not box.isModified():  # the user may have gone on to type here
                box.setText(f"{size:.6g}" if size else "")
        self.names.setPlaceholderText(", ".join(image.own_channel_names))
        if not self.names.isModified():
            self.names.setText(", ".join(source.channel_names))

    def _read_axes(self) -> None:
        if self.axes.isModified():
            self.axes.setModified(False)
            self._workspace.reread(axes=self.axes.text().strip() or None)

    def swap_axis(self) -> None:
        def agrees(count: int) -> bool:
            others = counted(count, "other images")
            return self._dialogs.confirm(f"Do the same for {others} like it?")

        self._calibration.swap_axis(agrees)

    def read_z_pixels(self, box: QLineEdit) -> None:
        self._read_number(box, "Z step", as_z_step, self._calibration.set_z_step)

    def _read_interval(self) -> None:
        use = self._calibration.set_frame_interval
        self._read_number(self.interval, "frame interval", as_frame_interval, use)

    def _read_step(self, box: QLineEdit, along: Along) -> None:
        def parse(text: Any) -> float | None:
            size = as_pixel_size(text)
            return size[2] if size else None

        what = "Z step" if along == "Z" else "pixel size"
        self._read_number(box, what, parse, partial(self._calibration.set_step, along))

    def _read_number(
        self,
        box: QLineEdit,
        what: str,
        parse: Callable[[str], float | None],
        use: Callable[[float | None, Agrees], None],
    ) -> None:
        if not box.isModified():
            return
        box.setModified(False)
        try:
            number = parse(typed) if (typed := box.text().strip()) else None
        except SegappError as error:
            self._workspace.failed.emit(error)
            self._show()
            return

        def agrees(count: int) -> bool:
            others = counted(count, "other images")
            return self._dialogs.confirm(f"Use this {what} for {others} whose file gives none?")

        use(number, agrees)

    def _read_names(self) -> None:
        if self.names.isModified():
            self.names.setModified(False)
            try:
                self._naming.set_all(self.names.text())
            except SegappError as error:
                self._workspace.failed.emit(error)
            if not self._workspace.loading.busy:
                self._show()
