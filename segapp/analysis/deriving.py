"""Labels that are made from other layers, and spots: whole, in tiles, or as saved."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from segapp.analysis.sampling import read_sample
from segapp.analysis.segmentation import Segmentation
from segapp.analysis.tiles import Stitched, TileLabels, segment_in_tiles
from segapp.core.arrays import Floats, Labels, Mask
from segapp.core.boxes import Box, whole_box
from segapp.core.labels import LabelSource
from segapp.core.lazy import lazy
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.derived.found import Found
from segapp.engine.modes import make_pipeline
from segapp.engine.pipeline import Pipeline
from segapp.engine.pixels.runs import Runs, encode
from segapp.io.models import preset

if TYPE_CHECKING:
    from segapp.analysis.result import Result


@dataclass(frozen=True, eq=False)
class Derivation(Segmentation):
    sources: Mapping[str, "Result"] = field(default_factory=dict)
    """By name, with their corrections. They cover the same box."""

    @lazy
    def found(self) -> Found[Any]:
        """For all of `box` in one piece."""
        volume = self.volume_in(self.box)
        return self._find(volume, lambda source: source.stack, self.cache, self._shared)

    @property
    def sampled(self) -> Labels:
        return self._in_sample.labels

    @property
    def margin(self) -> int:
        return self._in_sample.margin

    @lazy
    def _in_sample(self) -> Found[Any]:
        sample = self.cache(read_sample, self.frame)
        return self._find(sample, lambda source: source.segmentation.sampled, self.cache, None)

    @property
    def _shared(self) -> object:
        """The estimates. Corrections have no say in them, so that each stays local."""
        if self.frame.is_tiled:
            return self._in_sample.estimates
        if self.spec.sources.minus or not any(source.edits for source in self.sources.values()):
            return None
        return self._find(self.volume_in(self.box), _uncorrected, self.cache, None).estimates

    @lazy
    def stitched(self) -> Stitched:
        estimates = self._shared

        def label(box: Box) -> TileLabels:
            volume = self.frame.read(box)
            found = self._find(volume, partial(_read, box), StageCache(), estimates)
            return TileLabels(found.labels, None, found.used)

        # The other layers' labels are in this process, so the tiles stay here.
        return segment_in_tiles(self.frame, self.spec.traits, self.margin, label, self.workers.here)

    @property
    def computed(self) -> TileLabels:
        return TileLabels(self.found.labels, None, self.found.used)

    @lazy
    def runs(self) -> Runs:
        return encode(self.labels[whole_box(self.labels.shape)])

    @lazy
    def doubts(self) -> Floats | None:
        return None

    @property
    def held(self) -> LabelSource | None:
        if not self.spec.traits.shares_ids or self.spec.sources.minus:
            return None
        return self.sources[self.spec.sources.of].source

    @property
    def least_count(self) -> int:
        return self.sources[self.spec.sources.of].row_count if self.spec.traits.shares_ids else 0

    def pipeline_in(self, box: Box) -> Pipeline:
        """Plain objects in the same channels, whose evidence the tools go by."""
        known = {name: self.used[name] for name in ("polarity", "diameter") if name in self.used}
        settings = Settings(mode="objects", channels=self.spec.settings.channels, **known)
        return make_pipeline(self.volume_in(box), settings, None, self.cache)

    def _find(
        self, volume: Volume, read: Callable[["Result"], Labels], run: StageCache, estimates: Any
    ) -> Found[Any]:
        settings, names = self.spec.settings, self.spec.sources
        if settings.mode == "spots":
            from segapp.engine.derived.spots import find_spots

            parents = read(self.sources[names.within]) if names.within else None
            return run(find_spots, volume, parents, settings, run, estimates)
        labels = read(self.sources[names.of])
        match settings.mode:
            case "around":
                from segapp.engine.derived.cells import grow_cells

                return run(grow_cells, volume, labels, settings, preset("cells"), run, estimates)
            case "expansion":
                from segapp.engine.derived.expansion import expand

                return run(expand, volume, labels, settings, run, estimates)
            case "pieces":
                from segapp.engine.derived.pieces import part_pieces

                mask = run(_pixels_of, labels, names.class_id)
                return run(part_pieces, volume, mask, settings, run, estimates)
        return run(_subtract, labels, read(self.sources[names.minus]))


def _uncorrected(result: "Result") -> Labels:
    return np.asarray(result.segmentation.labels, np.int32)


def _read(box: Box, result: "Result") -> Labels:
    return np.asarray(result.source[box], np.int32)


def _pixels_of(labels: Labels, class_id: int) -> Mask:
    return np.asarray(labels == class_id)


def _subtract(labels: Labels, others: Labels) -> Found[None]:
    return Found(labels * (others == 0), used={}, estimates=None, margin=0)
