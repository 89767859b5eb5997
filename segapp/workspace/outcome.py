"""What the window asks of the analysis, and what it gets. Neither changes once it is made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from segapp.core.arrays import Array, Labels
from segapp.core.layer import LayerSpec
from segapp.core.lazy import lazy
from segapp.core.project import Entry, ImageLayer, Project
from segapp.core.settings import Settings
from segapp.render.display import ChannelDisplay
from segapp.render.overlays import Overlay
from segapp.render.views import View
from segapp.workspace.frame import OpenFrame

if TYPE_CHECKING:
    from segapp.analysis.result import Result
    from segapp.workspace.shown import Shown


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

    @lazy
    def layer(self) -> ImageLayer:
        return self.project.layer_on(self.entry, self.layer_name)

    @property
    def settings(self) -> Settings:
        """Those that decide the labels. On an approved image they may not be the layer's."""
        return self.layer.spec.settings


@dataclass(frozen=True, eq=False)
class Outcome:
    request: Request
    shown: "Shown"
    colours: Array
    """RGB for each of the ids on show, which have gaps where edits have been."""
    overlays: Sequence[Overlay]
    used: Mapping[str, Any]
    """The value of each setting that has an effect, as it was worked out."""
    counts: Mapping[str, int]
    """Of each layer that is on show, and could be made."""

    @property
    def result(self) -> "Result":
        return self.shown.result

    def is_of(self, layer: LayerSpec) -> bool:
        """Whether it follows a layer's settings, though it may lag behind a slider."""
        asked = self.request
        is_same = (asked.layer_name, asked.settings.mode) == (layer.name, layer.settings.mode)
        return is_same and not asked.layer.is_approved

    def label_at(self, z: int, pixel: tuple[int, int]) -> int:
        return int(self.result.numbering.take(self.shown.at(z, *pixel), mode="clip"))

    @property
    def summary(self) -> str:
        request, result = self.request, self.result
        found = counted(self.counts[request.layer_name], request.settings.mode)
        found = found if self.counts[request.layer_name] else "No objects found"
        parts = [f"{found} in the marked part" if request.frame.is_part else found]
        names, channels = request.frame.image.channel_names, self.used.get("channels", ())
        if len(channels) == 1 < len(result.pipeline.chosen_channels) and result.pipeline.model:
            parts.append(f"from {names[channels[0]]}")
        if request.layer.is_approved:
            return " · ".join([*parts, "approved, so it stays as it is"])
        if result.segmentation.saved:  # its superpixels have not been made
            return " · ".join([*parts, "as saved"])
        superpixels = counted(len(result.pipeline.superpixels), "superpixels")
        return " · ".join([*parts, superpixels, f"{self.shown.seconds * 1000:,.0f} ms"])


def counted(count: int, plural: str) -> str:
    singular = "class" if plural == "classes" else plural.removesuffix("s")
    return f"{count:,} {singular if count == 1 else plural}"
