"""What the window asks of the analysis, and what it gets."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from segapp.core.arrays import Array, Ints, Labels
from segapp.core.project import Entry, Project
from segapp.core.settings import Settings
from segapp.render.display import ChannelDisplay
from segapp.render.layers import Layer
from segapp.render.views import View
from segapp.workspace.frame import Frame

if TYPE_CHECKING:
    from segapp.engine.result import Result


@dataclass(frozen=True, eq=False)
class Request:
    project: Project
    entry: Entry
    frame: Frame
    z: int
    displays: tuple[ChannelDisplay, ...]
    view: View
    truth: Labels | None

    @property
    def settings(self) -> Settings:
        return self.project.settings


@dataclass(frozen=True, eq=False)
class Outcome:
    request: Request
    result: "Result"
    working: Labels
    """The labels on show, which later edits change in place. `numbering` gives their final ids."""
    numbering: Ints
    colours: Array
    """RGB for each working id."""
    layers: list[Layer]
    used: dict[str, Any]
    """The value of each setting that has an effect, as it was worked out."""
    seconds: float

    def label_at(self, z: int, pixel: tuple[int, int]) -> int:
        return int(self.numbering.take(self.working[z][pixel], mode="clip"))

    @property
    def summary(self) -> str:
        pipeline, image = self.result.pipeline, self.request.frame.image
        found = counted(int(self.numbering.max()), self.request.settings.mode)
        parts = [found + " in the marked part" * self.request.frame.is_part]
        if len(pipeline.channels) == 1 < len(pipeline.chosen_channels) and pipeline.model:
            parts.append(f"from {image.channel_names[pipeline.channels[0]]}")
        if self.result.is_saved:  # its superpixels have not been made
            return " · ".join([*parts, "as saved"])
        superpixels = counted(len(pipeline.superpixels), "superpixels")
        return " · ".join([*parts, superpixels, f"{self.seconds * 1000:,.0f} ms"])


def counted(count: int, plural: str) -> str:
    singular = "class" if plural == "classes" else plural.removesuffix("s")
    return f"{count:,} {singular if count == 1 else plural}"
