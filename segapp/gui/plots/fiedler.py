"""The sorted Fiedler vector with its best cut, or each cut's conductance with Cheeger's bounds."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QCheckBox

from segapp.gui.plots.cloud import CloudPlot
from segapp.gui.theme import ACCENT, MARK
from segapp.gui.widgets import tip
from segapp.workspace.outcome import counted
from segapp.workspace.spectral_plots import Cut, short

_LEAST = 1e-12  # stands in for 0 on the logarithmic axis


class FiedlerPlot(CloudPlot):
    def __init__(self) -> None:
        costs = QCheckBox("Cost")
        costs.setToolTip(tip("Plot the conductance of every cut, between Cheeger's bounds."))
        super().__init__("Fiedler cut", costs)
        self.costs = costs
        self.cut: Cut | None = None
        self.curve = self.add(pg.PlotCurveItem(pen=self.pen(ACCENT), antialias=True))
        self._best = self.line(MARK, dashed=True)
        self._bounds = [self.line("#8a8f98", angle=0, dashed=True) for _ in range(2)]
        self.view.getAxis("bottom").setStyle(maxTickLevel=0)
        costs.toggled.connect(lambda: self.present(self.cut))

    def present(self, cut: Cut | None) -> None:
        self.cut, shows_costs = cut, self.costs.isChecked()
        self.name_axes("Superpixels, sorted", "Conductance" if shows_costs else "Fiedler vector")
        self.show_cloud(cut.cloud if cut and not shows_costs else None)
        self.hide_ticks("left")
        self._best.setVisible(cut is not None)
        for item in (self.curve, *self._bounds):
            item.setVisible(cut is not None and shows_costs)
        if cut is None:
            self.say("There is nothing to cut.")
            return
        sweep, (low, high) = cut.sweep, cut.sweep.cheeger_bounds
        self._best.setValue(sweep.best + 0.5)
        cost, count = float(sweep.conductances.min()), len(sweep.vector)
        more = f"The best cut separates {sweep.best:,} superpixels from {count - sweep.best:,}."
        if cut.left_out:
            more += (
                f" Loose parts and fragments are left out: {counted(cut.left_out, 'superpixels')}."
            )
        if shows_costs:
            self._plot_costs(cut)
            self.say(f"Cheeger: {short(low)} ≤ {short(cost)} ≤ {short(high)}", more)
        else:
            self.say(f"Best cut: conductance {short(cost)}", more)

    def _plot_costs(self, cut: Cut) -> None:
        costs, bounds = (
            np.log10(np.maximum(values, _LEAST))
            for values in (cut.sweep.conductances, np.array(cut.sweep.cheeger_bounds))
        )
        self.curve.setData(np.arange(len(costs)) + 1.5, costs)
        for line, bound in zip(self._bounds, bounds, strict=True):
            line.setValue(bound)
        low, high = int(np.floor(bounds[0])), max(costs.max(), bounds[1], 0)
        powers = range(0, low - 1, low // 4 or -1)
        self.view.getAxis("left").setTicks([[(p, short(10.0**p, 0)) for p in powers]])
        self.view.getAxis("left").setWidth(52)
        self.view.setRange(xRange=(1, len(costs) + 1), yRange=(low, high), padding=0.06)
