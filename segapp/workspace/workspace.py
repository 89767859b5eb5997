"""The state behind the window, and the commands that change it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from segapp.core.arrays import Labels
from segapp.core.errors import SegappError
from segapp.core.layer import DEFAULT_NAME, LayerSpec
from segapp.core.model import Model
from segapp.core.project import Entry, ImageLayer, Project
from segapp.core.settings import Settings
from segapp.core.volume import channel_indices
from segapp.io.models import preset_name
from segapp.io.opening import open_source
from segapp.render.display import ChannelDisplay
from segapp.render.views import View
from segapp.workspace.analyst import Analyst, Pictures
from segapp.workspace.events import Event
from segapp.workspace.frame import OpenFrame, Region, load_frame
from segapp.workspace.glimpses import Glimpser, is_worth_a_glimpse
from segapp.workspace.history import History, State
from segapp.workspace.outcome import Outcome, Request, Tracks
from segapp.workspace.runner import Post, Runner
from segapp.workspace.tracking import Tracking
from segapp.workspace.warm_up import warm_up

_APPROVED = "This image is approved, so its mask stays as it is. Reopen it to change it."
_SETTINGS_REST = (
    "This image is approved, so its mask stays as it is. The change holds for the other images, "
    "and for this one once you reopen it."
)


class Workspace:
    """Commands return at once; the events tell when their results have arrived.

    A command that fails leaves the image and the result as they were.
    """

    def __init__(self, post: Post) -> None:
        self.project, self.index, self.history = Project(), 0, History()
        self._layer_name = ""
        self.frame: OpenFrame | None = None
        self.z = 0
        self.displays: tuple[ChannelDisplay, ...] = ()
        self.view = View()
        self.tracks = Tracks()
        self.truth: Labels | None = None
        self.pictures: Pictures = ()
        self.outcome: Outcome | None = None
        self._gesture: object = None

        self.started: Event[[]] = Event()
        """Another project has taken the place of the last."""
        self.project_changed: Event[[]] = Event()
        self.frame_changed: Event[[]] = Event()
        self.picture_changed: Event[[]] = Event()
        self.view_changed: Event[[]] = Event()
        self.outcome_changed: Event[[]] = Event()
        self.runner_changed: Event[[]] = Event()
        self.failed: Event[[Exception]] = Event()
        self.informed: Event[[str]] = Event()

        self.post, self.analyst = post, Analyst()
        self.runners: list[Runner] = []
        self.writing = self.add_runner(keep_all=True)
        self.loading, self.analysing = self.add_runner(), self.add_runner()
        self.painting, self.detailing = self.add_runner(), self.add_runner()
        self.analysing.failed.connect(self._drop_other_layer)
        self._warming = Runner(post)
        self._glimpser, self._glimpsing = Glimpser(), self.add_runner()
        self._whole: Outcome | None = None
        """The last that was no glimpse."""
        self._seen: Region | None = None
        self._in_view: Region | None = None
        self._is_warm = self._has_warmed = False
        self.tracking = Tracking(self)

    def add_runner(self, keep_all: bool = False) -> Runner:
        runner = Runner(self.post, keep_all)
        runner.failed.connect(self.failed.emit)
        runner.changed.connect(self.runner_changed.emit)
        self.runners.append(runner)
        return runner

    @property
    def layer(self) -> LayerSpec:
        """The one that is being worked on."""
        for layer in self.project.layers:
            if layer.name == self._layer_name:
                return layer
        return self.project.layers[0]

    @property
    def image_layer(self) -> ImageLayer:
        """That layer on the image on show."""
        return self.project.layer_on(self.entry, self.layer.name)

    @property
    def settings(self) -> Settings:
        return self.layer.settings

    @property
    def entry(self) -> Entry:
        return self.project.entries[self.index]

    @property
    def busy(self) -> bool:
        return any(runner.busy for runner in self.runners)

    def warm_up(self) -> None:
        if not self._has_warmed:
            self._has_warmed = True
            self._warming.submit("", warm_up)

    def start(self, project: Project, then: Callable[[], object] = lambda: None) -> None:
        """Put another project in place of this one, once its first image has opened."""

        def begin(frame: OpenFrame) -> None:
            self.project, self.history = project, History()
            self.view = replace(self.view, hidden_layers=frozenset())
            self._show_frame(0, frame)
            self.started.emit()
            then()

        self._load(project.entries[0], 0, begin, reuse=False)

    def go_to_image(self, index: int) -> None:
        if 0 <= index < len(self.project.entries):
            self._load(self.project.entries[index], 0, partial(self._show_frame, index))

    def go_to_scene(self, scene: int) -> None:
        """Each scene is an image of its own in the project, with its own corrections."""
        sources = [entry.source for entry in self.project.entries]
        wanted = replace(self.entry.source, scene=scene, axes=None, level=0)
        known = [i for i, s in enumerate(sources) if (s.path, s.scene) == (wanted.path, scene)]
        if not known:
            self.amend(replace(self.project, entries=(*self.project.entries, Entry(wanted))))
        self.go_to_image(known[0] if known else len(sources))

    def go_to_layer(self, name: str) -> None:
        if name != self.layer.name:
            self._layer_name, self.truth = name, None
            self.amend(self.project)

    def reread(self, **changes: Any) -> None:
        """Read the image in another way. Work that no longer fits is kept for when it does."""
        entry, index = self.entry, self.index
        source, t = replace(entry.source, **changes), self.frame.t if self.frame else 0
        if source == entry.source:
            return

        def read() -> OpenFrame:
            wanted = source
            if changes.get("axes"):  # the file's own axes are its own grid, even when typed
                own = open_source(replace(source, axes=None, stack="3d", level=0)).axes
                wanted = replace(source, axes=None) if changes["axes"].upper() == own else source
            return load_frame(entry.read_as(wanted), t, None, None, self.analyst.cache)

        def adopt(frame: OpenFrame) -> None:
            before = self.project.entries[index]
            after = before.read_as(frame.source)
            if before.approved and not after.approved and frame.source.grid == before.source.grid:
                self.informed.emit(_APPROVED)
                self.frame_changed.emit()
                return
            self.history.record(State(self.project, index, self.layer.name))
            self.project = self.project.with_entry(index, after)
            self._show_frame(index, frame)
            if before.has_work and frame.source.grid != before.source.grid:
                self.informed.emit(
                    "Your work on the image is kept, and returns when it is read as before."
                )

        self.loading.submit(f"Opening {source.path.name}", read, adopt)

    def go_to_time(self, t: int) -> None:
        self._load(self.entry, t, partial(self._show_frame, self.index))

    def look_at(self, region: Region) -> None:
        """Of a large image, analyse what has come into view."""
        self._seen = region if all(region) else None
        if self.frame and self.frame.is_part and region != self._in_view and all(region):
            self._in_view = region
            self.go_to_time(self.frame.t)

    def go_to_plane(self, z: int) -> None:
        self.z = z
        self._repaint()

    def set_displays(self, displays: tuple[ChannelDisplay, ...]) -> None:
        self.displays = displays
        self._repaint()

    def set_view(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)
        self.view_changed.emit()
        self._analyse()

    def set_tracks(self, **changes: Any) -> None:
        self.tracks = replace(self.tracks, **changes)
        self.set_view()

    def change(self, **changes: object) -> None:
        """Change some settings. An impossible value is reported, and changes nothing."""
        try:
            self.adopt(self.settings.replace(**changes), self.layer.model)
        except SegappError as error:
            self.failed.emit(error)
            self.project_changed.emit()

    def hold(self, is_held: bool) -> None:
        """All changes while a slider is held are one step to undo."""
        self._gesture = object() if is_held else None
        is_behind = self.analysing.busy or (self.outcome and self.outcome.is_partial)
        if not is_held and is_behind and not self._glimpsing.busy and (request := self.request()):
            self._analyse_whole(request)

    def reset_settings(self) -> None:
        """Back to those of the model, if there is one. It stays, and so do the channels."""
        model, settings = self.layer.active_model, self.settings
        usual = model.settings if model else Settings(mode=settings.mode)
        self.adopt(usual.replace(channels=settings.channels), self.layer.model)

    def adopt(self, settings: Settings, model: Model | None, layer: str | None = None) -> None:
        """Give a layer another method; by default the one that is being worked on."""
        spec = self.project.layer(layer) if layer else self.layer
        if self.frame and settings.channels != spec.settings.channels:
            channel_indices(self.frame.image.channel_names, settings.channels)
        if (settings, model) != (spec.settings, spec.model):
            self.commit(self.project.with_layer(spec.with_method(settings, model)))
            if self.frame and self.project.layer_on(self.entry, spec.name).is_approved:
                self.informed.emit(_SETTINGS_REST)

    def adopt_recipe(self, layers: tuple[LayerSpec, ...]) -> None:
        """A recipe that names no layers is for the one that is being worked on."""
        if [layer.name for layer in layers] == [DEFAULT_NAME]:
            self.adopt(keeping_channels(layers[0].settings, self.settings), layers[0].model)
            return
        known = {layer.name: layer.settings for layer in self.project.layers}
        if len(layers) == len(known) == 1:  # it takes the one layer's place, whatever its name
            known = {layers[0].name: self.settings}
        taken = tuple(
            replace(x, settings=keeping_channels(x.settings, known.get(x.name, x.settings)))
            for x in layers
        )
        self.commit(self.project.with_recipe(taken), layer=layers[0].name)

    def may_change(self, whole_image: bool) -> bool:
        """Whether the layer's mask, or those of all layers, may change. If not, say why."""
        is_frozen = bool(self.entry.approved) if whole_image else self.image_layer.is_approved
        if is_frozen:
            self.informed.emit(_APPROVED)
        return not is_frozen

    def commit_entry(self, entry: Entry) -> None:
        self.commit(self.project.with_entry(self.index, entry))

    def commit(self, project: Project, layer: str | None = None) -> None:
        """Make a change that can be undone, and go on to work on `layer` if one is named."""
        self.history.record(State(self.project, self.index, self.layer.name), self._gesture)
        self._layer_name = layer or self._layer_name
        self.amend(keeping_models(self.project, project))

    def amend(self, project: Project) -> None:
        """Make a change that belongs to the last step."""
        self.project = project
        self.project_changed.emit()
        if self.frame and not self.frame.suits(self.entry):
            self.go_to_time(self.frame.t)
        else:
            self._analyse()

    def undo(self, forward: bool = False) -> None:
        if state := self.history.step(State(self.project, self.index, self.layer.name), forward):
            project, self.index, self._layer_name = state
            # Scenes that were opened since then stay in the list.
            added = self.project.entries[len(project.entries) :]
            self.amend(replace(project, entries=project.entries + added))

    def request(self) -> Request | None:
        """All that decides what is shown, as it stands now."""
        if self.frame is None or not self.frame.suits(self.entry):
            return None
        shown = self.frame, self.z, self.displays, self.view, self.truth, self._gesture is not None
        return Request(self.project, self.entry, self.layer.name, *shown, self.tracks)

    def close(self) -> None:
        """What is being written is finished first."""
        self.writing.finish()
        for runner in (*self.runners, self._warming):
            runner.cancel()
        for runner in (*self.runners, self._warming):
            runner.close()

    def _load(
        self, entry: Entry, t: int, done: Callable[[OpenFrame], object], reuse: bool = True
    ) -> None:
        previous = self.frame if reuse else None
        read = partial(load_frame, entry, t, self._in_view, previous, self.analyst.cache)
        self.loading.submit(f"Opening {entry.source.path.name}", read, done)

    def _show_frame(self, index: int, frame: OpenFrame) -> None:
        last, self.index, self.frame = self.frame, index, frame
        is_new = last is None or last.image is not frame.image
        if frame.fingerprint not in ("", self.entry.fingerprint):
            entry = replace(self.entry, fingerprint=frame.fingerprint)
            self.project = self.project.with_entry(index, entry)
        if last is None or is_new or (last.t, last.region) != (frame.t, frame.region):
            self.truth = None
        if is_new:
            for runner in (self.analysing, self._glimpsing, self.painting, self.detailing):
                runner.cancel()
            self.z, self.displays = frame.volume.shape[0] // 2, frame.displays
            self.pictures, self.outcome, self._whole = (), None, None
            self._in_view = self._seen = None
        self.frame_changed.emit()
        self.project_changed.emit()
        if is_new:
            self.outcome_changed.emit()
            for note in frame.notes:
                self.informed.emit(note)
        if frame.suits(self.entry):
            self._repaint()
        else:  # its area has changed meanwhile
            self.go_to_time(frame.t)

    def _repaint(self) -> None:
        if self.frame:
            paint = partial(self.analyst.pictures, self.frame, self.z, self.displays)
            self.painting.submit("Drawing", paint, self._show_pictures)
            self._analyse()

    def _show_pictures(self, pictures: Pictures) -> None:
        self.pictures = pictures
        self.picture_changed.emit()

    def _analyse(self) -> None:
        request, last = self.request(), self._whole
        if request and last and is_worth_a_glimpse(request, last):
            self.analysing.cancel()
            glimpse = partial(self._glimpser.glimpse, request, last, self._seen)
            self._glimpsing.submit("", glimpse, partial(self._show_glimpse, request))
        elif request:
            self._glimpsing.cancel()
            self._analyse_whole(request)

    def _analyse_whole(self, request: Request) -> None:
        activity = "Segmenting" if self._is_warm else "Starting the engine (slowest the first time)"
        self.analysing.submit(activity, partial(self.analyst.analyse, request), self._show)

    def _show_glimpse(self, request: Request, outcome: Outcome | None) -> None:
        """The whole frame waits while a slider is held, since it would slow the next glimpse."""
        if outcome:
            self.outcome = outcome
            self.outcome_changed.emit()
        is_newest = request.project is self.project and request.view is self.view
        if is_newest and (self._gesture is None or outcome is None):
            self._analyse_whole(replace(request, is_draft=self._gesture is not None))

    def _drop_other_layer(self, error: Exception) -> None:
        """Its labels must not pass for those of a layer that could not be made."""
        if self.outcome and self.outcome.request.layer_name != self.layer.name:
            self.outcome = self._whole = None
            self.outcome_changed.emit()

    def _show(self, outcome: Outcome) -> None:
        self.outcome, self._whole, self._is_warm = outcome, outcome, True
        self.warm_up()
        self.outcome_changed.emit()


def keeping_channels(new: Settings, old: Settings) -> Settings:
    """A recipe or a model that says nothing about channels says "all"."""
    return new.replace(channels=old.channels) if new.channels == "all" else new


def keeping_models(before: Project, after: Project) -> Project:
    """A taught model that a change puts out of use becomes a spare one."""
    used = [layer.model for layer in after.layers]
    known = dict.fromkeys([*after.spare_models, *(layer.model for layer in before.layers)])
    spare = tuple(m for m in known if m and m not in used and preset_name(m) is None)
    return after if spare == after.spare_models else replace(after, spare_models=spare)
