"""From what the user has chosen to what the window draws. Runs on worker threads."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from segapp.core.errors import ImageError
from segapp.core.settings import FIELDS
from segapp.engine.cache import StageCache
from segapp.render.display import ChannelDisplay, Pixels, composite
from segapp.workspace.frame import Frame, Region
from segapp.workspace.outcome import Outcome, Request

if TYPE_CHECKING:  # imported on the workers, so that the window need not wait for Numba and SciPy
    from segapp.engine.editing.editor import Editor
    from segapp.engine.result import Result
    from segapp.workspace.shown import Shown

T = TypeVar("T")
Pictures = tuple[tuple[Region, Pixels], ...]
"""What to draw and where, from the back to the front; the last is the analysed part."""


class Analyst:
    """Holds what successive requests share: the stages' cache and the labels on show."""

    def __init__(self) -> None:
        self.cache = StageCache(budget=3 << 29)
        self._pictures = StageCache(most_entries=2)
        self._lock = threading.Lock()
        self._shown: Shown | None = None
        self._latest: tuple[object, Result] | None = None
        """The result on show with what it was made from, for other threads to read at any time."""
        self._seconds = 0.0

    def pictures(self, frame: Frame, z: int, displays: tuple[ChannelDisplay, ...]) -> Pictures:
        return self._pictures(_pictures, frame, z, displays)

    def analyse(self, request: Request) -> Outcome:
        from segapp.workspace.overlays import overlay

        picture = self.pictures(request.frame, request.z, request.displays)[-1][1]
        with self._lock:
            shown = self._update(request)
            result, numbering = shown.result, shown.numbering()
            colours = shown.colours(request.project.classes)
            layers = overlay(request, shown, colours, picture)
            used = result.pipeline.resolve(filter(result.pipeline.uses, FIELDS))
            return Outcome(
                request, result, shown.labels, numbering, colours, layers, used, self._seconds
            )

    def result(self, request: Request) -> "Result":
        """Leaves the labels on show as they are, for the user may have gone on since `request`."""
        from segapp.batch.frames import frame_result

        project, entry, frame, latest = request.project, request.entry, request.frame, self._latest
        if latest and latest[0] == _inputs(request):
            edits = entry.edits_for(project.settings.mode, frame.t)
            return latest[1].with_edits(edits, project.class_names)
        return frame_result(project, entry, frame.image, frame.t, frame.volume, self.cache)

    def with_editor(self, request: Request, gesture: "Callable[[Editor], T]") -> T:
        """Work out a gesture on the labels as they stand."""
        from segapp.engine.editing.editor import Editor

        if request.frame.is_part:
            raise ImageError(
                "An image that is done in tiles cannot be corrected by hand. Choose a coarser "
                "resolution in the Image tab."
            )
        with self._lock:
            shown = self._update(request)
            return gesture(
                Editor(shown.result.pipeline, shown.corrected, request.frame.t, request.z)
            )

    def _update(self, request: Request) -> "Shown":
        from segapp.workspace.shown import Shown

        start, inputs = time.perf_counter(), _inputs(request)
        result = self.result(request)
        if self._shown and self._latest and self._latest[0] == inputs:
            self._shown.follow(result)
        else:
            self._shown = Shown(result, self._shown)
            self._seconds = time.perf_counter() - start
        self._latest = inputs, result
        return self._shown


def _inputs(request: Request) -> object:
    """All that decides the labels before their edits."""
    saved = request.project.saved_masks(request.entry).get(request.frame.t)
    return request.frame, request.project.inputs(request.entry), id(saved)


def _pictures(frame: Frame, z: int, displays: tuple[ChannelDisplay, ...]) -> Pictures:
    planes = *frame.backdrops, (frame.region, frame.volume.data[z])
    return tuple((region, composite(plane, displays)) for region, plane in planes)
