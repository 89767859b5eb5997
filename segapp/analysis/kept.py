"""A layer of one frame, put away under the frame's own ids until the film is linked."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from segapp.analysis.result import Result
from segapp.analysis.series import DoneFrame
from segapp.analysis.spool import Spool, SpooledLabels
from segapp.core.arrays import Mask
from segapp.core.boxes import corner_of
from segapp.core.fields import can_be_automatic
from segapp.core.labels import PackedLabels
from segapp.core.project import SavedMask
from segapp.core.settings import FIELDS
from segapp.core.volume import channel_indices
from segapp.engine.measure.tables import column_stems

if TYPE_CHECKING:
    from segapp.engine.tracking.detections import Detections


@dataclass(frozen=True, eq=False)
class Kept:
    done: DoneFrame
    is_there: Mask
    """For each id from 1."""
    detections: "Detections | None" = None
    """If the layer is tracked. They include what gates drop, so that a gate changes no id."""
    computed: Callable[[], SavedMask] | None = None
    """The labels before any edit, from which the frame can be made again without segmenting."""


def as_done(result: Result, is_corrected: bool) -> DoneFrame:
    return DoneFrame(
        {},
        result.source,
        largest=int(np.flatnonzero(result.sizes).max(initial=-1)) + 1,
        table=lambda: result.table,
        summary=result.summary(),
        used=_automatic_values(result),
        is_corrected=is_corrected,
    )


def put_away(result: Result, is_corrected: bool, is_tracked: bool, spool: Spool) -> Kept:
    segmentation, frame = result.segmentation, result.segmentation.frame
    stored = {
        corner_of(box): spool.put_labels(PackedLabels.of(result.source[box]))
        for box in segmentation.blocks
    }
    done = replace(
        as_done(result, is_corrected),
        labels=SpooledLabels(frame.shape, frame.side, stored),
        table=spool.put_table(dict(result.table)),
    )
    made = result.among.made[result.name] if result.among else result
    is_repeatable = segmentation.spec.traits.is_cut and not frame.is_tiled
    return Kept(
        done,
        result.sizes > 0,
        _detections(made) if is_tracked else None,
        spool.put_mask(segmentation.to_save()) if is_repeatable else None,
    )


def signal_of(result: Result) -> tuple[tuple[int, ...], bool]:
    """The channels that a layer's objects are seen in, and whether they are dark there."""
    used, names = result.segmentation.used, result.image.channel_names
    return channel_indices(names, used.get("channels", "all")), used.get("polarity") == "dark"


def _detections(result: Result) -> "Detections":
    from segapp.engine.tracking.detections import Detections

    shapes, table = result.measured.shapes, result.measured.table
    assert shapes
    stems, (channels, is_dark) = column_stems(result.image.channel_names), signal_of(result)
    sums = np.sum([table[f"{stems[channel]}_sum_corrected"] for channel in channels], axis=0)
    signal = -sums if is_dark else sums
    return Detections(shapes.sizes, shapes.centroids, shapes.covariances, signal, result.edited)


def _automatic_values(result: Result) -> dict[str, Any]:
    used, names = result.segmentation.used, result.image.channel_names
    values = {name: value for name, value in used.items() if can_be_automatic(FIELDS[name])}
    if not FIELDS["channels"].applies(result.segmentation.spec.settings):
        return values
    chosen = channel_indices(names, used.get("channels", result.settings.channels))
    return {"channels": " + ".join(names[channel] for channel in chosen), **values}
