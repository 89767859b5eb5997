"""The settings: what to find, the few that tune it, and the rest folded away."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QWidget

from segapp.core.settings import FIELDS
from segapp.gui.panels.controls import ChannelsControl, Control, make_control
from segapp.gui.panels.finder import Finder
from segapp.gui.panels.fold import Fold
from segapp.gui.panels.sources import SourcesPanel
from segapp.gui.widgets import column, holder, label, row
from segapp.workspace.workspace import Workspace

_IN_SIGHT = (
    "diameter",
    "distance",
    "detection",
    "splitting",
    "method",
    "n_clusters",
    "ncut_threshold",
    "stains",
    "texture",
)
_OF_THE_GRAPH = "n_segments", "compactness", "weight_sigma", "embedding_dim"


class SettingsPanel(QWidget):
    def __init__(self, workspace: Workspace, classes: QWidget) -> None:
        super().__init__()
        self._workspace, self._project = workspace, workspace.project
        self._shown: object = None
        self._is_regions: bool | None = None
        self.controls = {n: make_control(n, field) for n, field in FIELDS.items() if n != "mode"}
        for name, control in self.controls.items():
            control.edited.connect(lambda value, name=name: workspace.change(**{name: value}))
            control.held.connect(workspace.hold)
        self.finder, self.sources = Finder(workspace), SourcesPanel(workspace)
        finding = row(label("Find", bold=True), self.finder)
        finding.setStretch(1, 1)
        self._finding = holder(finding)
        task = row(self._finding, self.controls["channels"])
        task.setStretch(0, 6)
        task.setStretch(1, 5)
        rest = [n for n in self.controls if n not in ("channels", *_IN_SIGHT, *_OF_THE_GRAPH)]
        self.graph = Fold("Superpixels and graph", *self._named(*_OF_THE_GRAPH))
        self.more = Fold("More", *self._named(*rest))
        self._folded = {self.graph: _OF_THE_GRAPH, self.more: tuple(rest)}
        in_sight = self._named(*_IN_SIGHT)
        layout = column(task, self.sources, *in_sight, classes, *self._folded, margin=10)
        layout.setSpacing(6)
        self.setLayout(layout)
        workspace.project_changed.connect(self._follow_project)
        workspace.outcome_changed.connect(self._follow_outcome)
        self._show()

    def reveal(self, name: str) -> None:
        """Bring a setting into sight, ready to be typed."""
        for fold, names in self._folded.items():
            if name in names:
                fold.set_open(True)
        self.controls[name].setFocus()

    def applying(self) -> list[str]:
        """The settings that have a control now, in sight or folded away."""
        return [name for name, control in self.controls.items() if not control.isHidden()]

    def _named(self, *names: str) -> list[Control]:
        return [self.controls[name] for name in names]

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
        settings, frame = self._workspace.settings, self._workspace.frame
        self._shown, used, traits = self._state(), self._used_now(), settings.traits
        names = frame.image.channel_names if frame else ()
        self._finding.setVisible(not traits.is_derived)
        for name, control in self.controls.items():
            applies = FIELDS[name].applies(settings)
            if used and applies and (name == "polarity" or not traits.are_instances):
                applies = name in used  # a model, or a grey image, takes fewer
            if isinstance(control, ChannelsControl):
                has_choice = len(names) > 1 or settings.channels != "all"
                applies = FIELDS[name].applies(settings) and has_choice
                control.takes_one = not (traits.is_cut or (frame and frame.image.is_rgb))
                control.set_names(names)
            control.setVisible(applies)
            if applies:
                control.show_value(getattr(settings, name), used.get(name))
        for fold, folded in self._folded.items():
            fold.setVisible(not set(folded).isdisjoint(self.applying()))
        is_regions = traits.are_instances and not traits.has_background
        if is_regions != self._is_regions:  # there the graph is what one tunes
            self._is_regions = is_regions
            self.graph.set_open(is_regions)
