"""Put a film's layers together, frame by frame. Only the last frame is held."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from segapp.analysis.gating import gate_summary, passes, settled
from segapp.analysis.result import Result
from segapp.analysis.series import DoneFrame, Series
from segapp.analysis.spool import Spool, SpooledLabels
from segapp.core.arrays import Array, Ints
from segapp.core.boxes import corner_of
from segapp.core.fields import can_be_automatic
from segapp.core.gates import Gate
from segapp.core.image import Image
from segapp.core.labels import LabelSource, PackedLabels, Renumbered
from segapp.core.layer import LayerSpec
from segapp.core.relations import id_owners
from segapp.core.settings import FIELDS
from segapp.core.volume import channel_indices, spacing_of
from segapp.engine.measure.scores import merge_overlaps, overlaps
from segapp.engine.tracking.linking import Tracker


class FilmBuilder:
    def __init__(self, image: Image, specs: Sequence[LayerSpec]) -> None:
        self._image, self._specs, self._spool = image, specs, Spool()
        self._owners = id_owners(specs)
        self._namers = {s.name: _Namer(image, s) for s in specs if not s.traits.shares_ids}
        self._frames: dict[str, list[DoneFrame]] = {spec.name: [] for spec in specs}
        self._count = 0

    def add(self, results: Mapping[str, Result]) -> None:
        image = self._image
        t, z = divmod(self._count, image.planes_per_time)
        place = {"t": t} if image.sizes["T"] > image.planes_per_time else {}
        place |= {"z": z} if image.planes_per_time > 1 else {}
        self._count += 1
        done = {name: _done(result, place) for name, result in results.items()}
        if image.sizes["T"] > 1:
            own = {name: namer.ids(results[name], z == 0) for name, namer in self._namers.items()}
            ids = {name: own[owner] for name, owner in self._owners.items()}
            for spec in self._specs:
                name = spec.name
                done[name] = self._put_away(
                    done[name], results[name], ids[name], ids.get(spec.within)
                )
        for name, frame in done.items():
            self._frames[name].append(frame)

    def series(self) -> dict[str, Series]:
        is_related = any(spec.needs for spec in self._specs)
        return {
            spec.name: Series(
                self._image,
                spec,
                _gated_alike(self._frames[spec.name], spec.gates),
                self._namers[spec.name].tracks() if spec.name in self._namers else None,
                self._specs if is_related else [spec],
            )
            for spec in self._specs
        }

    def _put_away(
        self, done: DoneFrame, result: Result, ids: Ints, parents: Ints | None
    ) -> DoneFrame:
        frame, table = result.segmentation.frame, dict(result.table)
        stored = {
            corner_of(box): self._spool.put_labels(PackedLabels.of(result.source[box]))
            for box in result.segmentation.blocks
        }
        table["label"] = ids[table["label"]].astype(int)
        if parents is not None:
            table["parent"] = parents[table["parent"]].astype(int)
        return replace(
            done,
            labels=Renumbered(SpooledLabels(frame.shape, frame.side, stored), ids),
            largest=int(ids[: done.largest + 1].max()),
            table=self._spool.put_table(table),
        )


class _Namer:
    """Says what each of a frame's labels from 0 is called in the whole image."""

    def __init__(self, image: Image, spec: LayerSpec) -> None:
        self._are_instances, self._highest = spec.traits.are_instances, 0
        self._last: LabelSource | None = None
        self._tracker: Tracker | None = None
        if image.sizes["T"] > 1 and image.planes_per_time == 1 and spec.traits.has_background:
            depth = image.sizes["Z"]
            self._tracker = Tracker(spacing_of(image.pixel_size, depth), 3 if depth > 1 else 2)

    def ids(self, result: Result, is_first_plane: bool) -> Ints:
        if self._tracker and (shapes := result.measured.shapes):
            is_there = result.sizes > 0
            compact = np.append(0, np.cumsum(is_there) * is_there)
            last, self._last = self._last, Renumbered(result.source, compact)
            shared = None
            if last is not None:
                blocks = result.segmentation.blocks
                shared = merge_overlaps([overlaps(last[b], self._last[b]) for b in blocks])
            tracks = self._tracker.link(shapes.sizes[is_there], shapes.centroids[is_there], shared)
            return np.asarray(tracks[compact])
        ids = np.arange(result.row_count + 1, dtype=np.int32)
        if self._are_instances and not is_first_plane:  # ids run on through a stack
            ids[1:] += self._highest
        self._highest = max(int(ids.max()), 0 if is_first_plane else self._highest)
        return ids

    def tracks(self) -> dict[str, Array] | None:
        return self._tracker.tracks() if self._tracker else None


def _done(result: Result, place: dict[str, int]) -> DoneFrame:
    return DoneFrame(
        place,
        result.source,
        largest=int(np.flatnonzero(result.sizes).max(initial=-1)) + 1,
        table=lambda: result.table,
        summary=result.summary(),
        used=_automatic_values(result),
        is_corrected=bool(result.edits),
    )


def _gated_alike(frames: list[DoneFrame], gates: Sequence[Gate]) -> list[DoneFrame]:
    """An automatic level is settled on all frames together."""
    for gate in (gate for gate in gates if gate.is_automatic and len(frames) > 1):
        values = [np.array(frame.table()[gate.column]) for frame in frames]
        fixed = settled(gate, np.concatenate(values)).gate
        frames = [_gated(frame, fixed, own) for frame, own in zip(frames, values, strict=True)]
    return frames


def _gated(frame: DoneFrame, gate: Gate, values: Array) -> DoneFrame:
    column = {gate.name: passes(gate, values)}
    summary = frame.summary | gate_summary(gate, values)
    return replace(frame, table=lambda: {**frame.table(), **column}, summary=summary)


def _automatic_values(result: Result) -> dict[str, Any]:
    used, names = result.segmentation.used, result.image.channel_names
    values = {name: value for name, value in used.items() if can_be_automatic(FIELDS[name])}
    if not FIELDS["channels"].applies(result.segmentation.spec.settings):
        return values
    chosen = channel_indices(names, used.get("channels", result.settings.channels))
    return {"channels": " + ".join(names[channel] for channel in chosen), **values}
