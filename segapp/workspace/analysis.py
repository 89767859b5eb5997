"""From what the user has chosen to what the window draws. Runs on the analysis thread."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from segapp.core.arrays import Array
from segapp.core.settings import FIELDS, Settings
from segapp.engine.cache import StageCache
from segapp.render.display import ChannelDisplay, Pixels, composite
from segapp.render.layers import Layer
from segapp.render.palette import COLOURS
from segapp.render.views import View, method_layers, segment_layer
from segapp.workspace.frame import Frame

if TYPE_CHECKING:
    from segapp.engine.result import Result
    from segapp.render.colouring import Colouring


@dataclass(frozen=True)
class Request:
    frame: Frame
    settings: Settings
    z: int
    displays: tuple[ChannelDisplay, ...]
    view: View


@dataclass(frozen=True, eq=False)
class Outcome:
    request: Request
    result: "Result"
    colours: Array
    """RGB for each label."""
    layers: list[Layer]
    used: dict[str, Any]
    """The value of each setting that applies, as it was worked out."""
    seconds: float

    @property
    def summary(self) -> str:
        count, nodes = len(self.colours) - 1, len(self.result.pipeline.superpixels)
        found = counted(count, self.request.settings.mode)
        return f"{found} · {counted(nodes, 'superpixels')} · {self.seconds * 1000:,.0f} ms"


def counted(count: int, plural: str) -> str:
    singular = "class" if plural == "classes" else plural.removesuffix("s")
    return f"{count:,} {singular if count == 1 else plural}"


class Analyst:
    """Holds what successive requests share: the stages' cache, and the last colours."""

    def __init__(self) -> None:
        self._cache = StageCache()
        self._pictures = StageCache(most_entries=2)
        self._last: tuple[Result, Colouring, float] | None = None

    def picture(self, frame: Frame, z: int, displays: tuple[ChannelDisplay, ...]) -> Pixels:
        """The image as it is displayed. Safe to call from any thread."""
        return self._pictures(_picture, frame, z, displays)

    def analyse(self, request: Request) -> Outcome:
        result, colouring, seconds = self._segment(request)
        pipeline, z, view = result.pipeline, request.z, request.view
        colours = COLOURS[colouring.choices]
        picture = self.picture(request.frame, z, request.displays)
        layers: list[Layer]
        if view.name in ("segments", "side by side"):
            layers = [segment_layer(pipeline.labels[z], colours, picture, view)]
        else:
            layers = method_layers(pipeline, pipeline.superpixel_labels[z], picture, view)
        names = [name for name, field in FIELDS.items() if field.applies(request.settings)]
        return Outcome(request, result, colours, layers, pipeline.resolve(names), seconds)

    def _segment(self, request: Request) -> "tuple[Result, Colouring, float]":
        # Imported here, on the worker, so that the window need not wait for Numba and SciPy.
        from segapp.engine.pipeline import Pipeline
        from segapp.engine.result import Result
        from segapp.render.colouring import colour_labels

        volume, last = request.frame.volume, self._last
        if last and (last[0].pipeline.volume, last[0].pipeline.settings) == (
            volume,
            request.settings,
        ):
            return last
        start = time.perf_counter()
        result = Result(request.frame.image, Pipeline(volume, request.settings, self._cache))
        colouring = colour_labels(result.pipeline.runs, result.pipeline.labels, last and last[1])
        self._last = result, colouring, time.perf_counter() - start
        return self._last


def _picture(frame: Frame, z: int, displays: tuple[ChannelDisplay, ...]) -> Pixels:
    return composite(frame.volume.data[z], displays)


def warm_up() -> None:
    """Load, or on the very first launch compile, what a first result needs."""
    from segapp.core.volume import Volume
    from segapp.engine.pipeline import Pipeline
    from segapp.render.colouring import colour_labels

    noise = np.random.default_rng(0).integers(0, 255, (1, 64, 64, 3), np.uint8)
    pipeline = Pipeline(Volume(noise, ("r", "g", "b"), is_rgb=True), Settings(n_clusters=2))
    colour_labels(pipeline.runs, pipeline.labels, None)
