"""The eigenvalues, the embedding and the Fiedler cut side by side, linked with the image."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QPointF, QTimer

from segapp.core.boxes import Shape
from segapp.gui.plots.details import Detail
from segapp.gui.plots.eigenvalues import EigenvaluePlot
from segapp.gui.plots.embedding import EmbeddingPlot
from segapp.gui.plots.fiedler import FiedlerPlot
from segapp.gui.widgets import row
from segapp.render.views import highlight_overlay
from segapp.workspace.outcome import Outcome
from segapp.workspace.spectral_plots import Nodes, SpectralData, spectral_data

_REST_MS = 200


class Tab(Detail):
    def build(self) -> None:
        self.nodes: Nodes | None = None
        self._voxel: Shape | None = None
        self._marked, self._has_rested = 0, False
        self.eigenvalues = EigenvaluePlot()
        self.embedding, self.fiedler = EmbeddingPlot(), FiedlerPlot()
        layout = row(margin=4)
        layout.setSpacing(8)
        for plot in (self.eigenvalues, self.embedding, self.fiedler):
            layout.addWidget(plot, 1)
        self.setLayout(layout)
        self._resting = QTimer(self, singleShot=True, interval=_REST_MS)
        self._resting.timeout.connect(self._catch_up)
        self.eigenvalues.clicked.connect(self._set_dimension)
        self.eigenvalues.right_clicked.connect(self._paint_eigenvector)
        for box in self.embedding.boxes:
            box.valueChanged.connect(lambda: self.refresh())
        self.embedding.found.connect(self._mark)
        self.fiedler.found.connect(self._mark)
        self.canvas.pointed.connect(self._mark_voxel)
        self.canvas.placed.connect(self._choose_clump)

    def job(self, outcome: Outcome) -> Callable[[], Any]:
        """While a slider moves only the eigenvalues follow, so that it stays live."""
        with_nodes = self._has_rested or not outcome.request.is_draft
        if with_nodes:
            self._resting.stop()
        else:
            self._resting.start()
        return partial(spectral_data, outcome, self.embedding.axes, self._voxel, with_nodes)

    def present(self, data: SpectralData) -> None:
        self.eigenvalues.present(data.eigenvalues)
        self.nodes, self._marked = data.nodes, 0
        if data.nodes:
            self.embedding.present(data.nodes)
            self.fiedler.present(data.nodes.cut)

    def _catch_up(self) -> None:
        if self.workspace.analysing.busy:
            self._resting.start()
            return
        self._has_rested = True
        self.refresh()
        self._has_rested = False

    @property
    def _is_of_clump(self) -> bool:
        return self.workspace.settings.traits.has_background

    def _set_dimension(self, point: QPointF) -> None:
        if not self._is_of_clump:
            self.workspace.change(method="kmeans", embedding_dim=_number_at(point))

    def _paint_eigenvector(self, point: QPointF) -> None:
        self.workspace.set_view(name="eigenvector", eigenvector=_number_at(point))

    def _choose_clump(self, voxel: Shape) -> None:
        if self._is_of_clump and self.isVisible():
            self._voxel = voxel
            self.refresh()

    def _current_nodes(self) -> Nodes | None:
        frame, nodes = self.workspace.frame, self.nodes
        is_current = frame and nodes and nodes.labels.shape == frame.volume.shape
        return nodes if is_current and self.isVisible() else None

    def _mark_voxel(self, voxel: Shape | None) -> None:
        if self.workspace.frame and (nodes := self._current_nodes()):
            local = self.workspace.frame.local((voxel[1], voxel[2])) if voxel else None
            self._mark(int(nodes.labels[voxel[0]][local]) if voxel and local else 0)

    def _mark(self, superpixel: int) -> None:
        if superpixel != self._marked and (nodes := self._current_nodes()):
            self._marked, stack = superpixel, nodes.labels
            self.embedding.mark(superpixel)
            self.fiedler.mark(superpixel)
            overlay = highlight_overlay(stack[self.workspace.z], [superpixel]).through(stack)
            self.canvas.set_overlays("highlight", [overlay] if superpixel else [])


def _number_at(point: QPointF) -> int:
    return min(max(1, round(point.x())), 500)
