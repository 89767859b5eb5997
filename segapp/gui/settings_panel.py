"""The settings, in the order of the pipeline."""

from PySide6.QtWidgets import QComboBox, QLabel, QWidget

from segapp.core.settings import FIELDS, Settings
from segapp.gui.controls import LABEL_WIDTH, ChannelsControl, make_control
from segapp.gui.widgets import column, label, row, tip
from segapp.io.models import PRESETS, preset_name
from segapp.workspace.tuning import use_preset
from segapp.workspace.workspace import Workspace


class SettingsPanel(QWidget):
    def __init__(self, workspace: Workspace, classes: QWidget) -> None:
        super().__init__()
        self._workspace = workspace
        self.controls = {name: make_control(name, field) for name, field in FIELDS.items()}
        self._headings: dict[str, QLabel] = {}
        self.presets, preset_label = QComboBox(), label("Preset")
        self.presets.setAccessibleName("Preset")
        self.presets.setToolTip(
            tip("A trained model to segment with.\n--settings nuclei, or --model")
        )
        preset_label.setFixedWidth(LABEL_WIDTH)
        layout = column(margin=8)
        for name, control in self.controls.items():
            group = FIELDS[name].group
            if group not in self._headings and group != "Task":
                self._headings[group] = label(group, bold=True)
                self._headings[group].setContentsMargins(0, 8, 0, 0)
                layout.addWidget(self._headings[group])
            layout.addWidget(control)
            control.edited.connect(lambda value, name=name: workspace.change(**{name: value}))
            control.held.connect(self._hold)
            if name == "mode":
                layout.addLayout(row(preset_label, self.presets))
            if name == "channels":
                layout.addWidget(classes)
        self.presets.activated.connect(self._choose_preset)
        self.setLayout(layout)
        workspace.project_changed.connect(self._show)
        workspace.outcome_changed.connect(self._show)
        self._show()

    def _hold(self, is_held: bool) -> None:
        self._workspace.gesture = object() if is_held else None

    def _choose_preset(self, index: int) -> None:
        settings = self._workspace.settings
        if index == 0:
            self._workspace.adopt(Settings(mode=settings.mode, channels=settings.channels), None)
        elif index <= len(PRESETS):
            use_preset(self._workspace, PRESETS[index - 1])

    def _show_preset(self) -> None:
        model = self._workspace.project.active_model
        name = model and (preset_name(model) or "your model")
        items = ["none", *PRESETS, *(["your model"] if name == "your model" else [])]
        if self.presets.count() != len(items):
            self.presets.clear()
            self.presets.addItems([item.capitalize() for item in items])
        self.presets.setCurrentIndex(items.index(name or "none"))

    def _show(self) -> None:
        self._show_preset()
        settings = self._workspace.settings
        frame = self._workspace.frame
        outcome = self._workspace.outcome
        names = frame.image.channel_names if frame else ()
        groups = set()
        for name, control in self.controls.items():
            applies = FIELDS[name].applies(settings)
            if outcome and outcome.request.settings.mode == settings.mode == "classes":
                applies = name in outcome.used  # a model, or a grey image, takes fewer
            if isinstance(control, ChannelsControl):
                applies = len(names) > 1
                if control.names != names:
                    control.set_names(names)
            control.setVisible(applies)
            if applies:
                groups.add(FIELDS[name].group)
                control.show_value(getattr(settings, name), outcome and outcome.used.get(name))
        for group, heading in self._headings.items():
            heading.setVisible(group in groups)
