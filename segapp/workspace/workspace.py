"""The state behind the window, and the commands that change it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from segapp.core.arrays import Labels
from segapp.core.errors import SegappError, SettingsError
from segapp.core.model import Model
from segapp.core.project import Entry, Project
from segapp.core.settings import Settings
from segapp.core.volume import channel_indices
from segapp.render.display import ChannelDisplay
from segapp.render.views import View
from segapp.workspace.analysis import Analyst, Pictures
from segapp.workspace.events import Event
from segapp.workspace.frame import Frame, Region, load_frame
from segapp.workspace.history import History
from segapp.workspace.outcome import Outcome, Request
from segapp.workspace.runner import Post, Runner
from segapp.workspace.warm_up import warm_up


class Workspace:
    """Commands return at once; the events tell when their results have arrived.

    A command that fails leaves the image and the result as they were.
    """

    def __init__(self, post: Post) -> None:
        self.project, self.index, self.history = Project(), 0, History()
        self.frame: Frame | None = None
        self.z = 0
        self.displays: tuple[ChannelDisplay, ...] = ()
        self.view = View()
        self.truth: Labels | None = None
        self.pictures: Pictures = ()
        self.outcome: Outcome | None = None
        self.gesture: object = None
        """Set to any new object while a slider is held, so that the drag is one step to undo."""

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
        self._warming = Runner(post)
        self._in_view: Region | None = None
        self._is_warm = self._has_warmed = False

    def add_runner(self, keep_all: bool = False) -> Runner:
        runner = Runner(self.post, keep_all)
        runner.failed.connect(self.failed.emit)
        runner.changed.connect(self.runner_changed.emit)
        self.runners.append(runner)
        return runner

    @property
    def settings(self) -> Settings:
        return self.project.settings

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

        def begin(frame: Frame) -> None:
            self.project, self.history = project, History()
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

    def reread(self, **changes: Any) -> None:
        """Read the image in another way. Work that no longer fits is set aside, undoably."""
        entry, index = self.entry, self.index
        source = replace(entry.source, **changes)
        entry = (
            replace(entry, source=source) if set(changes) == {"pixel_size_um"} else Entry(source)
        )

        def adopt(frame: Frame) -> None:
            if self.entry.edits and not entry.edits:
                self.informed.emit(
                    "Your corrections do not fit the image read this way. Undo brings them back."
                )
            self.history.record((self.project, index))
            self.project = self.project.with_entry(index, **vars(entry))
            self._show_frame(index, frame)

        self._load(entry, self.frame.t if self.frame else 0, adopt)

    def go_to_time(self, t: int) -> None:
        self._load(self.entry, t, partial(self._show_frame, self.index))

    def look_at(self, region: Region) -> None:
        """Of a large image, analyse what has come into view."""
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

    def change(self, **changes: object) -> None:
        """Change some settings. An impossible value is reported, and changes nothing."""
        try:
            self.adopt(self.settings.replace(**changes), self.project.model)
        except SegappError as error:
            self.failed.emit(error)
            self.project_changed.emit()

    def adopt(self, settings: Settings, model: Model | None) -> None:
        if self.frame:
            channel_indices(self.frame.image.channel_names, settings.channels)
        if (settings, model) != (self.settings, self.project.model):
            project = replace(self.project, settings=settings)
            self.commit(project if model is project.model else project.with_method(settings, model))

    def commit(self, project: Project) -> None:
        """Make a change that can be undone."""
        self.history.record((self.project, self.index), self.gesture)
        self.amend(project)

    def amend(self, project: Project) -> None:
        """Make a change that belongs to the last step."""
        self.project = project
        self.project_changed.emit()
        if self.frame and not self.frame.suits(self.entry):
            self.go_to_time(self.frame.t)
        else:
            self._analyse()

    def undo(self, forward: bool = False) -> None:
        if state := self.history.step(self.project, forward):
            project, index = state
            # Scenes that were opened since then stay in the list.
            added = self.project.entries[len(project.entries) :]
            self.index = index
            self.amend(replace(project, entries=project.entries + added))

    def request(self) -> Request | None:
        """All that decides what is shown, as it stands now."""
        if self.frame is None or not self.frame.suits(self.entry):
            return None
        return Request(
            self.project, self.entry, self.frame, self.z, self.displays, self.view, self.truth
        )

    def close(self) -> None:
        """What is being written is finished first."""
        self.writing.finish()
        for runner in (*self.runners, self._warming):
            runner.cancel()
        for runner in (*self.runners, self._warming):
            runner.close()

    def _load(
        self, entry: Entry, t: int, done: Callable[[Frame], object], reuse: bool = True
    ) -> None:
        read = partial(load_frame, entry, t, self._in_view, self.frame if reuse else None)
        self.loading.submit(f"Opening {entry.source.path.name}", read, done)

    def _show_frame(self, index: int, frame: Frame) -> None:
        last, self.index, self.frame = self.frame, index, frame
        is_new = last is None or last.image is not frame.image
        if self.entry.fingerprint != frame.fingerprint:
            self.project = self.project.with_entry(index, fingerprint=frame.fingerprint)
        if last is None or is_new or (last.t, last.region) != (frame.t, frame.region):
            self.truth = None
        if is_new:
            for runner in (self.analysing, self.painting, self.detailing):
                runner.cancel()
            self.z, self.displays = frame.volume.shape[0] // 2, frame.displays
            self.pictures, self.outcome, self._in_view = (), None, None
            self._drop_missing_channels(frame)
        self.frame_changed.emit()
        self.project_changed.emit()
        if is_new:
            self.outcome_changed.emit()
            for note in frame.image.notes:
                self.informed.emit(note)
        self._repaint()

    def _drop_missing_channels(self, frame: Frame) -> None:
        try:
            channel_indices(frame.image.channel_names, self.settings.channels)
        except SettingsError as error:
            self.project = replace(self.project, settings=self.settings.replace(channels="all"))
            self.informed.emit(f"{error} All channels are analysed.")

    def _repaint(self) -> None:
        if self.frame:
            paint = partial(self.analyst.pictures, self.frame, self.z, self.displays)
            self.painting.submit("Drawing", paint, self._show_pictures)
            self._analyse()

    def _show_pictures(self, pictures: Pictures) -> None:
        self.pictures = pictures
        self.picture_changed.emit()

    def _analyse(self) -> None:
        if request := self.request():
            starting = "Starting the engine (the very first launch takes about 10 s)"
            activity = "Segmenting" if self._is_warm else starting
            self.analysing.submit(activity, partial(self.analyst.analyse, request), self._show)

    def _show(self, outcome: Outcome) -> None:
        self.outcome, self._is_warm = outcome, True
        self.warm_up()
        self.outcome_changed.emit()
