"""A plot with a dot for each superpixel, in the colour of its segment."""

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtWidgets import QWidget

from segapp.gui.plots.dots import Dots
from segapp.gui.plots.plot import Plot
from segapp.workspace.spectral_plots import Cloud


class CloudPlot(Plot):
    found = Signal(int)
    """The superpixel under the pointer, or 0."""

    def __init__(self, title: str, *controls: QWidget) -> None:
        super().__init__(title, *controls)
        self.cloud: Cloud | None = None
        self._dots, self.marked = self.add(Dots()), self.ring()
        self.pointed.connect(self._find)
        self.left.connect(lambda: self.found.emit(0))

    def show_cloud(self, cloud: Cloud | None) -> None:
        self.cloud = cloud
        self._dots.show_cloud(cloud)
        self.marked.clear()
        if cloud:
            low, high = cloud.points.min(0), cloud.points.max(0)
            room = (0.11, 0.18) if cloud.discs else (0.05, 0.08)
            margin = np.where(high > low, (high - low) * room, 1)
            across, up = np.column_stack([low - margin, high + margin]).tolist()
            self.view.setRange(xRange=across, yRange=up, padding=0)

    def mark(self, superpixel: int) -> None:
        if self.cloud:
            self.marked.setData(pos=self.cloud.points[self.cloud.superpixels == superpixel])

    def _find(self, point: QPointF) -> None:
        if self.cloud:
            index = self.nearest(self.cloud.points, point, within=30)
            self.found.emit(0 if index is None else int(self.cloud.superpixels[index]))
