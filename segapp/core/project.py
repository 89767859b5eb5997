"""A user's work as one immutable value. Undo is a stack of these."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from segapp.core.arrays import Floats
from segapp.core.edits import Edit, Outline
from segapp.core.labels import PackedLabels
from segapp.core.layer import LayerSpec, check_names
from segapp.core.lazy import lazy
from segapp.core.model import Model
from segapp.core.settings import Mode, Settings
from segapp.core.source import Source


class Inputs(NamedTuple):
    """All that decides a layer's labels on one image, before its edits.

    Whatever was made from other inputs is stale: a saved mask, the labels on show, a run's record.
    """

    settings: Settings
    model: Model | None
    area: tuple[Outline, ...]
    grid: tuple[object, ...]
    proportions: tuple[float | None, float]


@dataclass(frozen=True, eq=False)
class SavedMask:
    """A frame's labels as they were computed, so that no later release alters them."""

    labels: PackedLabels
    doubts: Floats | None = None
    used: Mapping[str, Any] = field(default_factory=dict)
    """The value of each setting that had an effect."""
    included_edits: int = 0
    """How many of the frame's edits are part of `labels`, as in projects of format 1."""


@dataclass(frozen=True)
class Work:
    """What belongs to one layer of one image."""

    edits: tuple[Edit, ...] = ()
    saved: Mapping[int, SavedMask] = field(default_factory=dict)
    """By frame. They stand in for computed labels while `saved_from` holds."""
    saved_from: Inputs | None = None

    @lazy
    def edits_by_mode(self) -> Mapping[Mode, tuple[Edit, ...]]:
        """Sorted once, since a click asks several times."""
        edits: dict[Mode, list[Edit]] = {}
        for edit in self.edits:
            edits.setdefault(edit.mode, []).append(edit)
        return {mode: tuple(some) for mode, some in edits.items()}


@dataclass(frozen=True)
class Entry:
    """One image of a project."""

    source: Source
    fingerprint: str = ""
    area: tuple[Outline, ...] = ()
    work: Mapping[str, Work] = field(default_factory=dict)
    """By the name of the layer."""
    approved: tuple[LayerSpec, ...] = ()
    """The layers as they were when the image was approved. It goes on being segmented by these."""
    set_aside: tuple["Entry", ...] = ()
    """Work that was done while the image was read in other ways."""

    @property
    def has_work(self) -> bool:
        has_edits = any(work.edits for work in self.work.values())
        return bool(has_edits or self.area or self.approved or self.set_aside)

    def work_on(self, layer: str) -> Work:
        return self.work.get(layer, Work())

    def with_work(self, layer: str, **changes: Any) -> Self:
        return replace(self, work={**self.work, layer: replace(self.work_on(layer), **changes)})

    def read_as(self, source: Source) -> "Entry":
        """Work that does not fit another grid is set aside, and returns with its own."""
        if source.grid == self.source.grid:
            is_same_mask = source.proportions == self.source.proportions
            return replace(self, source=source, approved=self.approved if is_same_mask else ())
        known = [e for e in (replace(self, set_aside=()), *self.set_aside) if e.has_work]
        fitting = next((e for e in known if e.source.grid == source.grid), Entry(source))
        others = tuple(entry for entry in known if entry is not fitting)
        returned = fitting.read_as(source)
        return replace(returned, fingerprint=self.fingerprint, set_aside=others)

    def renamed(self, layer: str, name: str | None) -> Self:
        """With a layer's work under another name, or for None without it."""
        work = {name if key == layer else key: value for key, value in self.work.items()}
        return replace(
            self,
            work={key: value for key, value in work.items() if key is not None},
            approved=tuple(
                replace(spec, name=name) if name and spec.name == layer else spec
                for spec in self.approved
                if name or spec.name != layer
            ),
            set_aside=tuple(entry.renamed(layer, name) for entry in self.set_aside),
        )


@dataclass(frozen=True)
class ImageLayer:
    """One layer as it applies to one image."""

    spec: LayerSpec
    inputs: Inputs | None = None
    edits: tuple[Edit, ...] = ()
    """Those of the layer's mode, in all frames."""
    saved: Mapping[int, SavedMask] = field(default_factory=dict)
    """Those that still hold."""
    is_approved: bool = False

    def edits_at(self, t: int) -> tuple[Edit, ...]:
        return tuple([edit for edit in self.edits if edit.t == t])


@dataclass(frozen=True)
class Project:
    entries: tuple[Entry, ...] = ()
    layers: tuple[LayerSpec, ...] = (LayerSpec(),)
    spare_models: tuple[Model, ...] = ()
    """Taught models that no layer uses now."""
    identity: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Tells a results folder whose corrections it holds."""

    def __post_init__(self) -> None:
        check_names([layer.name for layer in self.layers])

    def layer(self, name: str) -> LayerSpec:
        return next(layer for layer in self.layers if layer.name == name)

    def layer_on(self, entry: Entry, name: str) -> ImageLayer:
        spec, work = self.layer(name), entry.work_on(name)
        mode = spec.settings.mode
        frozen = [a for a in entry.approved if (a.name, a.settings.mode) == (name, mode)]
        if frozen:
            spec = replace(spec, settings=frozen[0].settings, model=frozen[0].model)
        source = entry.source
        inputs = Inputs(
            spec.settings, spec.active_model, entry.area, source.grid, source.proportions
        )
        edits = work.edits_by_mode.get(mode, ())
        saved = work.saved if work.saved_from == inputs else {}
        return ImageLayer(spec, inputs, edits, saved, is_approved=bool(frozen))

    def layers_on(self, entry: Entry) -> tuple[ImageLayer, ...]:
        return tuple(self.layer_on(entry, layer.name) for layer in self.layers)

    def with_entry(self, index: int, entry: Entry) -> Self:
        return replace(self, entries=(*self.entries[:index], entry, *self.entries[index + 1 :]))

    def with_layer(self, spec: LayerSpec) -> Self:
        """Put a layer in the place of that of the same name, or else add it."""
        layers = {layer.name: layer for layer in self.layers} | {spec.name: spec}
        return replace(self, layers=tuple(layers.values()))

    def with_layer_renamed(self, layer: str, name: str) -> Self:
        layers = tuple(replace(s, name=name) if s.name == layer else s for s in self.layers)
        return replace(
            self, layers=layers, entries=tuple(e.renamed(layer, name) for e in self.entries)
        )

    def without_layer(self, layer: str) -> Self:
        layers = tuple(spec for spec in self.layers if spec.name != layer)
        return replace(
            self, layers=layers, entries=tuple(e.renamed(layer, None) for e in self.entries)
        )

    def with_recipe(self, layers: tuple[LayerSpec, ...]) -> Self:
        """Take a recipe's layers. Any other layer that has been worked on stays."""
        if len(layers) == len(self.layers) == 1:
            self = self.with_layer_renamed(self.layers[0].name, layers[0].name)
        entries = [e for entry in self.entries for e in (entry, *entry.set_aside)]
        worked_on = {name for e in entries for name, work in e.work.items() if work.edits}
        worked_on |= {spec.name for entry in entries for spec in entry.approved}
        known = {layer.name: layer for layer in self.layers}
        taken = [known.pop(s.name, s).with_method(s.settings, s.model) for s in layers]
        kept = [layer for name, layer in known.items() if name in worked_on]
        return replace(self, layers=(*taken, *kept))
