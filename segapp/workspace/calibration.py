"""A pixel size that is typed for one image, offered for the others that have none."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from segapp.core.errors import SegappError
from segapp.core.progress import checkpoint
from segapp.core.project import Entry
from segapp.core.source import Source
from segapp.core.volume import PixelSize
from segapp.io.opening import open_source
from segapp.workspace.workspace import Workspace


class Calibration:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._runner = workspace, workspace.add_runner()
        workspace.started.connect(self._runner.cancel)

    def set_pixel_size(self, size: PixelSize | None, agrees: Callable[[int], bool]) -> None:
        """`agrees` is asked whether a number of other images are to have it too."""
        workspace = self._workspace
        others = [entry for entry in workspace.project.entries if entry is not workspace.entry]
        workspace.reread(pixel_size_um=size)

        def offer(calibrated: dict[Source, Source]) -> None:
            if calibrated and agrees(len(calibrated)):
                project = workspace.project
                entries = (e.read_as(calibrated.get(e.source, e.source)) for e in project.entries)
                workspace.commit(replace(project, entries=tuple(entries)))

        if size and others:
            self._runner.submit("Looking at the images", partial(_calibrated, others, size), offer)


def _calibrated(entries: list[Entry], size: PixelSize) -> dict[Source, Source]:
    """The sources that lack a part of `size`, each with that part filled in."""
    found = {}
    for number, entry in enumerate(entries):
        checkpoint("Looking at the images", number / len(entries))
        with suppress(SegappError):  # opening or running it will say what is wrong
            image = open_source(replace(entry.source, stack="3d", level=0))
            z, y, x = own = image.pixel_size
            filled = z or (size[0] if image.sizes["Z"] > 1 else None), y or size[1], x or size[2]
            source = replace(entry.source, pixel_size_um=filled)
            if filled != own and entry.read_as(source).approved == entry.approved:
                found[entry.source] = source
    return found
