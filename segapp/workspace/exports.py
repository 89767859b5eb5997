"""Exports from the window. Each uses the project as it was when the export was asked for."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from segapp.io.atomic import check_not_input
from segapp.io.methods import method_record, save_method
from segapp.io.models import save_model
from segapp.io.tables import save_table
from segapp.workspace.outcome import Request
from segapp.workspace.workspace import Workspace


def export_mask(workspace: Workspace, path: Path, for_napari: bool = False) -> None:
    def write(request: Request) -> None:
        from segapp.batch.jobs import Job, export_entry
        from segapp.batch.workers import Workers

        job = Job(request.project, request.entry, path, for_napari=for_napari)
        known = {request.frame.t: workspace.analyst.result(request)}
        export_entry(job, request.frame.image, Workers() if request.frame.is_part else None, known)

    _export(workspace, path, write)


def export_table(workspace: Workspace, path: Path) -> None:
    """All frames, and the whole of a large image. A time series' tracks go in a second file."""

    def write(request: Request) -> None:
        from tempfile import TemporaryDirectory

        from segapp.batch.frames import segment_frames
        from segapp.batch.tiled import segment_tiled
        from segapp.batch.workers import Workers

        project, entry, image = request.project, request.entry, request.frame.image
        if request.frame.is_part:
            with TemporaryDirectory() as folder:
                measured = segment_tiled(project, entry, image, Path(folder, "mask.tif"), Workers())
        else:
            known = {request.frame.t: workspace.analyst.result(request)}
            measured = segment_frames(project, entry, image, known).measured
        save_table(
            path,
            [{"image": image.name} | table for table in measured.tables],
            ["image", *measured.tables[0]],
        )
        if measured.tracks:
            save_table(
                path.with_stem(f"{path.stem}_tracks"), [measured.tracks], list(measured.tracks)
            )

    _export(workspace, path, write)


def export_figure(workspace: Workspace, path: Path) -> None:
    def write(request: Request) -> None:
        from segapp.io.figure import save_figure

        outcome, image = workspace.analyst.analyse(request), request.frame.image
        picture = workspace.analyst.pictures(request.frame, request.z, request.displays)[-1][1]
        record = method_record(outcome.result.settings, request.project.model)
        save_figure(path, picture, outcome.layers, image.pixel_size_um["X"], record)

    _export(workspace, path, write)


def export_graph(workspace: Workspace, path: Path) -> None:
    def write(request: Request) -> None:
        from segapp.io.graphml import save_graph

        save_graph(path, workspace.analyst.result(request))

    _export(workspace, path, write)


def export_recipe(workspace: Workspace, path: Path) -> None:
    _export(
        workspace,
        path,
        lambda request: save_method(path, request.settings, request.project.named_model()),
    )


def export_model(workspace: Workspace, path: Path) -> None:
    """The model takes along the settings as they have been tuned since it was taught."""

    def write(request: Request) -> None:
        if model := request.project.named_model():
            save_model(path, replace(model, settings=request.settings))

    _export(workspace, path, write)


def _export(workspace: Workspace, path: Path, write: Callable[[Request], None]) -> None:
    def work(request: Request) -> None:
        check_not_input(path, [entry.source.path for entry in request.project.entries])
        write(request)

    if request := workspace.request():
        workspace.writing.submit(
            f"Writing {path.name}",
            lambda: work(request),
            lambda _: workspace.informed.emit(f"Saved {path}"),
        )
