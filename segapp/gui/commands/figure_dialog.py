"""Ask what a figure shows, and how large it is."""

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QSpinBox,
    QWidget,
)

from segapp.core.errors import SegappError
from segapp.gui.widgets import label, row
from segapp.io.figures.figure import DPIS, USUAL_DPI, USUAL_WIDTH_MM, WIDTHS_MM, Format
from segapp.render.scale_bar import scale_bar
from segapp.workspace.frame import OpenFrame, Region

_BUTTON = QDialogButtonBox.StandardButton


class FigureDialog(QDialog):
    """It keeps its width and resolution from one figure to the next."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Figure for print")
        self._regions: list[Region] = []
        self._pixel_size: float | None = None
        self.part, self.has_bar = QComboBox(), QCheckBox("Show")
        self.has_bar.setChecked(True)
        self.width_mm = QSpinBox(suffix=" mm", minimum=WIDTHS_MM[0], maximum=WIDTHS_MM[1])
        self.dpi = QSpinBox(suffix=" dpi", minimum=DPIS[0], maximum=DPIS[1], singleStep=50)
        self.width_mm.setValue(USUAL_WIDTH_MM)
        self.dpi.setValue(USUAL_DPI)
        self.bar = QDoubleSpinBox(decimals=3)
        self.bar.setAccessibleName("Length of the scale bar")
        self.outcome = label(faint=True, wrap=True)
        self._buttons = QDialogButtonBox(_BUTTON.Save | _BUTTON.Cancel)
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("&Crop", self.part)
        form.addRow("&Width", self.width_mm)
        form.addRow("&Resolution", self.dpi)
        bar = row(self.has_bar, self.bar)
        bar.setStretch(1, 1)
        form.addRow("Scale bar", bar)
        form.addRow(self.outcome)
        form.addRow(self._buttons)
        self.setMinimumWidth(360)
        self.part.activated.connect(self._offer_bar)
        self.has_bar.toggled.connect(self.bar.setEnabled)
        self.width_mm.valueChanged.connect(self._describe)
        self.dpi.valueChanged.connect(self._describe)

    def begin(self, frame: OpenFrame, in_view: Region) -> None:
        sizes = frame.image.sizes
        parts = {
            "What is in view": in_view,
            "The whole image": (range(sizes["Y"]), range(sizes["X"])),
        }
        if frame.is_part:
            slow = {f"{name} (segments all the image)": part for name, part in parts.items()}
            parts = {"The marked part": frame.region, **slow}
        parts = {name: part for name, part in parts.items() if all(part)}
        self._regions, self._pixel_size = list(parts.values()), frame.image.pixel_size_um["X"]
        self.part.clear()
        self.part.addItems(list(parts))
        self._offer_bar()
        self.open()

    @property
    def region(self) -> Region:
        return self._regions[self.part.currentIndex()]

    @property
    def form(self) -> Format:
        bar = self.bar.value() if self.has_bar.isChecked() else 0
        return Format(self.width_mm.value(), self.dpi.value(), bar)

    def _offer_bar(self) -> None:
        pixels, step = len(self.region[1]), self._pixel_size or 1
        length = scale_bar(pixels / 4, self._pixel_size)[0] * step
        self.bar.setSuffix(" µm" if self._pixel_size else " px")
        self.bar.setDecimals(0 if length >= 50 else 1 if length >= 5 else 4)
        self.bar.setRange(length / 20, 0.8 * pixels * step)
        self.bar.setSingleStep(length / 2)
        self.bar.setValue(length)
        self._describe()

    def _describe(self) -> None:
        try:
            height, width = self.form.pixels(*map(len, self.region))
            mm, is_possible = self.width_mm.value(), True
            text = f"{mm} × {mm * height / width:.0f} mm, {width:,} × {height:,} pixels."
        except SegappError as error:
            text, is_possible = str(error), False
        self.outcome.setText(text)
        self._buttons.button(_BUTTON.Save).setEnabled(is_possible)
