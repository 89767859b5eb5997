"""All frames of an image: analysed one by one, linked, and mended where their neighbours say so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from segapp.analysis.frame import Frame
from segapp.analysis.kept import Kept, put_away, signal_of
from segapp.analysis.making import make_layers
from segapp.analysis.parallel import Workers
from segapp.analysis.relating import Relations
from segapp.analysis.spool import Spool
from segapp.analysis.trajectories import Trajectories
from segapp.core.boxes import box_at
from segapp.core.edits import Edit
from segapp.core.image import Image
from segapp.core.layer import LayerSpec, Sources
from segapp.core.links import Sighting
from segapp.core.progress import checkpoint
from segapp.core.project import ImageLayer
from segapp.engine.measure.tables import Units

if TYPE_CHECKING:  # SciPy's assignment is slow to import, and only time series need it
    from segapp.engine.tracking.lineage import Lineage
    from segapp.engine.tracking.mending import Mend

_Wishes = Mapping[str, tuple["Mend", ...]]


@dataclass(frozen=True, eq=False)
class Pass:
    """All layers of one frame."""

    layers: Sequence[ImageLayer]
    """As they were asked for, with only this frame's edits."""
    kept: Mapping[str, Kept]
    wishes: object = None
    """The mends that were proposed, in a form that can be compared."""
    mends: Mapping[str, Edit] = field(default_factory=dict)
    """What came of the wishes. They lie under the user's edits, which thus always win."""


Memory = dict[tuple[int, bool], Pass]
"""By frame, and by whether it is mended. It spares a later film of the same image most work."""


def is_tracked(spec: LayerSpec, image: Image) -> bool:
    is_film = image.sizes["T"] > 1 and image.planes_per_time == 1
    return is_film and spec.traits.has_background and not spec.traits.shares_ids


class Film:
    """It does not change once it is made. Only one frame's pixels are held at a time."""

    def __init__(
        self,
        first: Frame,
        layers: Sequence[ImageLayer],
        workers: Workers | None = None,
        in_pixels: bool = False,
        memory: Memory | None = None,
    ) -> None:
        self.first, self.layers, self.image = replace(first), tuple(layers), first.image
        self._workers, self._in_pixels, self._spool = workers, in_pixels, Spool()
        self.memory = {} if memory is None else memory
        self.passes: list[Pass] = []
        for t in range(count := self.image.sizes["T"]):
            checkpoint(f"Segmenting {self.image.name}", t / count)
            self.passes.append(self._unmended(t))
        tracked = [layer for layer in layers if is_tracked(layer.spec, self.image)]
        lineages = {layer.spec.name: self._link(layer) for layer in tracked}
        if self._mend(tracked, lineages):
            lineages = {layer.spec.name: self._link(layer) for layer in tracked}
        units = Units(self.image.pixel_size, self.image.sizes["Z"], in_pixels)
        self.paths = {
            name: Trajectories(lineage, self.kept(name), units, self.image.frame_interval_s)
            for name, lineage in lineages.items()
        }
        self.memory = dict(self.memory)

    def kept(self, name: str) -> list[Kept]:
        return [done.kept[name] for done in self.passes]

    def with_layer(self, layer: ImageLayer) -> "Film":
        layers = [layer if x.spec.name == layer.spec.name else x for x in self.layers]
        return Film(self.first, layers, None, self._in_pixels, memory=dict(self.memory))

    def as_made(self, layer: ImageLayer, t: int) -> ImageLayer:
        """With the film's labels and mends for one frame, if it was segmented in the same way."""
        return _as_made(_at(layer, t), t, self.passes[t])

    def has_labels_of(self, layers: Sequence[ImageLayer], t: int) -> bool:
        """Whether the film's ids suit what these layers give in a frame."""
        own = [(_method(x), x.spec.sources, x.edits) for x in self.passes[t].layers]
        asked = [_at(layer, t) for layer in layers]
        return all((_method(x), x.spec.sources, x.edits) in own for x in asked)

    def _unmended(self, t: int) -> Pass:
        layers, earlier = [_at(layer, t) for layer in self.layers], self.memory.get((t, False))
        if earlier is None or earlier.layers != layers:
            ready = [_as_made(layer, t, earlier) if earlier else layer for layer in layers]
            kept = self._analyse(replace(self.first, t=t), ready)
            self.memory[t, False] = Pass(layers, kept)
        return self.memory[t, False]

    def _analyse(self, frame: Frame, layers: Sequence[ImageLayer]) -> dict[str, Kept]:
        made = dict(make_layers(frame, layers, self._workers, self._in_pixels))
        relations = Relations([layer.spec for layer in layers], made)
        return {
            layer.spec.name: put_away(
                relations.result(layer.spec.name),
                is_corrected=bool(layer.edits_at(frame.t)),
                is_tracked=is_tracked(layer.spec, self.image),
                spool=self._spool,
            )
            for layer in self.layers
        }

    def _link(self, layer: ImageLayer) -> "Lineage":
        from segapp.engine.tracking.lineage import Fix, link

        checkpoint(f"Linking {self.image.name}")
        frames = self.kept(layer.spec.name)
        fixes = [
            Fix(edit.kind, tuple((s.t, label_at(frames, s)) for s in edit.sightings))
            for edit in layer.links
        ]
        detections = [frame.detections for frame in frames if frame.detections]
        depth = self.first.shape[0]
        spacing, ndim = self.image.spacing, 3 if depth > 1 else 2
        are_points = layer.spec.traits.are_points
        return link(detections, spacing, ndim, fixes, are_points, shape=self.first.shape)

    def _mend(self, tracked: Sequence[ImageLayer], lineages: Mapping[str, "Lineage"]) -> bool:
        """Tell whether any frame has changed."""
        wishes: dict[int, dict[str, tuple[Mend, ...]]] = {}
        for layer in tracked:
            from segapp.engine.tracking.mending import propose

            name, frames = layer.spec.name, self.kept(layer.spec.name)
            if all(frame.computed for frame in frames):
                detections = [frame.detections for frame in frames if frame.detections]
                for t, mends in propose(detections, lineages[name]).items():
                    wishes.setdefault(t, {})[name] = mends
        for number, t in enumerate(sorted(wishes)):
            checkpoint(f"Mending {self.image.name}", number / len(wishes))
            plain, earlier = self.passes[t], self.memory.get((t, True))
            if earlier is None or (earlier.layers, earlier.wishes) != (
                plain.layers,
                _plain(wishes[t]),
            ):
                self.memory[t, True] = self._mended(t, plain, wishes[t])
            self.passes[t] = self.memory[t, True]
        return any(done.mends for done in self.passes)

    def _mended(self, t: int, plain: Pass, wishes: _Wishes) -> Pass:
        from segapp.engine.tracking.mending import apply

        frame, mends = replace(self.first, t=t), {}
        for layer in (x for x in plain.layers if x.spec.name in wishes):
            if t in layer.saved and not layer.saved[t].used:  # as 0.1.0 saved it, and so it stays
                continue
            alone = _as_made(replace(layer, spec=replace(layer.spec, sources=Sources())), t, plain)
            ((name, result),) = make_layers(frame, [alone])
            volume = frame.read(frame.box)
            if edit := apply(wishes[name], result.stack, volume, *signal_of(result), t):
                mends[name] = edit
        done = replace(plain, wishes=_plain(wishes), mends=mends)
        if not mends:
            return done
        return replace(
            done, kept=self._analyse(frame, [_as_made(x, t, done) for x in plain.layers])
        )


def label_at(frames: Sequence[Kept], sighting: Sighting) -> int:
    """In the frame's own ids; 0 where there is none, or no such place."""
    if not 0 <= sighting.t < len(frames):
        return 0
    labels = frames[sighting.t].done.labels
    if not all(0 <= place < side for place, side in zip(sighting.point, labels.shape, strict=True)):
        return 0
    return int(labels[box_at(map(int, sighting.point), (1, 1, 1))].item())


def _plain(value: object) -> object:
    """With lists for arrays."""
    if isinstance(value, Mapping | tuple):
        return [_plain(item) for item in (value.items() if isinstance(value, Mapping) else value)]
    return value.tolist() if isinstance(value, np.ndarray) else value


def _at(layer: ImageLayer, t: int) -> ImageLayer:
    """All that decides one frame's labels and table."""
    saved = {t: layer.saved[t]} if t in layer.saved else {}
    return ImageLayer(layer.spec, edits=layer.edits_at(t), saved=saved)


def _method(layer: ImageLayer) -> object:
    return layer.spec.name, layer.spec.settings, layer.spec.model, layer.saved


def _as_made(layer: ImageLayer, t: int, done: Pass) -> ImageLayer:
    if _method(layer) not in map(_method, done.layers):
        return layer
    computed, mend = done.kept[layer.spec.name].computed, done.mends.get(layer.spec.name)
    saved = layer.saved or ({t: computed()} if computed else {})
    return replace(layer, saved=saved, edits=(mend, *layer.edits) if mend else layer.edits)
