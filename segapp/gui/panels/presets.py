"""The choice of a model: none, a preset, or one that was taught in this project."""

from PySide6.QtWidgets import QComboBox

from segapp.core.model import Model
from segapp.gui.widgets import tip
from segapp.io.models import PRESETS, preset_name
from segapp.workspace.tuning import use_model, use_preset
from segapp.workspace.workspace import Workspace


class PresetBox(QComboBox):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._choices: list[str | Model | None] = []
        self.setAccessibleName("Preset")
        self.setToolTip(tip("A trained model to segment with.\n--settings nuclei, or --model"))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.activated.connect(self._choose)
        workspace.project_changed.connect(self._show)
        self._show()

    def _in_use(self) -> str | Model | None:
        model = self._workspace.layer.active_model
        return preset_name(model) or model

    def _choose(self, index: int) -> None:
        choice = self._choices[index]
        if choice == self._in_use():
            return  # taking it up again would undo the tuning since
        if isinstance(choice, str):
            use_preset(self._workspace, choice)
        else:
            use_model(self._workspace, choice)

    def _show(self) -> None:
        own, texts = self._workspace.layer.model, {}
        if own and preset_name(own) is None:
            texts[own] = "Your model"
        for number, model in enumerate(self._workspace.project.spare_models, 1):
            texts[model] = f"Earlier model {number}, of {model.settings.mode}"
        self._choices = [None, *PRESETS, *texts]
        items = ["None", *(name.capitalize() for name in PRESETS), *texts.values()]
        if items != [self.itemText(index) for index in range(self.count())]:
            self.clear()
            self.addItems(items)
        self.setCurrentIndex(self._choices.index(self._in_use()))
