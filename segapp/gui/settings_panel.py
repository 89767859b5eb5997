"""The settings, in the order of the pipeline."""

from PySide6.QtWidgets import QLabel, QWidget

from segapp.core.settings import FIELDS
from segapp.gui.controls import ChannelsControl, make_control
from segapp.gui.widgets import column, label
from segapp.workspace.workspace import Workspace


class SettingsPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.controls = {name: make_control(name, field) for name, field in FIELDS.items()}
        self._headings: dict[str, QLabel] = {}
        layout = column(margin=8)
        for name, control in self.controls.items():
            group = FIELDS[name].group
            if group not in self._headings and group != "Task":
                self._headings[group] = label(group, bold=True)
                self._headings[group].setContentsMargins(0, 8, 0, 0)
                layout.addWidget(self._headings[group])
            layout.addWidget(control)
            control.edited.connect(lambda value, name=name: workspace.change(**{name: value}))
        self.setLayout(layout)
        workspace.project_changed.connect(self._show)
        workspace.outcome_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        settings, frame, outcome = (
            self._workspace.settings,
            self._workspace.frame,
            self._workspace.outcome,
        )
        names = frame.image.channel_names if frame else ()
        groups = set()
        for name, control in self.controls.items():
            applies = FIELDS[name].applies(settings)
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
