"""What the window asks of the analysis, and what it gets. Neither changes once it is made."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from segapp.core.arrays import Array, Ints, Labels
from segapp.core.layer import LayerSpec
from segapp.core.lazy import lazy
from segapp.core.model import NetworkModel
from segapp.core.project import Entry, ImageLayer, Project
from segapp.core.settings import Settings
from segapp.render.display import ChannelDisplay
from segapp.render.overlays import Overlay
from segapp.render.views import Style, View
from segapp.workspace.frame import OpenFrame, Region

if TYPE_CHECKING:
    from segapp.analysis.film import Film
    from segapp.analysis.result import Result
    from segapp.workspace.shown import Shown

_NOUNS = {"around": "cells", "expansion": "objects", "minus": "objects", "pieces": "particles"}
_SINGULARS = {"classes": "class", "nuclei": "nucleus"}


@dataclass(frozen=True, eq=False)
class Tracks:
    """The film on show as it was last linked, and how its tracks are shown."""

    film: "Film | None" = None
    chosen: int = 0
    shows_trails: bool = True
    shows_ids: bool = True


@dataclass(frozen=True, eq=False)
class Request:
    project: Project
    entry: Entry
    layer_name: str
    """Of the layer that is being worked on."""
    frame: OpenFrame
    z: int
    displays: tuple[ChannelDisplay, ...]
    view: View
    truth: Labels | None
    is_draft: bool = False
    """Whether a slider is held, so that slow layers which follow this one may wait."""
    tracks: Tracks = Tracks()

    @lazy
    def layer(self) -> ImageLayer:
        return self.project.layer_on(self.entry, self.layer_name)

    def about(self, layer_name: str) -> "Request":
        return self if layer_name == self.layer_name else replace(self, layer_name=layer_name)

    @property
    def settings(self) -> Settings:
        """Those that decide the labels. On an approved image they may not be the layer's."""
        return self.layer.spec.settings

    @property
    def style(self) -> Style:
        """Unless the user has chosen: a fill would falsify a coloured picture, and regions' fills
        would cover all of any picture.
        """
        traits = self.settings.traits
        hides_little = len(self.displays) == 1 and traits.has_background
        is_the_point = self.view.colour_by or not traits.are_instances
        return self.view.style or ("fill" if hides_little or is_the_point else "outline")


@dataclass(frozen=True, eq=False)
class Outcome:
    request: Request
    shown: "Shown"
    result: "Result"
    """As it is exported: without the objects that gates drop, and related to the other layers."""
    colours: Array
    """RGB for each of the ids on show, which have gaps where edits have been."""
    overlays: Sequence[Overlay]
    used: Mapping[str, Any]
    """The value of each setting that has an effect, as it was worked out."""
    counts: Mapping[str, int]
    """Of each layer that is on show, and could be made."""
    faults: tuple[str, ...] = ()
    """Why any gates rest."""
    waiting: tuple[str, ...] = ()
    """The layers that will follow once the slider is let go."""
    ids: Mapping[str, Ints] = field(default_factory=dict)
    """For the layers that have been linked, what the film calls each of this frame's labels."""
    is_glimpse: bool = False
    """Only the overlays follow the newest settings, and only in what is seen of them."""
    glimpsed: Region | None = None
    """The part of the image that a glimpse is of, unless it is of all."""

    @property
    def is_partial(self) -> bool:
        return self.is_glimpse or bool(self.waiting)

    def is_of(self, layer: LayerSpec) -> bool:
        """Whether it follows a layer's settings, though it may lag behind a slider."""
        asked = self.request
        is_same = (asked.layer_name, asked.settings.mode) == (layer.name, layer.settings.mode)
        return is_same and not asked.layer.is_approved

    def label_at(self, z: int, pixel: tuple[int, int]) -> int:
        """As it is exported."""
        label = self.result.numbering.take(self.shown.at(z, *pixel), mode="clip")
        return int(self.exported(label))

    def exported(self, labels: Any, layer: str = "") -> Any:
        """From the frame's own ids of a layer, by default the one worked on, to the film's."""
        ids = self.ids.get(layer or self.request.layer_name)
        return labels if ids is None else ids[labels]

    @lazy
    def summary(self) -> str:
        if self.is_glimpse:
            return "A preview; the whole image and its count will follow"
        request, result = self.request, self.result
        found = counted(self.counts[request.layer_name], request.layer.spec)
        found = found if self.counts[request.layer_name] else f"No {noun(request.layer.spec)} found"
        parts = [f"{found} in the marked part" if request.frame.is_part else found]
        if self.waiting:
            parts.append(f"let go, and {self.waiting[0]} will follow")
        else:
            parts += self._gate_figures() + list(self.faults[:1])
        is_cut = request.settings.traits.is_cut
        names, channels = request.frame.image.channel_names, self.used.get("channels", ())
        if (
            is_cut
            and len(channels) == 1 < len(result.pipeline.chosen_channels)
            and result.pipeline.model
        ):
            parts.append(f"from {names[channels[0]]}")
        if request.layer.is_approved:
            return " · ".join([*parts, "approved, so it stays as it is"])
        if result.segmentation.saved:  # its superpixels have not been made
            is_stored = request.frame.t in request.layer.saved
            return " · ".join([*parts, "as saved" if is_stored else "linked through time"])
        if request.settings.traits.are_instances and not request.settings.traits.has_background:
            parts.append(counted(len(result.pipeline.superpixels), "superpixels"))
        return " · ".join([*parts, f"{self.shown.seconds * 1000:,.0f} ms"])

    def _gate_figures(self) -> list[str]:
        relations, name = self.result.among, self.request.layer_name
        figures, parts = self.result.summary() if relations else {}, []
        for gate in relations.specs[name].gates if relations else ():
            count, share = figures[f"{gate.name}_count"], figures[f"{gate.name}_fraction"]
            if gate.drop:
                parts.append(f"{count:,} dropped as {gate.name}")
            elif math.isfinite(share):
                parts.append(f"{share:.0%} {gate.name}")
        for child in relations.specs.values() if relations else ():
            if relations and name in (child.within, child.within and child.name):
                each = relations.per_parent(child.name)
                where = "each" if name == child.within else f"each of the {child.within}"
                parts += [f"{each:.3g} {child.name} in {where}"] if math.isfinite(each) else []
        if self.request.settings.mode == "pieces" and self.counts[name]:
            unit = self.result.units.length
            sizes = ", ".join(f"D{p} {figures[f'd{p}_{unit}']:.3g}" for p in (10, 50, 90))
            parts.append(f"{sizes} {unit.replace('um', 'µm')}")
        return parts


def noun(layer: LayerSpec) -> str:
    """What a layer holds, in the plural: what its network was trained on, or else by its mode."""
    model, mode = layer.active_model, layer.settings.mode
    return model.subject if isinstance(model, NetworkModel) else _NOUNS.get(mode, mode)


def counted(count: int, things: str | LayerSpec) -> str:
    """`things` is a plural, a mode, or the layer that holds them."""
    plural = _NOUNS.get(things, things) if isinstance(things, str) else noun(things)
    singular = _SINGULARS.get(plural, plural.removesuffix("s"))
    return f"{count:,} {singular if count == 1 else plural}"
