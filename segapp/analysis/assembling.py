"""A film's layers as series, under the ids that hold through the whole image."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from segapp.analysis.film import Film
from segapp.analysis.gating import gate_summary, passes, settled
from segapp.analysis.kept import Kept
from segapp.analysis.series import DoneFrame, Series
from segapp.analysis.trajectories import Trajectories
from segapp.core.arrays import Array, Ints
from segapp.core.gates import Gate
from segapp.core.labels import Renumbered
from segapp.core.layer import LayerSpec
from segapp.core.relations import id_owners, related


def series_of(film: Film) -> dict[str, Series]:
    specs = [layer.spec for layer in film.layers]
    owners = id_owners(specs)
    own = {spec.name: _ids_of(film, spec) for spec in specs if not spec.traits.shares_ids}
    ids = {name: own[owner] for name, owner in owners.items()}

    def series(spec: LayerSpec) -> Series:
        paths, parents = film.paths.get(spec.name), ids.get(spec.within)
        frames = [
            _renamed(film, kept, number, ids[spec.name], parents, paths)
            for number, kept in enumerate(film.kept(spec.name))
        ]
        tracks, recipe = paths.tracks if paths else None, related(specs, [spec.name])
        return Series(film.image, spec, _gated_alike(frames, spec.gates), tracks, recipe, film)

    return {spec.name: series(spec) for spec in specs}


def _ids_of(film: Film, spec: LayerSpec) -> Sequence[Ints]:
    """For each frame, what its labels from 0 are called in the whole image."""
    if spec.name in film.paths:
        return film.paths[spec.name].ids
    ids, highest = [], 0
    for number, kept in enumerate(film.kept(spec.name)):
        own = np.arange(len(kept.is_there) + 1, dtype=np.int32)
        if spec.traits.are_instances and number % film.image.planes_per_time:
            own[1:] += highest  # ids run on through a stack
        else:
            highest = 0
        highest = max(highest, int(own.max()))
        ids.append(own)
    return ids


def _renamed(
    film: Film,
    kept: Kept,
    number: int,
    ids: Sequence[Ints],
    parents: Sequence[Ints] | None,
    paths: Trajectories | None,
) -> DoneFrame:
    def table() -> Mapping[str, Array]:
        columns = dict(kept.done.table())
        columns["label"] = ids[number][columns["label"]].astype(int)
        if parents is not None:
            columns["parent"] = parents[number][columns["parent"]].astype(int)
        return columns | (paths.columns_at(number) if paths else {})

    planes = film.image.planes_per_time
    t, z = divmod(number, planes)
    place = {"t": t} if film.image.sizes["T"] > planes else {}
    return replace(
        kept.done,
        place=place | ({"z": z} if planes > 1 else {}),
        labels=Renumbered(kept.done.labels, ids[number]),
        largest=int(ids[number][: kept.done.largest + 1].max()),
        table=table,
    )


def _gated_alike(frames: list[DoneFrame], gates: Sequence[Gate]) -> list[DoneFrame]:
    """An automatic level is settled on all frames together."""
    for gate in (gate for gate in gates if gate.is_automatic):
        values = [np.array(frame.table()[gate.column]) for frame in frames]
        fixed = settled(gate, np.concatenate(values)).gate
        frames = [_gated(frame, fixed, own) for frame, own in zip(frames, values, strict=True)]
    return frames


def _gated(frame: DoneFrame, gate: Gate, values: Array) -> DoneFrame:
    column = {gate.name: passes(gate, values)}
    summary = frame.summary | gate_summary(gate, values)
    return replace(frame, table=lambda: {**frame.table(), **column}, summary=summary)
