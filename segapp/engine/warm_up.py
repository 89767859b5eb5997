"""Load, or on the very first launch compile, the kernels before they are waited for."""

import numpy as np

from segapp.core.boxes import whole_box
from segapp.core.model import Model
from segapp.core.progress import checkpoint
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.modes import make_pipeline


def warm_up(preset_model: Model) -> None:
    """Run each kernel once, in the order in which they are likely to be needed."""
    from segapp.engine.evidence.classes.growing import grow_forest
    from segapp.engine.evidence.classes.trees import vote
    from segapp.engine.evidence.pyramid import build_pyramid, rings, sample
    from segapp.engine.measure.outlines import outlines
    from segapp.engine.measure.tallies import tally_shapes
    from segapp.engine.measure.warm_up import warm_up_columns
    from segapp.engine.pipeline import Pipeline
    from segapp.engine.superpixels.seams import refine_seams
    from segapp.engine.tracking.assignment import Links, assign

    y, x = np.indices((1, 72, 72, 3))[1:3]
    noise = np.random.default_rng(0).integers(0, 30, y.shape)
    dots = 200 * (np.hypot(y % 24 - 12, x % 24 - 12) < 7) + noise

    def run(settings: Settings, dtype: type = np.uint8, model: Model | None = None) -> Pipeline:
        checkpoint()
        volume = Volume(dots.astype(dtype), ("r", "g", "b"), is_rgb=model is None)
        pipeline = make_pipeline(volume, settings, model)
        _ = pipeline.labels
        return pipeline

    first = run(Settings(n_clusters=2))
    run(Settings(method="ncut"), np.uint16)
    run(preset_model.settings, np.float32, preset_model)
    runs, labels, spacing = first.runs, first.labels, first.volume.spacing
    refine_seams(first.superpixels.runs, first.evidence.pixels.smoothed[0], spacing, 2)
    run(Settings(mode="objects"), np.float32)
    ids = np.arange(labels.max() + 1)
    tally_shapes(runs, runs, labels, whole_box(labels.shape), (0, 0, 0), ids, spacing)
    warm_up_columns()
    assign(Links(np.array([0]), np.array([1]), np.ones(1)))
    list(outlines(labels[0]))
    sample(
        build_pyramid(first.evidence.pixels.smoothed[0, 0]), rings((0, 1, 1)), *np.ones((2, 1, 2))
    )
    run(Settings(mode="classes", n_clusters=2))
    examples = np.eye(2, dtype=np.float32)
    vote(grow_forest(examples, np.arange(2), 0), examples)
