"""The film on show, linked in the background, and the user's edits of its links."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from segapp.core.edits import Voxel
from segapp.core.errors import SegappError
from segapp.core.links import LinkKind, Sighting
from segapp.core.relations import id_owners, related
from segapp.workspace.events import Event
from segapp.workspace.outcome import Request

if TYPE_CHECKING:
    from segapp.analysis.film import Film, Memory
    from segapp.analysis.trajectories import Trajectories
    from segapp.workspace.workspace import Workspace

_DOUBTFUL = 0.3


class Tracking:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace, self._runner = workspace, workspace.add_runner()
        self.pointed_out: Event[[Voxel]] = Event()
        """A place that should be brought into view."""
        self._memory: Memory = {}
        self._remembered: object = None
        self._asked: object = None
        self._reviewed: set[tuple[object, ...]] = set()
        workspace.project_changed.connect(self._stop_if_outdated)
        workspace.analysing.changed.connect(self._link_if_due)
        workspace.frame_changed.connect(self._forget_other_film)

    @property
    def applies(self) -> bool:
        """Whether the layer's objects are followed through time. A slide's are, on export only."""
        frame, traits = self._workspace.frame, self._workspace.settings.traits
        if frame is None or frame.is_part or frame.image.planes_per_time > 1:
            return False
        return frame.image.sizes["T"] > 1 and traits.has_background

    @property
    def layer_name(self) -> str:
        """Of the layer whose links these are. Cells go with their nuclei."""
        return id_owners(self._workspace.project.layers)[self._workspace.layer.name]

    @property
    def paths(self) -> "Trajectories | None":
        film = self._workspace.tracks.film
        return film.paths.get(self.layer_name) if film and self.applies else None

    def choose(self, track: int, t: int | None = None) -> None:
        """With a time, go to where the track is then, or else to its nearest sighting."""
        workspace, paths = self._workspace, self.paths
        workspace.set_tracks(chosen=track)
        rows = paths.rows_of(track) if paths else slice(0)
        if paths and t is not None and len(paths.t[rows]):
            row = rows.start + int(abs(paths.t[rows] - t).argmin())
            z, y, x = (paths.place[row] + 0.5).tolist()
            workspace.go_to_plane(int(z))
            workspace.go_to_time(int(paths.t[row]))
            self.pointed_out.emit((z, y, x))

    def go_to_doubtful(self) -> None:
        """The most doubtful link that has not been looked at."""
        if (paths := self.paths) is None:
            return
        rows = np.flatnonzero(paths.doubt > _DOUBTFUL)
        rows = rows[np.argsort(-paths.doubt[rows], kind="stable")]
        keys = {row: (paths.t[row], *paths.place[row].round()) for row in rows.tolist()}
        left = [row for row, key in keys.items() if key not in self._reviewed]
        if not left:
            self._reviewed.clear()
            self._workspace.informed.emit("There are no more doubtful links.")
            return
        row, track = left[0], int(paths.track[left[0]])
        self._reviewed.add(keys[row])
        self.choose(track, int(paths.t[row]))
        self._workspace.informed.emit(
            f"Track {track} {_happening(paths, row)}. {len(left) - 1:,} more are doubtful."
        )

    def edit(self, kind: LinkKind, sightings: Sequence[Sighting]) -> None:
        from segapp.analysis.relinking import link_edit

        workspace, film, name = self._workspace, self._workspace.tracks.film, self.layer_name
        if not workspace.may_change(whole_image=False):
            return
        if film is None or name not in film.paths:
            workspace.informed.emit("The frames are still being linked.")
            return
        try:
            edit = link_edit(film, name, kind, sightings)
        except SegappError as error:
            workspace.informed.emit(str(error))
            return
        entry = workspace.entry
        workspace.commit_entry(entry.with_work(name, links=(*entry.work_on(name).links, edit)))

    def clear(self) -> None:
        if self._workspace.may_change(whole_image=False):
            self._workspace.commit_entry(self._workspace.entry.with_work(self.layer_name, links=()))

    def _forget_other_film(self) -> None:
        frame = self._workspace.frame
        if frame and self._remembered != (seen := (frame.image, frame.whole.area)):
            self._runner.cancel()
            self._memory, self._remembered, self._asked, self._reviewed = {}, seen, None, set()
            self._workspace.tracks = replace(self._workspace.tracks, film=None, chosen=0)

    def _stop_if_outdated(self) -> None:
        """The frame on show comes first. Frames that are done and still hold are remembered."""
        request = self._workspace.request() if self._runner.busy else None
        if request and _wanted(request) != self._asked:
            self._runner.cancel()
            self._asked = None

    def _link_if_due(self) -> None:
        workspace = self._workspace
        request = workspace.request() if self.applies and not workspace.analysing.busy else None
        is_shown = (
            request and workspace.outcome and workspace.outcome.request.project is request.project
        )
        if request and is_shown and not request.is_draft and _wanted(request) != self._asked:
            self._asked = _wanted(request)
            work = partial(self._link, request, self._memory)
            self._runner.submit("Linking the frames", work, self._adopt)

    def _link(self, request: Request, memory: "Memory") -> "Film":
        from segapp.analysis.film import Film

        specs = related(request.project.layers, [request.layer_name])
        layers = [self._workspace.analyst.layer(request.about(spec.name)) for spec in specs]
        # Gates change no id, so they are left out, and move without the film being made again.
        bare = [replace(layer, spec=replace(layer.spec, gates=())) for layer in layers]
        return Film(request.frame.whole, bare, memory=memory)

    def _adopt(self, film: "Film") -> None:
        """The chosen object stays chosen, though its id may change."""
        before, chosen = self.paths, self._workspace.tracks.chosen
        after, frame = film.paths.get(self.layer_name), self._workspace.frame
        if before and after and frame and len(before.t[rows := before.rows_of(chosen)]):
            row = rows.start + int(abs(before.t[rows] - frame.t).argmin())
            there = after.rows_at(int(before.t[row]))
            away = np.linalg.norm(after.place[there] - before.place[row], axis=1)
            chosen = int(after.track[there[away.argmin()]]) if len(there) else 0
        self._workspace.set_tracks(film=film, chosen=chosen)


def _wanted(request: Request) -> object:
    specs = related(request.project.layers, [request.layer_name])
    layers = [request.about(spec.name).layer for spec in specs]
    return [(x.spec.name, x.inputs, x.spec.within, x.edits, x.links) for x in layers]


def _happening(paths: "Trajectories", row: int) -> str:
    t, before = int(paths.t[row]), int(paths.previous[row])
    if paths.is_first[row] and before >= 0:
        return f"is a daughter of {paths.track[before]} in frame {t}"
    if paths.is_first[row] and t:
        return f"appears in frame {t}"
    if row + 1 == paths.rows_of(int(paths.track[row])).stop and row not in paths.previous:
        return f"ends in frame {t}"
    return f"goes on from frame {paths.t[before]} to frame {t}" if before >= 0 else "begins here"
