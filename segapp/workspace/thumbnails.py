"""Small pictures of a project's images, under their masks."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from segapp.analysis.sampling import read_reduced
from segapp.core.arrays import Array, Ints
from segapp.core.errors import SegappError
from segapp.core.layer import LayerSpec
from segapp.core.patched import sample_plane
from segapp.core.project import Project
from segapp.core.source import Source
from segapp.io.opening import open_source
from segapp.render.display import Pixels, automatic_displays, composite, pack
from segapp.render.palette import COLOURS, class_colour
from segapp.workspace.events import Event
from segapp.workspace.outcome import Outcome
from segapp.workspace.workspace import Workspace

_SIDE = 128
_LARGEST_MASK = 1 << 26  # pixels; a mask has no pyramid, so a slide's would take minutes to read


@dataclass(frozen=True, eq=False)
class Thumbnail:
    picture: Pixels | None = None
    mask: Pixels | None = None
    """To be stretched over the picture."""
    scene: str = ""
    """Its name, if the file has several."""


class Thumbnails:
    """Each is read when it is first asked for. A mask is the last that was shown or written."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._reading, self._following = workspace.add_runner(keep_all=True), workspace.add_runner()
        self.changed: Event[[]] = Event()
        self._known: dict[Source, Thumbnail] = {}
        self._masks: dict[Source, Pixels | None] = {}
        self._written: dict[Source, tuple[Path, LayerSpec]] = {}
        """The masks of the last run that have not been read yet."""
        workspace.started.connect(self._forget)
        workspace.outcome_changed.connect(self._follow)

    def of(self, source: Source) -> Thumbnail:
        if source not in self._known:
            self._known[source] = Thumbnail()
            self._reading.submit("", partial(_glimpse, source), partial(self._keep, source))
        if written := self._written.pop(source, None):
            self._reading.submit("", partial(_mask_in, *written), partial(self._keep_mask, source))
        return replace(self._known[source], mask=self._masks.get(source))

    def take_run(self, folder: Path, project: Project) -> None:
        self._reading.submit("", partial(_masks_of_run, folder, project), self._expect)

    def _expect(self, written: dict[Source, tuple[Path, LayerSpec]]) -> None:
        self._written = written
        self.changed.emit()

    def _keep(self, source: Source, thumbnail: Thumbnail) -> None:
        self._known[source] = thumbnail
        self.changed.emit()

    def _keep_mask(self, source: Source, mask: Pixels | None) -> None:
        if mask is not None:
            self._masks[source] = mask
            self.changed.emit()

    def _follow(self) -> None:
        outcome = self._workspace.outcome
        if outcome is None or len(outcome.request.project.entries) < 2:
            return
        frame = outcome.request.frame
        if frame.t == 0 and not frame.is_part:  # that is what the picture is of
            self._written.pop(frame.source, None)
            keep = partial(self._keep_mask, frame.source)
            self._following.submit("", partial(_mask_on_show, outcome), keep)

    def _forget(self) -> None:
        self._reading.cancel()
        self._following.cancel()
        self._known, self._masks, self._written = {}, {}, {}


def _glimpse(source: Source) -> Thumbnail:
    try:
        image = open_source(source)
        whole = range(image.sizes["Y"]), range(image.sizes["X"])
        plane = read_reduced(image, 0, image.sizes["Z"] // 2, *whole, _SIDE)
    except SegappError:
        return Thumbnail()  # opening or running it will say what is wrong
    scene = image.scene_names[image.scene] if image.n_scenes > 1 else ""
    return Thumbnail(composite(plane, automatic_displays(image, plane)), scene=scene)


def _mask_on_show(outcome: Outcome) -> Pixels:
    depth, height, width = outcome.request.frame.volume.shape
    step = max(1, max(height, width) // _SIDE)
    rows, columns = np.arange(0, height, step), np.arange(0, width, step)
    labels = sample_plane(outcome.shown.plane(depth // 2), rows, columns)
    is_kept = outcome.result.numbering.take(labels, mode="clip") > 0
    return _tinted(labels * is_kept, outcome.colours, outcome.request.layer.spec)


def _masks_of_run(folder: Path, project: Project) -> dict[Source, tuple[Path, LayerSpec]]:
    """Those of the first layer, whose count the list gives."""
    from segapp.batch.jobs import RunOptions
    from segapp.batch.ledger import Ledger
    from segapp.batch.naming import outputs_for

    names, first = [layer.name for layer in project.layers], project.layers[0]
    paths = {
        (origin.path, origin.scene): folder / written.name
        for written in Ledger(folder).present()
        if (origin := written.origin)
        and written.name == outputs_for(origin.stem, names, RunOptions.suffix).masks[first.name]
    }
    return {
        entry.source: (path, first)
        for entry in project.entries
        if (path := paths.get((str(entry.source.path.resolve()), entry.source.scene)))
    }


def _mask_in(path: Path, layer: LayerSpec) -> Pixels | None:
    from segapp.io.labels import MaskFile

    try:
        mask = MaskFile(path)
        depth, height, width = mask.shape
        if height * width > _LARGEST_MASK:
            return None
        some = slice(None, None, max(1, max(height, width) // _SIDE))
        labels = mask.plane(depth // 2, some, some)[..., 0].astype(np.intp)
    except SegappError:
        return None
    if layer.traits.are_instances:
        return _tinted(np.where(labels, 1 + labels % (len(COLOURS) - 1), 0), COLOURS, layer)
    colours = [class_colour(layer.classes, label) for label in range(labels.max() + 1)]
    return _tinted(labels, np.array(colours), layer)


def _tinted(labels: Ints, colours: Array, layer: LayerSpec) -> Pixels:
    """Filled, since at this size outlines would cover everything."""
    table = pack(colours, 190 if layer.traits.has_background else 110)
    table[0] = 0
    return np.asarray(table.take(labels, mode="clip"))
