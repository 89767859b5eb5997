"""The zoom, the pan and the crosshair, which the views of a stack share."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QObject, QSizeF, Signal

from segapp.core.arrays import Spacing
from segapp.core.boxes import Shape

_CLOSEST = 64.0


class Camera(QObject):
    """Everything is along Z, Y and X, in the image's coordinates."""

    changed = Signal()

    def __init__(self, room: Callable[[], QSizeF]) -> None:
        """`room` gives the size of the XY view."""
        super().__init__()
        self.shape: Shape = 1, 1, 1
        self.spacing: Spacing = 1.0, 1.0, 1.0
        self.crosshair: Shape = 0, 0, 0
        self.has_crosshair = False
        self._room = room
        self._zoom: float | None = None  # None keeps the whole of XY in view
        self._centre = [0.5, 0.5, 0.5]

    @property
    def extent(self) -> tuple[float, ...]:
        """In true proportions."""
        return tuple(n * step for n, step in zip(self.shape, self.spacing, strict=True))

    @property
    def zoom(self) -> float:
        """Pixels of the screen for one step along X."""
        return self._zoom or self._fitting_zoom()

    def take(self, shape: Shape, spacing: Spacing) -> None:
        """An image of the same size as the last is looked at in the same way."""
        last, self.shape, self.spacing = self.shape, shape, spacing
        if shape[0] != last[0]:
            self._centre[0] = shape[0] / 2
        if shape[1:] != last[1:]:
            self.fit()
        self.changed.emit()

    def fit(self) -> None:
        self._zoom, self._centre[1:] = None, [n / 2 for n in self.shape[1:]]
        self.changed.emit()

    def zoom_by(self, factor: float) -> None:
        now = self.zoom
        self._zoom = min(max(now * factor, self._fitting_zoom() / 2), max(_CLOSEST, now))
        self.changed.emit()

    def pan_to(self, centre: Mapping[int, float]) -> None:
        """Along some of the axes."""
        if set(centre) != {0}:
            self._zoom = self.zoom
        for axis, place in centre.items():
            self._centre[axis] = place
        self.changed.emit()

    def middle(self, axis: int, length: float) -> float:
        """What is in the middle of a view of some length. Room along Z is too scarce to waste."""
        if axis:
            return self._centre[axis]
        half = min(length / (self.zoom * self.spacing[0]), self.shape[0]) / 2
        return min(max(self._centre[0], half), self.shape[0] - half)

    def _fitting_zoom(self) -> float:
        room, (_, height, width) = self._room(), self.extent
        return min(max(room.height(), 1) / height, max(room.width(), 1) / width)
