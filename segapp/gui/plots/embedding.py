"""The superpixels along two eigenvectors. Pointing at one marks it here and on the image."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QSpinBox

from segapp.core.boxes import Shape
from segapp.gui.plots.details import Detail
from segapp.gui.plots.plot import Plot
from segapp.gui.theme import MARK
from segapp.gui.widgets import column, label, row
from segapp.render.views import highlight_overlay
from segapp.workspace.outcome import Outcome
from segapp.workspace.plots import EmbeddingData, embedding_data

_MOST_DOTS = 2000


class Tab(Detail):
    def build(self) -> None:
        self.data: EmbeddingData | None = None
        self.plot = Plot()
        self.plot.caption.setText("One dot per superpixel. Point at a dot, or at the image.")
        self._dots = self.plot.add(pg.ScatterPlotItem(size=5, pen=None))
        self.ring = pg.ScatterPlotItem(size=13, pen=pg.mkPen(MARK, width=2), brush=None)
        self.plot.view.addItem(self.ring, ignoreBounds=True)
        self._brushes: dict[tuple[int, ...], Any] = {}
        self._across, self._up = (QSpinBox(minimum=1, maximum=500, value=v) for v in (2, 3))
        for box in (self._across, self._up):
            box.valueChanged.connect(lambda: self.refresh())
        axes = column(label("Eigenvectors"), self._across, self._up, None, margin=4)
        self.setLayout(row(self.plot, axes))
        self.plot.pointed.connect(self._mark_nearest)
        self.canvas.pointed.connect(self._mark_pixel)

    def job(self, outcome: Outcome) -> Callable[[], Any]:
        return partial(embedding_data, outcome, self._across.value(), self._up.value())

    def present(self, data: EmbeddingData) -> None:
        self.data, step = data, len(data.points) // _MOST_DOTS + 1
        colours = list(map(tuple, data.colours[::step].tolist()))
        self._brushes = {c: self._brushes.get(c) or pg.mkBrush(c) for c in set(colours)}
        self._dots.setData(pos=data.points[::step], brush=[self._brushes[c] for c in colours])
        self.ring.clear()

    def _mark_nearest(self, point: QPointF) -> None:
        if self.data is not None and len(self.data.points):
            pixel = self.plot.view.getViewBox().viewPixelSize()
            offsets = (self.data.points - (point.x(), point.y())) / pixel
            self._mark(int((offsets**2).sum(1).argmin()) + 1)

    def _mark_pixel(self, voxel: Shape | None) -> None:
        if self.data and self.workspace.frame and self.isVisible() and self._is_current():
            local = self.workspace.frame.local((voxel[1], voxel[2])) if voxel else None
            self._mark(int(self.data.superpixels[voxel[0]][local]) if voxel and local else 0)

    def _is_current(self) -> bool:
        frame = self.workspace.frame
        return bool(frame and self.data and self.data.superpixels.shape == frame.volume.shape)

    def _mark(self, superpixel: int) -> None:
        if self.data and self._is_current():
            self.ring.setData(pos=self.data.points[max(superpixel - 1, 0) : superpixel])
            stack = self.data.superpixels
            overlay = highlight_overlay(stack[self.workspace.z], [superpixel]).through(stack)
            self.canvas.set_overlays("highlight", [overlay] if superpixel else [])
