"""What is said of one image's steps or axes, offered for the others that lack it too."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from segapp.core.errors import SegappError
from segapp.core.image import Image
from segapp.core.progress import checkpoint
from segapp.core.project import Entry
from segapp.core.source import Source
from segapp.core.volume import PixelSize
from segapp.io.opening import open_source
from segapp.workspace.workspace import Workspace

Along = Literal["Z", "YX"]
Agrees = Callable[[int], bool]
"""Is asked about a number of other images."""


class Calibration:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._runner = workspace, workspace.add_runner()
        self._awaited: dict[Source, PixelSize | None] = {}
        """The size with which the image on show is being read again."""
        workspace.started.connect(self._runner.cancel)

    def set_step(self, along: Along, step: float | None, agrees: Agrees) -> None:
        """In µm, or None for the file's."""
        workspace, frame = self._workspace, self._workspace.frame
        if frame is None:
            return
        typed = frame.source.pixel_size_um
        present = frame.image.pixel_size if step else typed
        if workspace.loading.busy:  # the other step may have been typed just now
            present = self._awaited.get(frame.source, present)
        size = _with_step(present, along, step)
        self._awaited = {frame.source: size}
        workspace.reread(pixel_size_um=size)
        if step:
            self._offer(partial(_calibrated, along, step, _step_of(typed, along)), agrees)

    def set_z_step(self, pixels: float | None, agrees: Agrees) -> None:
        """In pixel widths, or None for the estimate."""
        self._set("z_step", pixels, lambda image: image.lacks_z_step, agrees)

    def set_frame_interval(self, seconds: float | None, agrees: Agrees) -> None:
        """None for the file's."""

        def lacks(image: Image) -> bool:
            return image.sizes["T"] > 1 and not image.frame_interval_s

        self._set("frame_interval_s", seconds, lacks, agrees)

    def swap_axis(self, agrees: Agrees) -> None:
        """Take an assumed stack as a film, or the reverse."""
        if not (frame := self._workspace.frame):
            return
        shown = frame.image
        axes = shown.axes.translate(str.maketrans("ZT", "TZ"))
        self._workspace.reread(axes=axes)

        def swapped(entry: Entry) -> Source | None:
            image = open_source(entry.source)
            is_alike = image.assumed_axis and image.likeness == shown.likeness
            return replace(entry.source, axes=axes) if is_alike and not entry.has_work else None

        self._offer(swapped, agrees)

    def _set(
        self, name: str, value: float | None, lacks: Callable[[Image], bool], agrees: Agrees
    ) -> None:
        """The value is offered for images that lack one, or were given the former one."""
        former = getattr(self._workspace.entry.source, name)
        typed: dict[str, Any] = {name: value}
        untyped: dict[str, Any] = {name: None, "stack": "3d", "level": 0}
        self._workspace.reread(**typed)

        def filled(entry: Entry) -> Source | None:
            source = entry.source
            is_open = getattr(source, name) in (None, former)
            is_lacking = is_open and lacks(open_source(replace(source, **untyped)))
            return replace(source, **typed) if is_lacking else None

        if value:
            self._offer(filled, agrees)

    def _offer(self, change: Callable[[Entry], Source | None], agrees: Agrees) -> None:
        workspace = self._workspace
        others = [entry for entry in workspace.project.entries if entry is not workspace.entry]

        def offer(changed: dict[Source, Source]) -> None:
            if changed and agrees(len(changed)):
                project = workspace.project
                entries = (e.read_as(changed.get(e.source, e.source)) for e in project.entries)
                workspace.commit(replace(project, entries=tuple(entries)))

        if others:
            self._runner.submit("Looking at the images", partial(_changed, others, change), offer)


def _step_of(size: PixelSize | None, along: Along) -> float | None:
    return size[0 if along == "Z" else 2] if size else None


def _with_step(size: PixelSize | None, along: Along, step: float | None) -> PixelSize | None:
    z, y, x = size or (None, None, None)
    changed = (step, y, x) if along == "Z" else (z, step, step)
    return changed if any(changed) else None


def _calibrated(along: Along, step: float, former: float | None, entry: Entry) -> Source | None:
    """With the step filled in, if it lacks one or was given the `former` one."""
    typed = entry.source.pixel_size_um
    if _step_of(typed, along) not in (None, former):
        return None
    untyped = _with_step(typed, along, None)
    image = open_source(replace(entry.source, pixel_size_um=untyped, stack="3d", level=0))
    if _step_of(image.pixel_size, along) or (along == "Z" and image.sizes["Z"] == 1):
        return None
    return replace(entry.source, pixel_size_um=_with_step(image.pixel_size, along, step))


def _changed(
    entries: list[Entry], change: Callable[[Entry], Source | None]
) -> dict[Source, Source]:
    """The sources that `change` alters, short of ending an approval."""
    found = {}
    for number, entry in enumerate(entries):
        checkpoint("Looking at the images", number / len(entries))
        with suppress(SegappError):  # opening or running it will say what is wrong
            source = change(entry) or entry.source
            if source != entry.source and entry.read_as(source).approved == entry.approved:
                found[entry.source] = source
    return found
