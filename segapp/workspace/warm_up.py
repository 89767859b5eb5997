"""Load, or on the very first launch compile, the kernels before they are waited for."""

import numpy as np

from segapp.core.progress import checkpoint
from segapp.core.settings import Settings
from segapp.core.volume import Volume


def warm_up() -> None:
    """In the order in which they are likely to be needed."""
    from segapp.engine.measure import measure_shapes
    from segapp.engine.modes import make_pipeline
    from segapp.engine.outlines import outlines
    from segapp.engine.pipeline import Pipeline
    from segapp.io.models import preset
    from segapp.render.colouring import colour_labels

    y, x = np.indices((1, 72, 72, 3))[1:3]
    dots = 200 * (np.hypot(y % 24 - 12, x % 24 - 12) < 7) + np.random.default_rng(0).integers(
        0, 30, y.shape
    )

    def run(settings: Settings, dtype: type = np.uint8, model: str | None = None) -> Pipeline:
        checkpoint()
        volume = Volume(dots.astype(dtype), ("r", "g", "b"), is_rgb=model is None)
        pipeline = make_pipeline(volume, settings, preset(model) if model else None)
        colour_labels(pipeline.runs, pipeline.labels, None)
        return pipeline

    first = run(Settings(n_clusters=2))
    run(Settings(method="ncut"), np.uint16)
    run(Settings(mode="objects"), np.float32, "nuclei")
    measure_shapes(first.runs, first.labels, first.volume)
    list(outlines(first.labels[0]))
