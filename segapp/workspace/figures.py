"""Figures of the image on show, as it was when they were asked for."""

from pathlib import Path

from segapp.core.errors import SettingsError
from segapp.io.figures.figure import Figure, Format, check_name, write_figure
from segapp.workspace.frame import Region
from segapp.workspace.outcome import Request
from segapp.workspace.workspace import Workspace


class Figures:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._analyst = workspace, workspace.analyst

    def save(self, path: Path, form: Format | None = None, region: Region | None = None) -> None:
        """`region` is of the image; by default all that is analysed live."""

        def write(request: Request) -> None:
            check_name(path)
            figure = self._figure(request, region or request.frame.region)
            write_figure(path, figure, form, request.project.files)

        def tell(_: None) -> None:
            workspace.informed.emit(f"Saved {path}.")

        workspace = self._workspace
        if request := workspace.request():
            workspace.writing.submit(f"Writing {path.name}", lambda: write(request), tell)

    def _figure(self, request: Request, region: Region) -> Figure:
        from segapp.analysis.saving import result_record

        frame = request.frame
        if not all(region):
            raise SettingsError("Nothing of the image is in view, so there is no figure to save.")
        corner, last = (frame.local((region[0][end], region[1][end])) for end in (0, -1))
        if corner is None or last is None:
            return self._past_the_marked_part(request, region)
        outcome = self._analyst.analyse(request)
        picture = self._analyst.pictures(frame, request.z, request.displays)[-1][1]
        crop = range(corner[0], last[0] + 1), range(corner[1], last[1] + 1)
        size = frame.image.pixel_size_um["X"]
        return Figure(picture, outcome.overlays, size, result_record(outcome.result), crop=crop)

    def _past_the_marked_part(self, request: Request, region: Region) -> Figure:
        """Of a large image, all of which must be segmented for this."""
        from segapp.analysis.figures import figure_of_layers
        from segapp.analysis.layers import analyse_frame

        names = [layer.name for layer in request.project.layers]
        layers = [self._analyst.layer(request.about(name)) for name in names]
        done = analyse_frame(request.frame.whole, layers)
        shown = {name: done[name] for name in names if name not in request.view.hidden_layers}
        return figure_of_layers(shown or done, None, request.z, region, request.displays)
