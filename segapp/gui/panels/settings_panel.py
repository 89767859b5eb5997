"""The settings, in the order of the pipeline."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QLabel, QWidget

from segapp.core.settings import FIELDS
from segapp.gui.panels.controls import LABEL_WIDTH, ChannelsControl, make_control
from segapp.gui.panels.presets import PresetBox
from segapp.gui.panels.sources import SourcesPanel
from segapp.gui.widgets import column, holder, label, row
from segapp.workspace.workspace import Workspace


class SettingsPanel(QWidget):
    def __init__(self, workspace: Workspace, classes: QWidget) -> None:
        super().__init__()
        self._workspace = workspace
        self.controls = {name: make_control(name, field) for name, field in FIELDS.items()}
        self._project = workspace.project
        self._shown: object = None
        self._headings: dict[str, QLabel] = {}
        self.presets, preset_label = PresetBox(workspace), label("Preset")
        preset_label.setFixedWidth(LABEL_WIDTH)
        self._preset_row, self.sources = (
            holder(row(preset_label, self.presets)),
            SourcesPanel(workspace),
        )
        layout = column(margin=8)
        for name, control in self.controls.items():
            group = FIELDS[name].group
            if group not in self._headings and group != "Task":
                self._headings[group] = label(group, bold=True)
                self._headings[group].setContentsMargins(0, 8, 0, 0)
                layout.addWidget(self._headings[group])
            layout.addWidget(control)
            control.edited.connect(lambda value, name=name: workspace.change(**{name: value}))
            control.held.connect(workspace.hold)
            if name == "mode":
                layout.addWidget(self._preset_row)
                layout.addWidget(self.sources)
            if name == "channels":
                layout.addWidget(classes)
        self.setLayout(layout)
        workspace.project_changed.connect(self._follow_project)
        workspace.outcome_changed.connect(self._follow_outcome)
        self._show()

    def _used_now(self) -> Mapping[str, Any]:
        """An approved image's values, or another layer's, say nothing about these settings."""
        outcome = self._workspace.outcome
        return outcome.used if outcome and outcome.is_of(self._workspace.layer) else {}

    def _follow_project(self) -> None:
        """A correction leaves the settings as they are. A refused value leaves the project so."""
        is_refusal = self._workspace.project is self._project
        self._project = self._workspace.project
        if is_refusal or self._state() != self._shown:
            self._show()

    def _state(self) -> object:
        frame = self._workspace.frame
        return self._workspace.settings, self._used_now(), frame and frame.image.channel_names

    def _follow_outcome(self) -> None:
        if self._state() != self._shown:
            self._show()

    def _show(self) -> None:
        settings = self._workspace.settings
        frame = self._workspace.frame
        self._shown, used = self._state(), self._used_now()
        names = frame.image.channel_names if frame else ()
        self._preset_row.setVisible(settings.traits.is_cut)
        groups = set()
        for name, control in self.controls.items():
            applies = FIELDS[name].applies(settings)
            if used and (name == "polarity" or not settings.traits.are_instances):
                applies = name in used  # a model, or a grey image, takes fewer
            if isinstance(control, ChannelsControl):
                applies = FIELDS[name].applies(settings) and (
                    len(names) > 1 or settings.channels != "all"
                )
                control.takes_one = not settings.traits.is_cut and not (
                    frame and frame.image.is_rgb
                )
                if control.names != names:
                    control.set_names(names)
            control.setVisible(applies)
            if applies:
                groups.add(FIELDS[name].group)
                control.show_value(getattr(settings, name), used.get(name))
        for group, heading in self._headings.items():
            heading.setVisible(group in groups)
