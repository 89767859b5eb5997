"""From a request to what the window draws. Runs on worker threads."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

from segapp.core.errors import SegappError
from segapp.core.project import ImageLayer
from segapp.core.relations import (
    check_sources,
    dependents,
    id_owners,
    in_order,
    related,
    with_needs,
)
from segapp.engine.cache import StageCache
from segapp.render.display import ChannelDisplay, Pixels, composite
from segapp.workspace.frame import OpenFrame, Region
from segapp.workspace.outcome import Outcome, Request

if TYPE_CHECKING:  # imported on the workers, so that the window need not wait for Numba and SciPy
    from segapp.analysis.result import Result
    from segapp.analysis.trajectories import Trajectories
    from segapp.engine.editing.corrected import Corrected
    from segapp.workspace.shown import Shown

_PATIENCE = 0.04  # seconds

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

    def recall(self, layer: str, shown: "Shown") -> None:
        """Labels whose colours the layer's next result takes over."""
        self._shown = self._shown | {layer: (None, shown)}

    def analyse(self, request: Request) -> Outcome:
        from segapp.workspace.gates import relate
        from segapp.workspace.overlays import other_layer_overlay, overlays_of
        from segapp.workspace.track_overlays import coloured_by_track, track_overlays

        picture = self.pictures(request.frame, request.z, request.displays)[-1][1]
        waiting = self._too_slow_to_follow(request)
        done = self._show_all(request, waiting)
        linked = self._linked(request, list(done))
        ids = {name: paths.ids[request.frame.t] for name, paths in linked.items()}
        done |= {n: (done[n][0], coloured_by_track(done[n][1], ids[n])) for n in ids}
        self._shown = done | {name: self._shown[name] for name in waiting}
        relations, faults = relate(request, {name: s.result for name, (_, s) in done.items()})
        results = {name: relations.result(name) for name in done}
        shown, result = done[request.layer_name][1], results[request.layer_name]
        overlays, hidden = [], request.view.hidden_layers
        for number, name in enumerate(layer.name for layer in request.project.layers):
            if name in done and name != request.layer_name and name not in hidden:
                overlays.append(
                    other_layer_overlay(done[name][1], results[name], request.z, number)
                )
        if request.layer_name not in hidden:
            overlays += overlays_of(
                request, shown, result, picture, lambda: self._strokes_of(result)
            )
            if paths := linked.get(request.layer_name):
                overlays += track_overlays(request, result, paths)
        used = result.segmentation.used
        if not used and request.settings.traits.is_cut:  # a mask that 0.1.0 saved
            used = result.pipeline.used
        counts = {name: int((made.sizes > 0).sum()) for name, made in results.items()}
        outcome = Outcome(
            request,
            shown,
            result,
            shown.colours,
            tuple(overlays),
            used,
            counts,
            faults,
            waiting,
            ids,
        )
        outcome.summary  # noqa: B018  (its gates are worked out here, and not on the window's thread)
        return outcome

    def result(self, request: Request) -> "Result":
        """The layer that is being worked on, in the part of the frame that is analysed live.

        It is as the tools see it, with the objects that gates drop.
        """
        made: dict[str, Result] = {}
        for spec in with_needs(request.project.layers, [request.layer_name]):
            made[spec.name] = self._make(request.about(spec.name), made)
        return made[request.layer_name]

    def layer(self, request: Request) -> ImageLayer:
        """With the one channel that a model takes in all frames of a film."""
        from segapp.analysis.channels import with_one_channel

        return with_one_channel(request.layer, request.frame.whole, self.cache)

    def _make(self, request: Request, made: Mapping[str, "Result"]) -> "Result":
        from segapp.analysis.checking import check_channels
        from segapp.analysis.making import segmentation_of
        from segapp.analysis.result import Result

        frame, film, layer = request.frame, request.tracks.film, request.layer
        made_from, shown = self._shown.get(request.layer_name, (None, None))
        if shown and made_from == _made_from(request):
            layer = film.as_made(self.layer(request), frame.t) if film else layer
            return shown.result.with_edits(layer.edits_at(frame.t))
        check_sources(with_needs(request.project.layers, [request.layer_name]))
        check_channels(request.layer.spec, frame.image, is_named=len(request.project.layers) > 1)
        layer = film.as_made(self.layer(request), frame.t) if film else self.layer(request)
        segmentation = segmentation_of(frame.whole, layer, frame.box, self.cache, made=made)
        return Result(segmentation, layer.edits_at(frame.t))

    def _linked(self, request: Request, names: list[str]) -> "dict[str, Trajectories]":
        """The tracks of each layer whose labels in this frame are those that were linked."""
        film, layers, linked = request.tracks.film, request.project.layers, {}
        for name, owner in id_owners(layers).items() if film else ():
            if film and name in names and owner in film.paths:
                needed = [self.layer(request.about(x.name)) for x in with_needs(layers, [owner])]
                if film.has_labels_of(needed, request.frame.t):
                    linked[name] = film.paths[owner]
        return linked

    def _too_slow_to_follow(self, request: Request) -> tuple[str, ...]:
        """During a drag, the layers that would hold up the one whose slider it is."""
        known, names = self._shown, dependents(request.project.layers, request.layer_name)
        return tuple(
            name
            for name in (names if request.is_draft else ())
            if name in known
            and known[name][1].seconds > _PATIENCE
            and known[name][0] != _made_from(request.about(name))
        )

    def _show_all(
        self, request: Request, left_out: tuple[str, ...]
    ) -> "dict[str, tuple[object, Shown]]":
        """The layers on show, and all that bear on them. Another's fault waits for its turn."""
        from segapp.workspace.shown import show

        layers, hidden = request.project.layers, request.view.hidden_layers
        wanted = related(
            layers, [request.layer_name, *(x.name for x in layers if x.name not in hidden)]
        )
        needed = [spec.name for spec in with_needs(layers, [request.layer_name])]
        made: dict[str, Result] = {}
        done: dict[str, tuple[object, Shown]] = {}
        for spec in in_order(wanted):
            if spec.name in left_out or not all(name in made for name in spec.needs):
                continue
            asked, start = request.about(spec.name), time.perf_counter()
            try:
                made[spec.name] = result = self._make(asked, made)
            except SegappError:
                if spec.name in needed:
                    raise
                continue
            _, last = self._shown.get(spec.name, (None, None))
            if last and last.result.segmentation is result.segmentation:
                shown = last.under_other_edits(result)
            else:
                shown = show(result, last, time.perf_counter() - start)
            done[spec.name] = _made_from(asked), shown
        return done

    def _strokes_of(self, result: "Result") -> "Corrected":
        from segapp.engine.editing.corrected import no_strokes

        known, box = self._strokes, result.segmentation.box
        start = known if known and known.place == box else no_strokes(box)
        self._strokes = strokes = start.following(result.edits)
        return strokes


def _made_from(request: Request) -> object:
    layer = request.layer
    saved = layer.saved.get(request.frame.t)
    film, mends = request.tracks.film, None
    if film and layer.spec.needs:  # a derived layer follows the mending of its sources too
        mends = list(film.passes[request.frame.t].mends.values())
    return request.frame, layer.inputs, layer.spec.classes, layer.spec.needs, saved, mends or None


def _pictures(frame: OpenFrame, z: int, displays: tuple[ChannelDisplay, ...]) -> Pictures:
    return tuple((region, composite(plane, displays)) for region, plane in frame.planes_at(z))
