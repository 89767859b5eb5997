"""Tuning by showing: comparing with a true mask, fitting settings to it, and teaching a model."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from segapp.analysis.frame import Frame
from segapp.core.arrays import Labels
from segapp.core.errors import ImageError
from segapp.core.model import Model, NetworkModel
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.io.labels import read_labels
from segapp.io.models import preset
from segapp.io.opening import open_source
from segapp.workspace.corrections import Corrections
from segapp.workspace.outcome import Request
from segapp.workspace.workspace import Workspace, keeping_channels, keeping_models

if TYPE_CHECKING:
    from segapp.engine.search import Fit

_NOTHING_LEARNED = (
    "Teaching did no better than what is in use, so nothing has changed. Check that Diameter fits "
    "your objects, delete the wrong ones, add more of the missed ones, and teach again."
)


class Tuning:
    def __init__(self, workspace: Workspace, corrections: Corrections) -> None:
        self._workspace, self._runner = workspace, workspace.add_runner()
        self._learned: Model | None = None
        """From the strokes so far. The next stroke's model is its successor."""
        workspace.started.connect(self._runner.cancel)
        corrections.edited.connect(self._follow_strokes)

    def compare_with(self, path: Path) -> None:
        workspace, frame = self._workspace, self._workspace.frame

        def show(truth: Labels) -> None:
            if workspace.frame is frame:
                workspace.truth = truth
                workspace.set_view(name="errors")

        def read() -> Labels:
            assert frame
            times = frame.image.sizes["T"]
            return read_labels(path, frame.whole.shape, frame.t, times)[frame.box].copy()

        if frame:
            self._runner.submit(f"Reading {path.name}", read, show)

    def fit(self) -> None:
        """Search the settings that come nearest to the true mask, or else to the corrected one."""
        workspace, request = self._workspace, self._workspace.request()

        def search(request: Request) -> "Fit":
            from segapp.engine.search import fit_settings

            result = workspace.analyst.result(request)
            if request.truth is None and not result.edits:
                raise ImageError(
                    "There is nothing to fit to. Correct the result, or load a mask, first."
                )
            truth = result.stack if request.truth is None else request.truth
            return fit_settings(result.segmentation.pipeline_with, request.settings, truth)

        def adopt(fit: "Fit") -> None:
            assert request
            self._adopt(request, fit.settings, request.layer.spec.model)
            name = "mean F1" if fit.settings.traits.has_background else "covering"
            workspace.informed.emit(
                f"Without corrections, the {name} was {fit.before:.3f} and is now {fit.after:.3f}."
            )

        if request:
            self._runner.submit("Fitting", lambda: search(request), adopt)

    def teach(self) -> None:
        """Learn from the result on show and from all corrected or approved images."""
        workspace, request = self._workspace, self._workspace.request()
        if request is None:
            return

        def adopt(model: Model) -> None:
            if _is_same_network(model, request.layer.spec.active_model):
                workspace.informed.emit(_NOTHING_LEARNED)
                return
            self._adopt(request, model.settings, model)
            workspace.informed.emit(
                "The model now segments every image. Save it from the Layer menu."
            )

        work = partial(_teach, request, workspace.analyst.cache, from_strokes=False)
        self._runner.submit("Learning", work, adopt)

    def learn_from_strokes(self, is_on: bool) -> None:
        """While on, the classes follow each stroke."""
        self._workspace.set_view(show_strokes=is_on)
        self._follow_strokes()

    def _follow_strokes(self) -> None:
        workspace, request = self._workspace, self._workspace.request()
        if not (request and request.view.show_strokes) or request.settings.traits.are_instances:
            return
        project, name = request.project, request.layer_name
        edits = [edit for entry in project.entries for edit in project.layer_on(entry, name).edits]
        has_loaded_mask = not all(edit.by_hand for edit in edits)
        if not has_loaded_mask and len({edit.pins.largest for edit in edits} - {0}) < 2:
            workspace.informed.emit("Paint a few strokes in each of two or more classes.")
            return

        def adopt(model: Model) -> None:
            if workspace.layer.name == name and workspace.image_layer.edits == request.layer.edits:
                before, spec = workspace.project, workspace.layer
                after = before.with_layer(replace(spec, model=model))
                is_successor, self._learned = spec.model is self._learned, model
                workspace.amend(after if is_successor else keeping_models(before, after))

        work = partial(_teach, request, workspace.analyst.cache, from_strokes=True)
        self._runner.submit("Learning", work, adopt)

    def _adopt(self, request: Request, settings: Settings, model: Model | None) -> None:
        """For the layer that was asked about, though the user may have gone on to another."""
        names = [layer.name for layer in self._workspace.project.layers]
        self._workspace.adopt(
            settings, model, request.layer_name if request.layer_name in names else None
        )


def _teach(request: Request, cache: StageCache, from_strokes: bool) -> Model:
    from segapp.analysis.samples import training_samples
    from segapp.analysis.teaching import teach_model

    project, shown = request.project, request.frame
    samples: list[tuple[Volume, Labels]] = []
    for entry in project.entries:
        layer, is_shown = project.layer_on(entry, request.layer_name), entry is request.entry
        times = {edit.t for edit in layer.edits}
        if not from_strokes and (is_shown or layer.is_approved):
            times.add(shown.t if is_shown else 0)
        image = shown.image if is_shown or not times else open_source(entry.source)
        for t in sorted(times):
            if is_shown and t == shown.t:
                samples += training_samples(shown.whole, layer, cache, from_strokes, shown.box)
            else:
                samples += training_samples(Frame(image, t, entry.area), layer, cache, from_strokes)
    spec = project.layer(request.layer_name)
    settings = spec.settings
    if settings.traits.has_background:  # what was tuned for the last method would mislead the next
        settings = Settings(
            mode=settings.mode, channels=settings.channels, edge_objects=settings.edge_objects
        )
    return teach_model(samples, settings, cache, corrected_from=spec)


def _is_same_network(taught: Model, used: Model | None) -> bool:
    """Teaching hands back what it began with, if that does best."""
    return (
        isinstance(taught, NetworkModel)
        and isinstance(used, NetworkModel)
        and taught.usual_diameter == used.usual_diameter
        and all(map(np.array_equal, taught.weights, used.weights))
    )


def use_preset(workspace: Workspace, name: str) -> None:
    """Loading a model imports the engine, which is too slow for the window's thread."""
    workspace.writing.submit(
        "Loading the preset", lambda: preset(name), partial(use_model, workspace)
    )


def use_model(workspace: Workspace, model: Model | None) -> None:
    """With its settings, or for None the plain ones. The choice of channels stays."""
    settings = workspace.settings
    usual = model.settings if model else Settings(mode=settings.mode)
    workspace.adopt(keeping_channels(usual, settings), model)
