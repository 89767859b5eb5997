"""A user's work as one immutable value. Undo is a stack of these."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from segapp.core.arrangement import Arrangement
from segapp.core.arrays import Floats
from segapp.core.edits import Edit, Outline
from segapp.core.labels import PackedLabels
from segapp.core.layer import LayerSpec, Sources, check_names
from segapp.core.lazy import lazy
from segapp.core.links import LinkEdit
from segapp.core.model import Model
from segapp.core.relations import dependents, in_order, with_needs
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
    made_from: tuple[object, ...] = ()
    """For a derived layer its class, and the inputs and edits of the layers that it needs."""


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
    links: tuple[LinkEdit, ...] = ()

    @property
    def is_by_hand(self) -> bool:
        return bool(self.edits or self.links)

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
        has_edits = any(work.is_by_hand for work in self.work.values())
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

    def with_sources(self, **changes: Any) -> Self:
        """With a change that moves no pixel, also in the work that is set aside."""
        others = tuple(entry.with_sources(**changes) for entry in self.set_aside)
        return replace(self, source=replace(self.source, **changes), set_aside=others)

    def renamed(self, layer: str, name: str | None) -> Self:
        """With a layer's work under another name, or for None without it."""
        work = {name if key == layer else key: value for key, value in self.work.items()}
        return replace(
            self,
            work={key: value for key, value in work.items() if key is not None},
            approved=tuple(
                spec.with_layer_renamed(layer, name, [x.name for x in self.approved])
                if name
                else spec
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
    links: tuple[LinkEdit, ...] = ()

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
    arrangement: Arrangement = Arrangement()
    channel_names: tuple[str, ...] = ()
    """Given for all images. Each entry's source has them too."""

    def __post_init__(self) -> None:
        check_names([layer.name for layer in self.layers])
        in_order(self.layers)

    @property
    def files(self) -> list[Path]:
        """All that it reads, and that nothing may overwrite."""
        sheets = [self.arrangement.sheet] if self.arrangement.sheet else []
        return [path for entry in self.entries for path in entry.source.paths] + sheets

    def layer(self, name: str) -> LayerSpec:
        return next(layer for layer in self.layers if layer.name == name)

    def layer_on(self, entry: Entry, name: str) -> ImageLayer:
        if self.layer(name).needs:
            return next(layer for layer in self.layers_on(entry) if layer.spec.name == name)
        return _applied(self.layer(name), entry, {})

    def layers_on(self, entry: Entry) -> tuple[ImageLayer, ...]:
        applied: dict[str, ImageLayer] = {}
        for spec in in_order(self.layers):
            applied[spec.name] = _applied(spec, entry, applied)
        return tuple(applied[spec.name] for spec in self.layers)

    def with_entry(self, index: int, entry: Entry) -> Self:
        return replace(self, entries=(*self.entries[:index], entry, *self.entries[index + 1 :]))

    def with_layer(self, spec: LayerSpec) -> Self:
        """Put a layer in the place of that of the same name, or else add it."""
        layers = {layer.name: layer for layer in self.layers} | {spec.name: spec}
        return replace(self, layers=tuple(layers.values()))

    def with_layer_renamed(self, layer: str, name: str) -> Self:
        names = [spec.name for spec in self.layers]
        layers = tuple(spec.with_layer_renamed(layer, name, names) for spec in self.layers)
        return replace(
            self, layers=layers, entries=tuple(e.renamed(layer, name) for e in self.entries)
        )

    def with_channel_names(
        self, names: tuple[str, ...], own: Sequence[str] = (), old: Sequence[str] = ()
    ) -> Self:
        """Layers and gates that knew the channels by the names `old` follow them.

        `own` are the files' names, which return where none is given.
        """
        given = names or ("",) * len(old)
        new = [name or kept for name, kept in zip(given, own or old, strict=False)] if old else []

        def follow(specs: tuple[LayerSpec, ...]) -> tuple[LayerSpec, ...]:
            return tuple(spec.with_channels_renamed(old, new) for spec in specs)

        project = replace(self, layers=follow(self.layers), channel_names=names)

        def named(entry: Entry) -> Entry:
            renamed = replace(
                entry,
                source=replace(entry.source, channel_names=names),
                approved=follow(entry.approved),
                set_aside=tuple(map(named, entry.set_aside)),
            )
            for before in self.layers_on(entry) if entry.work else ():
                if before.saved:  # the pixels are the same, so it still holds
                    inputs = project.layer_on(renamed, before.spec.name).inputs
                    renamed = renamed.with_work(before.spec.name, saved_from=inputs)
            return renamed

        return replace(project, entries=tuple(map(named, self.entries)))

    def arrangement_of_images(self) -> Arrangement:
        """One that finds the images again, also if they have moved or it was never recorded."""
        inputs, paths = self.arrangement.inputs, [p for e in self.entries for p in e.source.paths]
        places = {place for path in paths for place in (path, *path.parents)}
        if inputs and all(name in places or "*" in str(name) for name in inputs):
            return self.arrangement
        return replace(self.arrangement, inputs=tuple(dict.fromkeys(paths)))

    def without_layer(self, layer: str) -> Self:
        """Those that are made from it go with it."""
        gone, entries = [layer, *dependents(self.layers, layer)], self.entries
        for name in gone:
            entries = tuple(entry.renamed(name, None) for entry in entries)
        layers = tuple(_without_parents(x, gone) for x in self.layers if x.name not in gone)
        return replace(self, layers=layers, entries=entries)

    def with_recipe(self, layers: tuple[LayerSpec, ...]) -> Self:
        """Take a recipe's layers. Any other layer that has been worked on stays."""
        if len(layers) == len(self.layers) == 1:
            self = self.with_layer_renamed(self.layers[0].name, layers[0].name)
        entries = [e for entry in self.entries for e in (entry, *entry.set_aside)]
        worked_on = {name for e in entries for name, work in e.work.items() if work.is_by_hand}
        worked_on |= {spec.name for entry in entries for spec in entry.approved}
        known = {layer.name: layer for layer in self.layers}
        needed = {x.name for x in with_needs(self.layers, worked_on - {s.name for s in layers})}
        taken = [
            replace(known.pop(s.name, s), sources=s.sources, gates=s.gates).with_method(
                s.settings, s.model
            )
            for s in layers
        ]
        kept = [layer for name, layer in known.items() if name in needed]
        return replace(self, layers=(*taken, *kept))


def _applied(spec: LayerSpec, entry: Entry, earlier: Mapping[str, ImageLayer]) -> ImageLayer:
    work, mode, source = entry.work_on(spec.name), spec.settings.mode, entry.source
    frozen = [a for a in entry.approved if (a.name, a.settings.mode) == (spec.name, mode)]
    if frozen:
        spec = _as_approved(spec, frozen[0])
    made_from: tuple[object, ...] = ()
    if not spec.traits.is_cut:
        needed = [earlier[name] for name in spec.needs]
        made_from = spec.sources.class_id, *((layer.inputs, layer.edits) for layer in needed)
    inputs = Inputs(
        spec.settings, spec.active_model, entry.area, source.grid, source.proportions, made_from
    )
    saved = work.saved if work.saved_from == inputs else {}
    return ImageLayer(
        spec, inputs, work.edits_by_mode.get(mode, ()), saved, bool(frozen), work.links
    )


def _as_approved(spec: LayerSpec, approved: LayerSpec) -> LayerSpec:
    """What decides the mask is frozen. Gates that only sort objects follow the project."""
    dropping = tuple(gate for gate in approved.gates if gate.drop)
    names = {gate.name for gate in dropping}
    sorting = tuple(gate for gate in spec.gates if not gate.drop and gate.name not in names)
    return replace(
        spec,
        settings=approved.settings,
        model=approved.model,
        sources=replace(spec.sources, class_id=approved.sources.class_id),
        gates=spec.gates if {*spec.gates} == {*dropping, *sorting} else (*dropping, *sorting),
    )


def _without_parents(spec: LayerSpec, gone: list[str]) -> LayerSpec:
    """A layer of regions or classes may still remember its parents."""
    return replace(spec, sources=Sources()) if spec.sources.within in gone else spec
