"""The state behind the window, and the commands that change it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from segapp.core.errors import SegappError, SettingsError
from segapp.core.project import Entry, Project, Source
from segapp.core.settings import Settings
from segapp.core.volume import channel_indices
from segapp.render.display import ChannelDisplay, Pixels
from segapp.render.views import View
from segapp.workspace.analysis import Analyst, Outcome, Request, warm_up
from segapp.workspace.events import Event
from segapp.workspace.frame import Frame, load_frame
from segapp.workspace.runner import Post, Runner


class Workspace:
    """Commands return at once; the events tell when their results have arrived.

    A command that fails leaves the image and the result as they were.
    """

    def __init__(self, post: Post) -> None:
        self.project, self.index = Project(), 0
        self.frame: Frame | None = None
        self.z = 0
        self.displays: tuple[ChannelDisplay, ...] = ()
        self.view = View()
        self.picture: Pixels | None = None
        self.outcome: Outcome | None = None

        self.project_changed: Event[[]] = Event()
        self.frame_changed: Event[[]] = Event()
        self.picture_changed: Event[[]] = Event()
        self.outcome_changed: Event[[]] = Event()
        self.failed: Event[[Exception]] = Event()
        self.informed: Event[[str]] = Event()

        self.loading, self.painting, self.analysing, self.detailing = (
            Runner(post) for _ in range(4)
        )
        self.writing = Runner(post, keep_all=True)
        self.runners = [self.writing, self.loading, self.analysing, self.painting, self.detailing]
        for runner in self.runners:
            runner.failed.connect(self.failed.emit)
        self.analyst = Analyst()
        self._is_warm = False

    @property
    def settings(self) -> Settings:
        return self.project.settings

    @property
    def busy(self) -> bool:
        return any(runner.busy for runner in self.runners)

    def warm_up(self) -> None:
        self.analysing.submit("", warm_up)

    def open(self, path: Path, settings: Settings | None = None) -> None:
        """Start on another image, with the present settings unless others are given."""
        project = Project((Entry(Source(path.absolute())),), settings or self.settings)
        self._load(project, 0, t=0, reuse=False)

    def reread(self, **changes: Any) -> None:
        """Read the image with another scene, axes or pixel size."""
        if self.frame:
            source = replace(self.frame.source, **changes)
            self._load(self.project.with_entry(self.index, source=source), self.index, self.frame.t)

    def go_to_time(self, t: int) -> None:
        self._load(None, self.index, t)

    def go_to_plane(self, z: int) -> None:
        self.z = z
        self._repaint()

    def set_displays(self, displays: tuple[ChannelDisplay, ...]) -> None:
        self.displays = displays
        self._repaint()

    def set_view(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)
        self._analyse()

    def change(self, **changes: object) -> None:
        """Change some settings. An impossible value is reported, and changes nothing."""
        try:
            self.adopt(self.settings.replace(**changes))
        except SegappError as error:
            self.failed.emit(error)
            self.project_changed.emit()

    def adopt(self, settings: Settings) -> None:
        if self.frame:
            channel_indices(self.frame.image.channel_names, settings.channels)
        if settings != self.settings:
            self.project = replace(self.project, settings=settings)
            self.project_changed.emit()
            self._analyse()

    def request(self) -> Request | None:
        """All that decides what is shown, as it stands now."""
        if self.frame is None:
            return None
        return Request(self.frame, self.settings, self.z, self.displays, self.view)

    def close(self) -> None:
        for runner in self.runners:
            runner.close()

    def _load(self, project: Project | None, index: int, t: int, reuse: bool = True) -> None:
        source = (project or self.project).entries[index].source
        self.loading.submit(
            f"Opening {source.path.name}",
            partial(load_frame, source, t, self.frame if reuse else None),
            partial(self._show_frame, project, index),
        )

    def _show_frame(self, project: Project | None, index: int, frame: Frame) -> None:
        is_new = self.frame is None or self.frame.image is not frame.image
        self.project, self.index, self.frame = project or self.project, index, frame
        if is_new:
            self.analysing.cancel()
            self.painting.cancel()
            self.z, self.displays = frame.volume.shape[0] // 2, frame.displays
            self.picture = self.outcome = None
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
            paint = partial(self.analyst.picture, self.frame, self.z, self.displays)
            self.painting.submit("Drawing", paint, self._show_picture)
            self._analyse()

    def _show_picture(self, picture: Pixels) -> None:
        self.picture = picture
        self.picture_changed.emit()

    def _analyse(self) -> None:
        if request := self.request():
            starting = "Starting the engine (the very first launch takes about 15 s)"
            activity = "Segmenting" if self._is_warm else starting
            self.analysing.submit(activity, partial(self.analyst.analyse, request), self._show)

    def _show(self, outcome: Outcome) -> None:
        self.outcome, self._is_warm = outcome, True
        self.outcome_changed.emit()
