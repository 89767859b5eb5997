"""Exports from the window, of the layer that is being worked on, as it was when asked for."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from segapp.core.relations import related
from segapp.io.atomic import check_not_input
from segapp.io.masks import LOOKS_BLACK, check_target, looks_black, write_mask
from segapp.io.methods import save_method
from segapp.io.models import save_model
from segapp.io.tables import save_table
from segapp.io.tracks import check_tracks_target, write_tracks
from segapp.workspace.outcome import Request
from segapp.workspace.workspace import Workspace

if TYPE_CHECKING:
    from segapp.analysis.series import Series


class Exports:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._analyst = workspace, workspace.analyst
        self._has_explained_black = False

    def mask(self, path: Path, for_napari: bool = False) -> None:
        def write(request: Request) -> None:
            from segapp.analysis.saving import series_mask

            check_target(path)
            write_mask(path, series_mask(self._series(request), for_napari))

        self._export(path, write, lambda: self.about_black(path.suffix))

    def about_black(self, suffix: str) -> str:
        """The first time that it applies, a sentence on why a mask seems empty."""
        if self._has_explained_black or not looks_black(suffix):
            return ""
        self._has_explained_black = True
        return f"{LOOKS_BLACK} Fiji shows it in colour, and Export figure makes a picture."

    def table(self, path: Path) -> None:
        """All frames, and the whole of a large image. A time series' tracks go in a second file."""

        def write(request: Request) -> str | None:
            series = self._series(request)
            parts = ({"image": series.image.name} | table for table in series.tables())
            save_table(path, parts, ["image", *next(series.tables())])
            if not series.tracks:
                return None
            # Nobody was asked about replacing this one.
            endings = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
            names = (path.with_stem(f"{path.stem}_tracks{ending}") for ending in endings)
            beside = next(name for name in names if not name.exists())
            save_table(beside, [series.tracks], list(series.tracks))
            return f"The tracks are in {beside.name}."

        self._export(path, write)

    def tracks(self, path: Path, kind: str) -> None:
        def write(request: Request) -> None:
            from segapp.analysis.saving_tracks import track_export

            inputs = list(request.project.files)
            check_tracks_target(path, kind, inputs)
            write_tracks(path, track_export(self._series(request)), kind, inputs)

        self._export(path, write)

    def graph(self, path: Path) -> None:
        def write(request: Request) -> None:
            from segapp.analysis.saving import result_record
            from segapp.io.graphml import save_graph

            result = self._analyst.result(request)
            save_graph(path, result.to_networkx(), result_record(result))

        self._export(path, write)

    def recipe(self, path: Path) -> None:
        """Of all layers."""

        def write(request: Request) -> None:
            save_method(path, request.project.layers, channel_names=request.project.channel_names)

        self._export(path, write)

    def model(self, path: Path) -> None:
        """The model takes along the settings as they have been tuned since it was taught."""

        def write(request: Request) -> None:
            spec = request.project.layer(request.layer_name)
            if model := spec.named_model():
                save_model(path, replace(model, settings=spec.settings))

        self._export(path, write)

    def _series(self, request: Request) -> "Series":
        from segapp.analysis.layers import analyse_film
        from segapp.workspace.gates import spec_in_use

        frame, specs = request.frame, related(request.project.layers, [request.layer_name])
        asked = {spec.name: request.about(spec.name) for spec in specs}
        layers = [self._analyst.layer(one) for one in asked.values()]
        layers = [
            replace(x, spec=replace(x.spec, gates=spec_in_use(request, x.spec.name).gates))
            for x in layers
        ]
        if film := request.tracks.film:
            return analyse_film(frame.whole, layers, memory=dict(film.memory))[request.layer_name]
        is_known = not frame.is_part and frame.image.sizes["T"] == 1
        known = {name: self._analyst.result(one) for name, one in asked.items() if is_known}
        return analyse_film(frame.whole, layers, known=known)[request.layer_name]

    def _export(
        self, path: Path, write: Callable[[Request], str | None], remark: Callable[[], str] = str
    ) -> None:
        def work(request: Request) -> str | None:
            check_not_input(path, request.project.files)
            return write(request)

        def tell(note: str | None) -> None:
            workspace.informed.emit(" ".join(filter(None, [f"Saved {path}.", note, remark()])))

        workspace = self._workspace
        if request := workspace.request():
            workspace.writing.submit(f"Writing {path.name}", lambda: work(request), tell)
