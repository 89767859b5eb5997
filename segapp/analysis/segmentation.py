"""A layer's labels in one frame before any edits: computed whole or in tiles, or as saved."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from segapp.analysis.frame import Frame, read_cached
from segapp.analysis.parallel import Workers
from segapp.analysis.sampling import read_overview, read_sample
from segapp.analysis.tiles import Stitched, TileLabels, segment_in_tiles
from segapp.core.arrays import Floats, Labels, Mask
from segapp.core.boxes import Box, whole_box
from segapp.core.edits import Edit
from segapp.core.labels import LabelSource, PackedLabels
from segapp.core.layer import LayerSpec
from segapp.core.lazy import lazy
from segapp.core.model import Model
from segapp.core.project import SavedMask
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.editing.corrected import Corrected, strokes_of
from segapp.engine.modes import Estimates, estimate, make_pipeline
from segapp.engine.pipeline import Pipeline
from segapp.engine.pixels.runs import Census, Runs, encode
from segapp.io.models import preset


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Everything is worked out when first asked for."""

    frame: Frame
    spec: LayerSpec
    box: Box
    """What the labels cover: the frame, or the part of it that the window shows."""
    cache: StageCache = field(default_factory=StageCache)
    workers: Workers = field(default_factory=Workers)
    saved: SavedMask | None = None
    included_edits: tuple[Edit, ...] = ()
    """Those that are part of the saved labels."""

    @property
    def is_whole(self) -> bool:
        return self.box == self.frame.box

    @property
    def is_tiled(self) -> bool:
        return self.is_whole and self.frame.is_tiled

    @property
    def blocks(self) -> list[Box]:
        """The boxes of the image in which the labels are worked on."""
        return self.frame.tiles if self.is_tiled else [self.box]

    @lazy
    def estimates(self) -> Estimates | None:
        """What all tiles share. A frame in one piece estimates each thing as it is needed."""
        if not self.frame.is_tiled:
            return None
        # Where a region lies can be told only from the whole; all else, from patches.
        traits = self.spec.traits
        read = read_overview if traits.are_instances and not traits.has_background else read_sample
        self.frame.analysed_pixels  # noqa: B018  (an empty area is refused)
        sample = self.cache(read, self.frame)
        return self.cache(estimate, sample, self.spec.settings, self._model, self.cache)

    @property
    def margin(self) -> int:
        """How many pixels around a tile must be seen with it."""
        assert self.estimates
        return self.estimates.margin

    @property
    def sampled(self) -> Labels:
        """The labels of a tiled frame's sample, from which derived layers take their estimates."""
        spec, sample = self.spec, self.cache(read_sample, self.frame)
        return self.cache(_labels_of, sample, spec.settings, spec.model, self.cache, self.estimates)

    @property
    def held(self) -> LabelSource | None:
        """The objects that these labels hold under any edit, as cells hold their nuclei."""
        return None

    @property
    def least_count(self) -> int:
        """Of the ids, whether they occur or not. A model's classes all have a row."""
        return max(getattr(self.spec.active_model, "ids", ()), default=0)

    def volume_in(self, box: Box) -> Volume:
        return read_cached(self.frame, box, self.cache)

    @property
    def _model(self) -> Model | None:
        lent = self.spec.settings.lent_network
        return preset(lent) if lent else self.spec.active_model

    def pipeline_in(self, box: Box) -> Pipeline:
        volume, settings = self.volume_in(box), self.spec.settings
        return make_pipeline(volume, settings, self._model, self.cache, self.estimates)

    def pipeline_with(self, settings: Settings) -> Pipeline:
        """What other settings would give, from all the stages that they share with these."""
        return replace(self, spec=replace(self.spec, settings=settings)).pipeline

    @lazy
    def pipeline(self) -> Pipeline:
        """The method's stages for all of `box` in one piece."""
        return self.pipeline_in(self.box)

    @lazy
    def stitched(self) -> Stitched:
        assert self.estimates
        label = partial(_label_tile, self.frame, self.spec, self.estimates)
        return segment_in_tiles(self.frame, self.spec.traits, self.margin, label, self.workers)

    @property
    def computed(self) -> Pipeline | TileLabels:
        """What has the labels in one piece, and the values that were used."""
        return self.pipeline

    def compute(self) -> None:
        """Do the work now, so that any error comes now."""
        with self.frame.image.naming_errors():
            _ = self.stitched if self.is_tiled and not self.saved else self.runs

    @lazy
    def labels(self) -> LabelSource:
        if self.saved:
            return self._saved_labels(self.saved)
        return self.stitched.labels if self.is_tiled else self.computed.labels

    def _saved_labels(self, saved: SavedMask) -> Labels:
        labels = saved.labels[self.box]
        if self.included_edits and not self.spec.traits.are_instances:
            # What lay beneath the strokes was not saved, and the eraser needs it.
            is_painted = strokes_of(self.included_edits, self.box) > 0
            return np.where(is_painted, self.pipeline.labels, labels)
        return labels

    @lazy
    def runs(self) -> Runs:
        """For labels that are held in one piece."""
        if self.saved:
            return encode(self.labels[whole_box(self.labels.shape)])
        return self.pipeline.runs

    @lazy
    def census(self) -> Census:
        return self.stitched.census if self.is_tiled and not self.saved else self.runs.census()

    @lazy
    def doubts(self) -> Floats | None:
        """For each computed object from 0 to 1, if that is known."""
        if self.saved:
            return self.saved.doubts
        if not self.spec.traits.has_background:
            return None
        return self.stitched.doubts if self.is_tiled else self.pipeline.doubts()

    @lazy
    def used(self) -> Mapping[str, Any]:
        """The value of each setting that had an effect, as it was worked out."""
        if self.saved:
            return self.saved.used
        return self.stitched.used if self.is_tiled else self.computed.used

    @lazy
    def unedited(self) -> Corrected:
        frame, included = self.frame, self.included_edits

        def analysed(edit: Edit, box: Box) -> Mask | None:
            return None if edit in included else frame.area_in(box)

        return Corrected(self.labels, self.census, self.spec.traits, self.box, analysed, self.held)

    def to_save(self) -> SavedMask:
        """For a frame in one piece."""
        return self.saved or SavedMask(
            PackedLabels.of(self.computed.labels), self.doubts, self.used
        )


def _label_tile(frame: Frame, spec: LayerSpec, estimates: Estimates, box: Box) -> TileLabels:
    pipeline = make_pipeline(frame.read(box), spec.settings, spec.model, estimates=estimates)
    doubts = pipeline.doubts() if spec.traits.has_background else None
    return TileLabels(pipeline.labels, doubts, pipeline.used)


def _labels_of(
    volume: Volume,
    settings: Settings,
    model: Model | None,
    cache: StageCache,
    estimates: Estimates | None,
) -> Labels:
    return make_pipeline(volume, settings, model, cache, estimates).labels
