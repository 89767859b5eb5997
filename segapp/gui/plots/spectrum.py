"""The lowest eigenvalues, with the gap marked. A click sets the embedding dimension."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from segapp.gui.plots.details import Detail
from segapp.gui.plots.plot import Plot
from segapp.gui.theme import ACCENT, MARK
from segapp.gui.widgets import column
from segapp.workspace.outcome import Outcome
from segapp.workspace.plots import SpectrumData, spectrum_data


class Tab(Detail):
    def build(self) -> None:
        self.plot = Plot()
        self.used = self.plot.add(pg.ScatterPlotItem(size=6, pen=None, brush=ACCENT))
        self._unused = self.plot.add(pg.ScatterPlotItem(size=5, pen=None, brush="#8a8f98"))
        self.gap = self.plot.line(MARK, dashed=True)
        self.plot.clicked.connect(self._choose)
        self.setLayout(column(self.plot))

    def job(self, outcome: Outcome) -> Callable[[], Any]:
        return partial(spectrum_data, outcome)

    def present(self, data: SpectrumData) -> None:
        numbers, used = np.arange(1, len(data.values) + 1), data.embedding_dim
        self.used.setData(numbers[:used], data.values[:used])
        self._unused.setData(numbers[used:], data.values[used:])
        self.gap.setValue(data.gap + 0.5)
        is_objects = self.workspace.settings.traits.has_background
        self.gap.setVisible(not is_objects)
        self.plot.caption.setText(
            "Lowest eigenvalues: each separate clump of objects adds a 0."
            if is_objects
            else f"Lowest eigenvalues; the gap is after {data.gap}. Click to set the dimension."
        )

    def _choose(self, point: QPointF) -> None:
        if not self.workspace.settings.traits.has_background:
            self.workspace.change(method="kmeans", embedding_dim=min(max(1, round(point.x())), 500))
