"""The superpixels along two eigenvectors."""

from PySide6.QtWidgets import QSpinBox

from segapp.gui.plots.cloud import CloudPlot
from segapp.gui.widgets import tip
from segapp.workspace.spectral_plots import Nodes

_HELP = (
    "Superpixels that are well linked lie together, and a disc shows their segment's area. "
    "Outliers are moved to the edge. Point at a dot, or at the image."
)


class EmbeddingPlot(CloudPlot):
    def __init__(self) -> None:
        boxes = _axis_box("Eigenvector across"), _axis_box("Eigenvector up")
        super().__init__("Embedding", *boxes)
        self.boxes = boxes
        self.hide_ticks("left")
        self.hide_ticks("bottom")
        self.say("Dots: superpixels · discs: area", _HELP)

    @property
    def axes(self) -> tuple[int, int]:
        return self.boxes[0].value(), self.boxes[1].value()

    def present(self, nodes: Nodes) -> None:
        self.show_cloud(nodes.embedding)
        self.name_axes(*(f"Eigenvector {number}" for number in nodes.axes))


def _axis_box(name: str) -> QSpinBox:
    box = QSpinBox(minimum=0, maximum=500)
    box.setSpecialValueText("auto")
    box.setAccessibleName(name)
    box.setToolTip(tip(f"{name}. Auto takes the first that spans more than a tiny fragment."))
    box.setMinimumWidth(50)
    return box
