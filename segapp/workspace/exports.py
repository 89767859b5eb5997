"""Exports from the window. Each uses the settings of the moment it was asked for."""

from collections.abc import Callable
from pathlib import Path

from segapp.io.recipe import recipe_text, save_recipe
from segapp.workspace.analysis import Outcome
from segapp.workspace.workspace import Workspace


def export_mask(workspace: Workspace, path: Path, for_napari: bool = False) -> None:
    def write(outcome: Outcome) -> None:
        from segapp.batch.frames import segment_frames
        from segapp.io.masks import write_mask

        image = outcome.result.image
        mask = segment_frames(image, outcome.request.settings).mask(for_napari)
        write_mask(path, mask, [image.path])

    _export(workspace, path, write)


def export_figure(workspace: Workspace, path: Path) -> None:
    def write(outcome: Outcome) -> None:
        from segapp.io.figure import save_figure

        request, image = outcome.request, outcome.result.image
        picture = workspace.analyst.picture(request.frame, request.z, request.displays)
        record = recipe_text(outcome.result.settings)
        save_figure(path, picture, outcome.layers, image.pixel_size_um["X"], record, [image.path])

    _export(workspace, path, write)


def export_graph(workspace: Workspace, path: Path) -> None:
    def write(outcome: Outcome) -> None:
        from segapp.io.graphml import save_graph

        save_graph(path, outcome.result)

    _export(workspace, path, write)


def export_recipe(workspace: Workspace, path: Path) -> None:
    settings, inputs = workspace.settings, [e.source.path for e in workspace.project.entries]
    _write(workspace, path, lambda: save_recipe(path, settings, inputs))


def _export(workspace: Workspace, path: Path, write: Callable[[Outcome], None]) -> None:
    if request := workspace.request():
        _write(workspace, path, lambda: write(workspace.analyst.analyse(request)))


def _write(workspace: Workspace, path: Path, write: Callable[[], None]) -> None:
    workspace.writing.submit(
        f"Writing {path.name}", write, lambda _: workspace.informed.emit(f"Saved {path}")
    )
