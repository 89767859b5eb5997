"""A pixel size that is typed for one image, offered for the others that have none."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal

from segapp.core.errors import SegappError
from segapp.core.progress import checkpoint
from segapp.core.project import Entry
from segapp.core.source import Source
from segapp.core.volume import PixelSize
from segapp.io.opening import open_source
from segapp.workspace.workspace import Workspace

Along = Literal["Z", "YX"]


class Calibration:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._runner = workspace, workspace.add_runner()
        self._awaited: dict[Source, PixelSize | None] = {}
        """The size with which the image on show is being read again."""
        workspace.started.connect(self._runner.cancel)

    def set_step(self, along: Along, step: float | None, agrees: Callable[[int], bool]) -> None:
        """In µm, or None for the file's. `agrees` is asked about a number of other images."""
        workspace, frame = self._workspace, self._workspace.frame
        if frame is None:
            return
        others = [entry for entry in workspace.project.entries if entry is not workspace.entry]
        typed = frame.source.pixel_size_um
        present = frame.image.pixel_size if step else typed
        if workspace.loading.busy:  # the other step may have been typed just now
            present = self._awaited.get(frame.source, present)
        size = _with_step(present, along, step)
        self._awaited = {frame.source: size}
        workspace.reread(pixel_size_um=size)

        def offer(calibrated: dict[Source, Source]) -> None:
            if calibrated and agrees(len(calibrated)):
                project = workspace.project
                entries = (e.read_as(calibrated.get(e.source, e.source)) for e in project.entries)
                workspace.commit(replace(project, entries=tuple(entries)))

        if step and others:
            look = partial(_calibrated, others, along, step, _step_of(typed, along))
            self._runner.submit("Looking at the images", look, offer)


def _step_of(size: PixelSize | None, along: Along) -> float | None:
    return size[0 if along == "Z" else 2] if size else None


def _with_step(size: PixelSize | None, along: Along, step: float | None) -> PixelSize | None:
    z, y, x = size or (None, None, None)
    changed = (step, y, x) if along == "Z" else (z, step, step)
    return changed if any(changed) else None


def _calibrated(
    entries: list[Entry], along: Along, step: float, former: float | None
) -> dict[Source, Source]:
    """The sources that lack the step, or were given the `former` one, with it filled in."""
    found = {}
    for number, entry in enumerate(entries):
        checkpoint("Looking at the images", number / len(entries))
        typed = entry.source.pixel_size_um
        if _step_of(typed, along) not in (None, former):
            continue
        with suppress(SegappError):  # opening or running it will say what is wrong
            untyped = _with_step(typed, along, None)
            image = open_source(replace(entry.source, pixel_size_um=untyped, stack="3d", level=0))
            if _step_of(image.pixel_size, along) or (along == "Z" and image.sizes["Z"] == 1):
                continue
            source = replace(entry.source, pixel_size_um=_with_step(image.pixel_size, along, step))
            if source != entry.source and entry.read_as(source).approved == entry.approved:
                found[entry.source] = source
    return found
