"""The sorted Fiedler vector with its best cut, and conductances with Cheeger's bounds."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg

from segapp.engine.spectral.ncut import FiedlerSweep
from segapp.gui.plots.details import Detail
from segapp.gui.plots.plot import Plot
from segapp.gui.theme import ACCENT, MARK
from segapp.gui.widgets import row
from segapp.workspace.outcome import Outcome
from segapp.workspace.plots import fiedler_data

_LEAST = 1e-12  # stands in for 0 on the logarithmic axis


class Tab(Detail):
    def build(self) -> None:
        self.vector, self.sweep = Plot(), Plot()
        self._curves = [
            plot.add(pg.PlotCurveItem(pen=pg.mkPen(ACCENT, width=2)))
            for plot in (self.vector, self.sweep)
        ]
        self._cuts = [plot.line(MARK) for plot in (self.vector, self.sweep)]
        self._bounds = [self.sweep.line("#8a8f98", angle=0, dashed=True) for _ in range(2)]
        self.sweep.view.getAxis("left").setLogMode(True)
        self.setLayout(row(self.vector, self.sweep))

    def job(self, outcome: Outcome) -> Callable[[], Any]:
        return partial(fiedler_data, outcome)

    def present(self, data: FiedlerSweep | None) -> None:
        if data is None:
            for curve in self._curves:
                curve.clear()
            self.vector.caption.setText("There is nothing to cut.")
            self.sweep.caption.clear()
            return
        ranks = np.arange(1, len(data.vector) + 1)
        self._curves[0].setData(ranks, data.vector)
        self._curves[1].setData(ranks[:-1] + 0.5, np.log10(np.maximum(data.conductances, _LEAST)))
        for cut in self._cuts:
            cut.setValue(data.best + 0.5)
        low, high = data.cheeger_bounds
        for line, bound in zip(self._bounds, (low, high), strict=True):
            line.setValue(np.log10(max(bound, _LEAST)))
        self.vector.caption.setText(f"Sorted Fiedler vector; best cut after {data.best:,}.")
        self.sweep.caption.setText(
            f"Conductance, Cheeger bounds: {low:.2g} ≤ {data.conductances.min():.2g} ≤ {high:.2g}"
        )
