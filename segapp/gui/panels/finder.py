"""The one choice of what to find: by a preset, by a plain mode, or by a model that was taught."""

from PySide6.QtWidgets import QComboBox

from segapp.core.model import Model
from segapp.gui.icons import icon
from segapp.gui.widgets import tip
from segapp.io.models import preset_name
from segapp.workspace.subjects import SUBJECTS, find, subject_of
from segapp.workspace.tuning import use_model
from segapp.workspace.workspace import Workspace


class Finder(QComboBox):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._choices: list[str | Model] = []
        self.setAccessibleName("Find")
        self.setToolTip(tip("\n".join(f"{n.capitalize()}: {text}" for n, text in SUBJECTS.items())))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMaxVisibleItems(20)
        self.activated.connect(self._choose)
        workspace.project_changed.connect(self._show)
        self._show()

    def _choose(self, index: int) -> None:
        choice = self._choices[index]
        if isinstance(choice, str):
            find(self._workspace, choice)
        elif choice is not subject_of(self._workspace.layer):  # that would undo the tuning since
            use_model(self._workspace, choice)

    def _show(self) -> None:
        own, models = self._workspace.layer.model, {}
        if own and preset_name(own) is None:
            models[own] = "Your model"
        for number, model in enumerate(self._workspace.project.spare_models, 1):
            models[model] = f"Earlier model {number}, of {model.settings.mode}"
        if self._choices != [*SUBJECTS, *models]:
            self._choices = [*SUBJECTS, *models]
            self.clear()
            for name in SUBJECTS:
                self.addItem(icon(name), name.capitalize())
            for model, text in models.items():
                self.addItem(icon(model.settings.mode), text)
        for index, text in enumerate(models.values(), len(SUBJECTS)):
            self.setItemText(index, text)
        chosen = subject_of(self._workspace.layer)
        self.setCurrentIndex(self._choices.index(chosen) if chosen in self._choices else -1)
