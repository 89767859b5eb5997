"""From a request to what the window draws. Runs on worker threads."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from segapp.core.errors import SegappError
from segapp.core.project import ImageLayer
from segapp.engine.cache import StageCache
from segapp.render.display import ChannelDisplay, Pixels, composite
from segapp.workspace.frame import OpenFrame, Region
from segapp.workspace.outcome import Outcome, Request

if TYPE_CHECKING:  # imported on the workers, so that the window need not wait for Numba and SciPy
    from segapp.analysis.result import Result
    from segapp.engine.editing.corrected import Corrected
    from segapp.workspace.shown import Shown

Pictures = tuple[tuple[Region, Pixels], ...]
"""What to draw and where, from the back to the front; the last is the analysed part."""


class Analyst:
    """Remembers what successive requests share, as values, so no thread waits for another."""

    def __init__(self) -> None:
        self.cache = StageCache(budget=3 << 29)
        self._pictures = StageCache(most_entries=2)
        self._shown: dict[str, tuple[object, Shown]] = {}
        """Each layer as it was last analysed, with what it was made from."""
        self._strokes: Corrected | None = None

    def pictures(self, frame: OpenFrame, z: int, displays: tuple[ChannelDisplay, ...]) -> Pictures:
        return self._pictures(_pictures, frame, z, displays)

    def analyse(self, request: Request) -> Outcome:
        from segapp.workspace.overlays import other_layer_overlay, overlays_of

        picture = self.pictures(request.frame, request.z, request.displays)[-1][1]
        done = {request.layer_name: self._show(request)}
        shown = done[request.layer_name][1]
        overlays, hidden = [], request.view.hidden_layers
        for number, layer in enumerate(request.project.layers):
            if layer.name not in done and layer.name not in hidden:
                with suppress(SegappError):  # its fault is told once it is worked on
                    done[layer.name] = self._show(replace(request, layer_name=layer.name))
                    overlays.append(other_layer_overlay(done[layer.name][1], request.z, number))
        self._shown = done
        if request.layer_name not in hidden:
            overlays += overlays_of(request, shown, picture, lambda: self._strokes_of(shown.result))
        used = shown.result.segmentation.used or shown.result.pipeline.used
        counts = {name: int((s.result.sizes > 0).sum()) for name, (_, s) in done.items()}
        return Outcome(request, shown, shown.colours, tuple(overlays), used, counts)

    def result(self, request: Request) -> "Result":
        """The layer that is being worked on, in the part of the frame that is analysed live."""
        from segapp.analysis.result import Result
        from segapp.analysis.segmentation import segmentation_of

        frame, edits = request.frame, request.layer.edits_at(request.frame.t)
        made_from, shown = self._shown.get(request.layer_name, (None, None))
        if shown and made_from == _made_from(request):
            return shown.result.with_edits(edits)
        return Result(
            segmentation_of(frame.whole, self.layer(request), frame.box, self.cache), edits
        )

    def layer(self, request: Request) -> ImageLayer:
        """With the one channel that a model takes in all frames of a film."""
        from segapp.analysis.channels import with_one_channel

        return with_one_channel(request.layer, request.frame.whole, self.cache)

    def _show(self, request: Request) -> "tuple[object, Shown]":
        from segapp.workspace.shown import show

        start, result = time.perf_counter(), self.result(request)
        _, last = self._shown.get(request.layer_name, (None, None))
        if last and last.result.segmentation is result.segmentation:
            return _made_from(request), last.under_other_edits(result)
        return _made_from(request), show(result, last, time.perf_counter() - start)

    def _strokes_of(self, result: "Result") -> "Corrected":
        from segapp.engine.editing.corrected import no_strokes

        known, box = self._strokes, result.segmentation.box
        start = known if known and known.place == box else no_strokes(box)
        self._strokes = strokes = start.following(result.edits)
        return strokes


def _made_from(request: Request) -> object:
    layer = request.layer
    return request.frame, layer.inputs, layer.spec.classes, layer.saved.get(request.frame.t)


def _pictures(frame: OpenFrame, z: int, displays: tuple[ChannelDisplay, ...]) -> Pictures:
    return tuple((region, composite(plane, displays)) for region, plane in frame.planes_at(z))
