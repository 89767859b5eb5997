"""The sliders for Z and T. Their captions count from 0, as the exports do."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from segapp.core.image import Image
from segapp.gui.widgets import label, row


class AxisSlider(QWidget):
    def __init__(self, axis: str, go_to: Callable[[int], None], *buttons: QWidget) -> None:
        super().__init__()
        self.slider, self.caption = QSlider(Qt.Orientation.Horizontal), label()
        self._caption_of: Callable[[int], str] = str
        self.slider.setAccessibleName(axis)
        self.slider.valueChanged.connect(go_to)
        self.slider.valueChanged.connect(self._describe)
        self.setLayout(row(*buttons, self.caption, self.slider, margin=4))

    def set_axis(self, count: int, caption_of: Callable[[int], str]) -> None:
        self._caption_of = caption_of
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, count - 1)
        # Room for the longest caption, so that the slider does not move under the pointer.
        self.caption.setFixedWidth(self.fontMetrics().horizontalAdvance(caption_of(count - 1)) + 14)
        self.setVisible(count > 1)

    def show_position(self, index: int) -> None:
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(index)
        self._describe()

    def _describe(self) -> None:
        self.caption.setText(self._caption_of(self.slider.value()))


def plane_caption(image: Image, z: int) -> str:
    return f"Z {z} / {image.sizes['Z'] - 1}"


def frame_caption(image: Image, index: int) -> str:
    """Where a stack is segmented plane by plane, `index` counts through the planes too."""
    planes = image.planes_per_time
    (t, z), last = divmod(index, planes), image.sizes["T"] // planes - 1
    parts = [f"T {t} / {last}"] if last else []
    if interval := image.frame_interval_s:
        parts.append(_clock(t * interval, last * interval, interval))
    return " · ".join([*parts, f"Z {z} / {planes - 1}"] if planes > 1 else parts)


def _clock(seconds: float, longest: float, interval: float) -> str:
    """In one form throughout a film."""
    if longest < 120 or interval < 1:
        decimals = next((n for n in range(3) if abs(interval - round(interval, n)) < 1e-6), 3)
        return f"{seconds:.{decimals}f} s"
    minutes, rest = divmod(round(seconds), 60)
    if longest < 3600:
        return f"{minutes}:{rest:02} min"
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02} h"
