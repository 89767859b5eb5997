"""The choice of the layers that one is made from."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QComboBox, QWidget

from segapp.core.layer import class_name
from segapp.core.relations import dependents
from segapp.gui.panels.controls import LABEL_WIDTH
from segapp.gui.widgets import column, label, row
from segapp.workspace.deriving import change_sources
from segapp.workspace.workspace import Workspace

_Choices = Sequence[tuple[str, object]]


class _Choice(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption, self.box = label(), QComboBox()
        self.caption.setFixedWidth(LABEL_WIDTH)
        self.box.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._choices: _Choices = ()
        self.setLayout(row(self.caption, self.box))

    def offer(self, caption: str, choices: _Choices, chosen: object) -> None:
        """With no choices it is hidden."""
        self.setVisible(bool(choices))
        self.caption.setText(caption)
        self.box.setAccessibleName(caption)
        if choices != self._choices:
            self._choices = choices
            self.box.clear()
            for text, value in choices:
                self.box.addItem(text, value)
        self.box.setCurrentIndex(self.box.findData(chosen))


class SourcesPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.choices = {key: _Choice() for key in ("of", "minus", "class_id", "within")}
        for key, choice in self.choices.items():
            choice.box.activated.connect(partial(self._choose, key))
        self.setLayout(column(*self.choices.values()))
        workspace.project_changed.connect(self._show)
        workspace.outcome_changed.connect(self._show)
        self._show()

    def _choose(self, key: str, index: int) -> None:
        value = self.choices[key].box.itemData(index)
        change_sources(self._workspace, lambda sources: replace(sources, **{key: value}))

    def _show(self) -> None:
        layers, spec = self._workspace.project.layers, self._workspace.layer
        traits, sources = spec.traits, spec.sources
        excluded = {spec.name, *dependents(layers, spec.name)}
        others = [layer for layer in layers if layer.name not in excluded]
        objects = [(x.name, x.name) for x in others if x.traits.has_background]
        classes = [(x.name, x.name) for x in others if not x.traits.are_instances]
        is_pieces = traits.is_derived and not traits.shares_ids
        can_be_child = traits.has_background and not traits.shares_ids and (objects or spec.within)
        offers: dict[str, tuple[str, _Choices]] = {
            "of": (
                "Around" if traits.shares_ids and not sources.minus else "Made from",
                classes if is_pieces else objects if traits.is_derived else [],
            ),
            "minus": ("Minus", objects if sources.minus else []),
            "class_id": ("Class", self._classes(sources.of, sources.class_id) if is_pieces else []),
            "within": ("Within", [("Anywhere", ""), *objects] if can_be_child else []),
        }
        for key, (caption, choices) in offers.items():
            self.choices[key].offer(caption, choices, getattr(sources, key))
        self.setVisible(any(choices for _, choices in offers.values()))

    def _classes(self, layer: str, chosen: int) -> _Choices:
        outcome, names = self._workspace.outcome, self._workspace.project.layer(layer).class_names
        count = max(outcome.counts.get(layer, 0) if outcome else 0, len(names), chosen, 2)
        return [(class_name(names, number), number) for number in range(1, count + 1)]
