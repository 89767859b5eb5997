"""The lowest eigenvalues, with the gap marked."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from segapp.gui.plots.plot import Plot
from segapp.gui.theme import ACCENT, MARK
from segapp.workspace.spectral_plots import Eigenvalues

_HELP = (
    "Each eigenvalue near 0 stands for a part that is only weakly linked to the rest. Blue ones "
    "are in use, and hollow ones are exactly 0. The axis is logarithmic, but linear near 0. "
    "Click one to set the dimension, or right-click it to paint its eigenvector on the image."
)


class EigenvaluePlot(Plot):
    def __init__(self) -> None:
        super().__init__("Eigenvalues")
        self.name_axes("Number", "Eigenvalue λ")
        tint = QColor(MARK)
        tint.setAlpha(60)
        self.band = self.add(
            pg.LinearRegionItem(
                orientation="horizontal", movable=False, brush=tint, pen=pg.mkPen(None)
            )
        )
        self.gap = self.line(MARK, dashed=True)
        self.zeros = self.add(pg.ScatterPlotItem(size=5, pen=self.pen(ACCENT), brush=None))
        self.used = self.add(pg.ScatterPlotItem(size=6, pen=None, brush=ACCENT))
        self._unused = self.add(pg.ScatterPlotItem(size=5, pen=None, brush="#8a8f98"))

    def present(self, data: Eigenvalues) -> None:
        heights, used = data.heights, max(data.used, data.zeros)
        points = np.column_stack([np.arange(1, len(heights) + 1), heights])
        self.zeros.setData(pos=points[: data.zeros])
        self.used.setData(pos=points[data.zeros : used])
        self._unused.setData(pos=points[used:])
        has_gap = 0 < data.gap < len(heights)
        for item in (self.gap, self.band):
            item.setVisible(has_gap)
        if has_gap:
            self.gap.setValue(data.gap + 0.5)
            self.band.setRegion(heights[data.gap - 1 : data.gap + 1].tolist())
        top, step = max(heights[-1], 1), 5 * (len(heights) // 30 + 1)
        numbers = [1, *range(step, len(heights) + 1, step)]
        self.view.getAxis("bottom").setTicks([[(n, str(n)) for n in numbers]])
        self.view.getAxis("left").setTicks([data.ticks])
        self.view.setRange(xRange=(0, len(heights) + 1), yRange=(-top / 12, 1.1 * top), padding=0)
        self.say(data.caption, _HELP)
