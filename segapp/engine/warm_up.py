"""Run every kernel once, so that it is loaded or compiled before it is waited for.

Each function here reaches other kernels than the rest, so that they can be compiled side by side.
"""

import numpy as np

from segapp.core.boxes import whole_box
from segapp.core.model import Model, NetworkModel
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.derived.cells import grow_cells
from segapp.engine.derived.pieces import part_pieces
from segapp.engine.derived.spots import find_spots
from segapp.engine.evidence.classes.growing import grow_forest
from segapp.engine.evidence.classes.trees import vote
from segapp.engine.evidence.pyramid import build_pyramid, rings, sample
from segapp.engine.measure.hulls import find_corners, measure_hulls
from segapp.engine.measure.intensities import tally_intensities
from segapp.engine.measure.medians import find_medians
from segapp.engine.measure.members import find_members
from segapp.engine.measure.outlines import outlines
from segapp.engine.measure.surface import find_surfaces
from segapp.engine.measure.tallies import tally_shapes
from segapp.engine.modes import make_pipeline
from segapp.engine.pipeline import Pipeline
from segapp.engine.pixels.runs import encode
from segapp.engine.superpixels.seams import refine_seams
from segapp.engine.tracking.assignment import Links, assign

_Y, _X = np.indices((1, 72, 72))[1:]
_AWAY = np.hypot(_Y % 24 - 12, _X % 24 - 12)  # from the nearest of nine centres


def regions() -> None:
    for dtype in (np.uint8, np.uint16, np.float32):
        _segment(Settings(n_clusters=2), dtype)


def objects(preset: Model) -> None:
    found = _segment(preset.settings, model=preset)
    refine_seams(found.superpixels.runs, _AWAY.astype(np.float32), found.volume.spacing, 2)
    _segment(Settings(mode="objects"))


def classes() -> None:
    _segment(Settings(mode="classes", n_clusters=2))
    sample(build_pyramid(_AWAY[0].astype(np.float32)), rings((0, 1, 1)), *np.ones((2, 1, 2)))
    examples = np.eye(2, dtype=np.float32)
    vote(grow_forest(examples, np.arange(2), 0), examples)


def columns() -> None:
    labels, steps = np.ones((1, 2, 2), np.int32), (1.0, 1.0, 1.0)
    runs, box = encode(labels), whole_box(labels.shape)
    for spacing in (steps, (1.0, 2.0, 1.0)):
        tally_shapes(runs, runs, labels, box, (0, 0, 0), np.arange(2), spacing)
    members = find_members(runs, 1)
    values = members.gather(labels)
    tally_intensities(values, members.first_pixels)
    find_medians(values, members.first_pixels)
    for ndim in (2, 3):
        measure_hulls([find_corners(members, np.ones(1, int), (0, 0, 0))], 1, steps, ndim)
    find_surfaces(members, labels, box, steps)
    list(outlines(labels[0]))


def tracks() -> None:
    assign(Links(np.array([0]), np.array([1]), np.ones(1)))


def cells(preset: NetworkModel) -> None:
    seeds = ((_AWAY < 4) * (1 + _Y // 24 * 3 + _X // 24)).astype(np.int32)
    grow_cells(_dots(13), seeds, Settings(mode="around"), preset, StageCache())


def spots() -> None:
    find_spots(_dots(2), None, Settings(mode="spots"), StageCache())


def pieces() -> None:
    part_pieces(_dots(13), _AWAY < 13, Settings(mode="pieces"), StageCache())


def _dots(radius: int, dtype: type = np.uint16, channels: int = 1) -> Volume:
    noise = np.random.default_rng(0).integers(0, 30, (*_AWAY.shape, channels))
    pixels = 200 * (radius > _AWAY)[..., None] + noise
    return Volume(pixels.astype(dtype), ("r", "g", "b")[:channels], is_rgb=channels == 3)


def _segment(settings: Settings, dtype: type = np.uint8, model: Model | None = None) -> Pipeline:
    pipeline = make_pipeline(_dots(7, dtype, 1 if model else 3), settings, model)
    _ = pipeline.labels
    return pipeline
