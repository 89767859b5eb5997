"""The toolbar's choices of what to look at."""

from typing import get_args

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QComboBox, QSlider, QSpinBox, QWidget

from segapp.gui.widgets import row, tip
from segapp.render.views import Style, View, ViewName
from segapp.workspace.workspace import Workspace


class ViewBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._opacities = {"fill": View.opacity, "outline": View.opacity, "mean colour": 1.0}
        self.views = _choices("View", get_args(ViewName))
        self.styles = _choices("Overlay style", get_args(Style))
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setMaximum(100)
        self.opacity.setFixedWidth(80)
        self.opacity.setToolTip(tip("Opacity of the overlay"))
        self.opacity.setAccessibleName("Opacity")
        self.opacity.setValue(round(100 * View.opacity))
        self.eigenvector = QSpinBox(maximum=500)
        self.eigenvector.setSpecialValueText("auto")
        self.eigenvector.setToolTip(tip("Which eigenvector is painted; 2 is the Fiedler vector"))
        self.setLayout(row(self.views, self.styles, self.opacity, self.eigenvector, margin=2))
        self.eigenvector.hide()
        self.views.currentIndexChanged.connect(self._apply)
        self.styles.currentIndexChanged.connect(self._change_style)
        self.styles.activated.connect(self._change_style)  # choosing the one on show keeps it too
        self.opacity.valueChanged.connect(self._apply)
        self.eigenvector.valueChanged.connect(self._apply)
        workspace.view_changed.connect(self._show)
        workspace.outcome_changed.connect(self._show)

    def toggle_fill(self) -> None:
        other = "outline" if self.styles.currentData() == "fill" else "fill"
        self.styles.setCurrentIndex(self.styles.findData(other))

    def _show(self) -> None:
        """Offer only the views that have something to show."""
        workspace, name = self._workspace, self._workspace.view.name
        traits = workspace.settings.traits
        has_class_model = not traits.are_instances and workspace.layer.active_model
        has_doubt = traits.has_background or has_class_model
        is_idle = {"doubt": not (has_doubt and traits.is_cut), "errors": workspace.truth is None}
        is_idle |= dict.fromkeys(("superpixels", "graph", "eigenvector"), not traits.is_cut)
        if is_idle.get(name):
            workspace.set_view(name="segments")
            return
        with QSignalBlocker(self.views):
            self.views.setCurrentIndex(self.views.findData(name))
        with QSignalBlocker(self.eigenvector):
            self.eigenvector.setValue(workspace.view.eigenvector)
        if request := workspace.request():
            with QSignalBlocker(self.styles):
                self.styles.setCurrentIndex(self.styles.findData(request.style))
        model = self.views.model()
        assert isinstance(model, QStandardItemModel)
        for view, idle in is_idle.items():
            model.item(self.views.findData(view)).setEnabled(not idle)
        for widget in (self.styles, self.opacity):
            widget.setVisible(name in ("segments", "side by side"))
        self.eigenvector.setVisible(name == "eigenvector")

    def _change_style(self) -> None:
        style = self.styles.currentData()
        with QSignalBlocker(self.opacity):
            self.opacity.setValue(round(100 * self._opacities[style]))
        self._workspace.set_view(style=style, opacity=self._opacities[style])

    def _apply(self) -> None:
        opacity = self._opacities[self.styles.currentData()] = self.opacity.value() / 100
        self._workspace.set_view(
            name=self.views.currentData(), opacity=opacity, eigenvector=self.eigenvector.value()
        )


def _choices(name: str, values: tuple[str, ...]) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.setToolTip(tip(name))
    for value in values:
        box.addItem(value.capitalize(), value)
    return box
