"""How the result compares with a true mask."""

from collections.abc import Callable
from functools import partial
from typing import Any

from segapp.engine.measure.scores import THRESHOLDS
from segapp.gui.plots.details import Detail
from segapp.gui.widgets import column, label, row
from segapp.render.views import ERROR_COLOURS
from segapp.workspace.outcome import Outcome
from segapp.workspace.plots import score_data


class Tab(Detail):
    def build(self) -> None:
        self.figures, self.verdict = label(wrap=True), label(wrap=True, bold=True)
        self._kinds = {kind: label() for kind in ERROR_COLOURS}
        for kind, badge in self._kinds.items():
            badge.setStyleSheet(
                f"background: rgb{ERROR_COLOURS[kind]}; color: black; padding: 2px 8px"
            )
        legend = row(*self._kinds.values(), None)
        self.setLayout(column(self.figures, legend, self.verdict, None, margin=8))

    def job(self, outcome: Outcome) -> Callable[[], Any]:
        return partial(score_data, outcome)

    def present(self, data: tuple[dict[str, Any], str]) -> None:
        figures, verdict = data
        f1 = "   ".join(f"{figures[f'f1_at_{t}']:.3f} at {t}" for t in THRESHOLDS)
        self.figures.setText(
            f"F1 by IoU:   {f1}\nCount error {figures['count_error']:+} of {figures['true_count']}"
            f"   ·   covering {figures['covering']:.3f}"
            f"   ·   adjusted Rand index {figures['adjusted_rand']:.3f}"
        )
        for kind, badge in self._kinds.items():
            badge.setText(f"{figures[kind]} {kind}")
        self.verdict.setText(verdict)
