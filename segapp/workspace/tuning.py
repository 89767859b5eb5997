"""Tuning by showing: comparing with a true mask, fitting settings to it, and teaching a model."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from segapp.core.arrays import Labels
from segapp.core.errors import ImageError
from segapp.core.model import Model
from segapp.core.project import Entry
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.io.labels import read_labels
from segapp.io.models import preset
from segapp.io.opening import open_source
from segapp.workspace.corrections import Corrections
from segapp.workspace.outcome import Request
from segapp.workspace.workspace import Workspace

if TYPE_CHECKING:
    from segapp.engine.search import Fit


class Tuning:
    def __init__(self, workspace: Workspace, corrections: Corrections) -> None:
        self._workspace, self._runner = workspace, workspace.add_runner()
        workspace.started.connect(self._runner.cancel)
        corrections.edited.connect(self._follow_strokes)

    def compare_with(self, path: Path) -> None:
        workspace, frame = self._workspace, self._workspace.frame

        def show(truth: Labels) -> None:
            if workspace.frame is frame:
                workspace.truth = truth
                workspace.set_view(name="errors")

        if frame:
            self._runner.submit(
                f"Reading {path.name}", lambda: read_labels(path, frame.volume.shape, frame.t), show
            )

    def fit(self) -> None:
        """Search the settings that come nearest to the true mask, or else to the corrected one."""
        workspace, request = self._workspace, self._workspace.request()

        def search(request: Request) -> "Fit":
            from segapp.engine.modes import make_pipeline
            from segapp.engine.search import fit_settings

            result, model = workspace.analyst.result(request), request.project.model
            if request.truth is None and not result.edits:
                raise ImageError(
                    "There is nothing to fit to. Correct the result, or load a mask, first."
                )
            truth = result.stack if request.truth is None else request.truth
            volume, cache = result.pipeline.volume, workspace.analyst.cache
            return fit_settings(
                lambda settings: make_pipeline(volume, settings, model, cache),
                request.settings,
                truth,
            )

        def adopt(fit: "Fit") -> None:
            workspace.adopt(fit.settings, workspace.project.model)
            name = "mean F1" if fit.settings.mode == "objects" else "covering"
            workspace.informed.emit(
                f"Without corrections, the {name} was {fit.before:.3f} and is now {fit.after:.3f}."
            )

        if request:
            self._runner.submit("Fitting", lambda: search(request), adopt)

    def teach(self) -> None:
        """Learn from the result on show and from all corrected or approved images."""
        workspace, request = self._workspace, self._workspace.request()

        def adopt(model: Model) -> None:
            workspace.adopt(model.settings, model)
            workspace.informed.emit(
                "The model now segments every image. Save it from the Learn menu."
            )

        if request:
            self._runner.submit("Learning", lambda: self._teach(request, from_strokes=False), adopt)

    def learn_from_strokes(self, is_on: bool) -> None:
        """While on, the classes follow each stroke."""
        self._workspace.set_view(show_strokes=is_on)
        self._follow_strokes()

    def _follow_strokes(self) -> None:
        workspace, request = self._workspace, self._workspace.request()
        if request is None or not request.view.show_strokes or request.settings.mode != "classes":
            return
        entries = request.project.entries
        edits = [edit for entry in entries for edit in entry.edits if edit.mode == "classes"]
        has_loaded_mask = not all(edit.by_hand for edit in edits)
        if not has_loaded_mask and len({int(edit.pins.max()) for edit in edits} - {0}) < 2:
            workspace.informed.emit("Paint a few strokes in each of two or more classes.")
            return

        def adopt(model: Model) -> None:
            if workspace.entry.edits == request.entry.edits:
                workspace.amend(replace(workspace.project, model=model))

        self._runner.submit("Learning", lambda: self._teach(request, from_strokes=True), adopt)

    def _teach(self, request: Request, from_strokes: bool) -> Model:
        from segapp.batch.frames import frame_result, frame_volume
        from segapp.engine.editing.corrected import strokes_of
        from segapp.engine.learning.teaching import teach_model

        project, frame, cache = request.project, request.frame, self._workspace.analyst.cache

        def example(entry: Entry, t: int) -> tuple[Volume, Labels]:
            is_shown = entry is request.entry and t == frame.t
            image = frame.image if is_shown else open_source(entry.source)
            volume = frame.volume if is_shown else image.volume(t)
            if from_strokes:
                volume = frame_volume(entry, volume, cache)
                return volume, strokes_of(entry.edits_for("classes", t), volume.shape)
            result = frame_result(project, entry, image, t, volume, cache)
            return result.pipeline.volume, result.stack

        examples = []
        for entry in project.entries:
            times = {edit.t for edit in entry.edits if edit.mode == request.settings.mode}
            if not from_strokes:
                times |= {frame.t} if entry is request.entry else {0} if entry.approved else set()
            examples += [example(entry, t) for t in sorted(times)]
        settings = request.settings
        if settings.mode == "objects":  # what was tuned for the last method would mislead the next
            settings = Settings(
                mode="objects", channels=settings.channels, edge_objects=settings.edge_objects
            )
        return teach_model(examples, settings, cache)


def use_preset(workspace: Workspace, name: str) -> None:
    """Loading a model imports the engine, which is too slow for the window's thread."""

    def adopt(model: Model) -> None:
        workspace.adopt(model.settings.replace(channels=workspace.settings.channels), model)

    workspace.writing.submit("Loading the preset", lambda: preset(name), adopt)
