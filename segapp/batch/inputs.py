"""Look at every image before a run begins, and settle what must be the same for all of them."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from segapp.analysis import channels
from segapp.analysis.checking import check_layers
from segapp.analysis.frame import Frame
from segapp.analysis.parallel import Workers
from segapp.batch.arranging import some_of
from segapp.batch.jobs import RunOptions
from segapp.batch.records import digest
from segapp.core.errors import SegappError
from segapp.core.project import Entry, ImageLayer, Project
from segapp.core.relations import dependents, with_needs
from segapp.engine.measure.tables import Units
from segapp.io.atomic import writing
from segapp.io.methods import as_recipe
from segapp.io.opening import open_source
from segapp.io.verifying import verify

Tell = Callable[[str], object]

_NO_Z_STEP = (
    "No Z step is known, so it is estimated from the objects' shapes, or else taken as 1 pixel. "
    "It guides the segmentation only. Give a Z step if you know it."
)


@dataclass(frozen=True)
class Input:
    entry: Entry
    layers: tuple[ImageLayer, ...] = ()
    fault: str = ""
    """Why it cannot be done. The rest is known only if this is empty."""
    scene_names: tuple[str, ...] = ()
    fingerprint: str = ""
    channel_names: tuple[str, ...] = ()
    is_rgb: bool = False
    is_stack: bool = False
    is_calibrated: bool = False
    is_tiled: bool = False
    frame_count: int = 1
    notes: tuple[str, ...] = ()
    assumed_axis: str = ""
    fault_in_pixels: str = ""
    """Why it could not be done if the run's tables were in pixels: a gate's column has a unit."""

    @property
    def name(self) -> str:
        return self.entry.source.name

    @property
    def has_work(self) -> bool:
        return bool(self.entry.area) or any(
            x.edits or x.links or x.is_approved for x in self.layers
        )


def inspect(project: Project, options: RunOptions, workers: Workers) -> list[Input]:
    """The project's images, each file followed by any scenes of it that the project lacks."""
    verified = cache(lambda source, known: verify(Entry(source, known)))  # once for all scenes

    def look_at(entry: Entry) -> Input:
        found = Input(entry, project.layers_on(entry))
        try:
            fingerprint = verified(replace(entry.source, scene=0), entry.fingerprint)
            image = open_source(entry.source)
            found = replace(found, scene_names=image.scene_names)
            frame = Frame(image, tile=options.tile)
        except SegappError as error:
            return replace(found, fault=str(error), fault_in_pixels=str(error))
        return replace(
            found,
            fault=_fault_of(found.layers, frame, in_pixels=False),
            fault_in_pixels=_fault_of(found.layers, frame, in_pixels=True),
            fingerprint=fingerprint,
            channel_names=image.channel_names,
            is_rgb=image.is_rgb,
            is_stack=image.sizes["Z"] > 1,
            is_calibrated=Units(image.pixel_size, image.sizes["Z"]).is_calibrated,
            is_tiled=frame.is_tiled,
            frame_count=image.sizes["T"],
            notes=image.notes + ((_NO_Z_STEP,) if image.lacks_z_step else ()),
            assumed_axis=image.assumed_axis,
        )

    by_file: dict[Path, dict[int, Input]] = {}
    for found in workers.map(look_at, list(project.entries), "Looking at the images"):
        by_file.setdefault(found.entry.source.path, {})[found.entry.source.scene] = found
    for scenes in by_file.values() if options.with_all_scenes else ():
        first = next(iter(scenes.values())).entry
        count = max(len(found.scene_names) for found in scenes.values())
        lacking = [scene for scene in range(count) if scene not in scenes]
        entries = [Entry(replace(first.source, scene=s), first.fingerprint) for s in lacking]
        scenes |= dict(zip(lacking, workers.map(look_at, entries), strict=True))
    inputs = [scenes[scene] for scenes in by_file.values() for scene in sorted(scenes)]
    if any(not (found.fault or found.is_calibrated) for found in inputs):
        return [replace(found, fault=found.fault_in_pixels) for found in inputs]
    return inputs


def _fault_of(layers: Sequence[ImageLayer], frame: Frame, in_pixels: bool) -> str:
    try:
        check_layers(layers, frame, in_pixels)
    except SegappError as error:
        return str(error)
    return ""


def must_be_in_pixels(inputs: Sequence[Input], tell: Tell) -> bool:
    """One table has one unit, so micrometres need every image to be calibrated."""
    lacking = [found for found in inputs if not found.is_calibrated]
    if 0 < len(lacking) < len(inputs):
        tell(
            "All sizes are in pixels, because a pixel size or a Z step is missing from "
            f"{len(lacking)} of the {len(inputs)} images, first {lacking[0].name}. Give one, or "
            "run them separately."
        )
    return bool(lacking)


def tell_of_differences(inputs: Sequence[Input], tell: Tell) -> None:
    if len({found.is_stack for found in inputs}) > 1:
        tell("Stacks have volumes and flat images have areas, so some cells are empty.")
    films, stacks = ([x.name for x in inputs if x.assumed_axis == axis] for axis in "TZ")
    if films and stacks:
        tell(
            f"Of the files that do not name their axes, {some_of(films)} is taken as a film, and "
            f"{some_of(stacks)} as a stack. Set the axes if they are of one kind."
        )
    if len({found.channel_names for found in inputs}) > 1:
        tell("The images differ in their channels. A row is empty for those that its image lacks.")
    by_note: dict[str, list[Input]] = {}
    for found in inputs:
        for note in found.notes:
            by_note.setdefault(note, []).append(found)
    for note, sharing in by_note.items():
        others = f" and {len(sharing) - 1} more" if len(sharing) > 1 else ""
        tell(f"{sharing[0].entry.source.path}{others}: {note}")


def chosen_channels(inputs: Sequence[Input], memory: Path) -> list[tuple[ImageLayer, ...]]:
    """Each image's layers. Where a model picks a channel, images with like channels get the same.

    A layer stays as it was seen if someone has worked on it, or on one that is made from it. The
    file `memory` spares a rerun the choosing.
    """
    groups: dict[object, list[tuple[int, int]]] = {}
    for i, found in enumerate(inputs):
        worked_on = [x.spec.name for x in found.layers if x.edits or x.is_approved]
        fixed = {spec.name for spec in with_needs([x.spec for x in found.layers], worked_on)}
        for j, layer in enumerate(found.layers):
            is_open = layer.spec.name not in fixed
            if is_open and channels.has_a_choice(layer.spec, found.channel_names):
                groups.setdefault((j, found.channel_names, found.is_rgb), []).append((i, j))
    known: dict[str, int | None] = {}
    with suppress(OSError, ValueError):
        known = dict(json.loads(memory.read_bytes()))
    layers, chosen = [list(found.layers) for found in inputs], {}
    for places in (places for places in groups.values() if len(places) > 1):
        voters = [inputs[places[n][0]] for n in channels.evenly_spread(len(places))]
        spec = voters[0].layers[places[0][1]].spec
        key = digest(
            as_recipe([replace(spec, gates=())]),
            *((v.fingerprint, v.entry.source.grid) for v in voters),
        )
        frames = (Frame(open_source(v.entry.source), area=v.entry.area) for v in voters)
        chosen[key] = known[key] if key in known else channels.vote_for_channel(spec, frames)
        for i, j in places:
            layers[i] = _with_channel(layers[i], j, chosen[key])
    if chosen and chosen != known:
        with writing(memory) as draft:
            draft.write_text(json.dumps(chosen))
    return [tuple(own) for own in layers]


def _with_channel(layers: list[ImageLayer], number: int, channel: int | None) -> list[ImageLayer]:
    """Masks that were derived from another channel's no longer hold."""
    changed = channels.with_channel(layers[number], channel)
    if channel is None:
        return layers
    stale = dependents([layer.spec for layer in layers], changed.spec.name)
    return [
        replace(layer, saved={t: mask for t, mask in layer.saved.items() if t in changed.saved})
        if layer.spec.name in stale
        else layer
        for layer in (*layers[:number], changed, *layers[number + 1 :])
    ]
