"""A first, quick answer to a slider on a large frame. The whole frame follows behind it."""

import math
from dataclasses import replace

import numpy as np

from segapp.core.errors import SegappError
from segapp.core.labels import PackedLabels
from segapp.core.layer import LayerSpec
from segapp.core.patched import sample_plane
from segapp.core.project import Entry, ImageLayer, Project, SavedMask, Work
from segapp.core.relations import with_needs
from segapp.engine.cache import StageCache
from segapp.workspace.analyst import Analyst
from segapp.workspace.frame import Region
from segapp.workspace.outcome import Outcome, Request, Tracks
from segapp.workspace.stand_in import StandIn, part_for

_LARGE = 2_000_000  # pixels of a flat frame
_SIDE = 512


def is_worth_a_glimpse(request: Request, last: Outcome) -> bool:
    """Whether only settings of a large frame have changed, and within one method."""
    before, (depth, *sides) = last.request, request.frame.volume.shape
    return (
        depth == 1
        and math.prod(sides) > _LARGE
        and (before.frame, before.layer_name) == (request.frame, request.layer_name)
        and request.settings != before.settings
        and request.settings.mode == before.settings.mode
        and request.layer.spec.model is before.layer.spec.model
    )


class Glimpser:
    """Runs on a worker thread."""

    def __init__(self) -> None:
        self._analyst, self._stand_ins = Analyst(), StageCache(most_entries=1)
        self._coloured_as: object = None

    def glimpse(self, request: Request, last: Outcome, seen: Region | None) -> Outcome | None:
        """`last`, the whole frame's, with a part of its overlay replaced."""
        part = part_for(request.frame, request.layer.spec, seen, _SIDE)
        stand_in = self._stand_ins(StandIn, request.frame, *part)
        specs = with_needs(request.project.layers, [request.layer_name])
        layers = [request.about(spec.name).layer for spec in specs]
        made = last.result.among.made if last.result.among else {request.layer_name: last.result}
        used = {name: result.segmentation.used for name, result in made.items()}
        work = {x.spec.name: Work(stand_in.edits(x.edits_at(request.frame.t))) for x in layers}
        entry = Entry(request.entry.source, work=work)
        project = Project(
            (entry,), tuple(stand_in.layer(x.spec, used.get(x.spec.name, {})) for x in layers)
        )
        asked = replace(
            request, project=project, entry=entry, frame=stand_in.frame, truth=None, tracks=Tracks()
        )
        try:
            self._take_colours(asked, last, stand_in)
            overlays = self._analyst.analyse(asked).overlays
        except SegappError:  # such as an area that lies elsewhere; the whole frame will tell
            return None
        is_whole = stand_in.share >= 1
        mixed = stand_in.inset.replacing(last.overlays, overlays, whole=is_whole)
        glimpsed = None if is_whole else stand_in.part
        return replace(last, overlays=tuple(mixed), is_glimpse=True, glimpsed=glimpsed)

    def _take_colours(self, asked: Request, last: Outcome, stand_in: StandIn) -> None:
        """So that they hold still from the whole frame to its part."""
        from segapp.analysis.making import segmentation_of
        from segapp.analysis.result import Result

        if self._coloured_as == (last.shown, stand_in) or not len(last.shown.choices):
            return
        self._coloured_as = last.shown, stand_in
        rows, columns = np.array(stand_in.inset.rows), np.array(stand_in.inset.columns)
        labels = sample_plane(last.shown.plane(0), rows, columns)[None]
        layer = ImageLayer(LayerSpec(), saved={0: SavedMask(PackedLabels.of(labels))})
        earlier = Result(segmentation_of(asked.frame.whole, layer))
        self._analyst.recall(asked.layer_name, replace(last.shown, result=earlier))
