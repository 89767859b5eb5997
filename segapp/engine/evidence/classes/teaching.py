"""Learn classes from strokes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segapp.core.arrays import Labels
from segapp.core.errors import ImageError
from segapp.core.fields import AUTO
from segapp.core.model import ClassModel, Forest
from segapp.core.progress import checkpoint
from segapp.core.settings import Settings
from segapp.core.volume import Volume, channel_indices
from segapp.engine.cache import StageCache
from segapp.engine.evidence.classes.forest import ForestEvidence
from segapp.engine.evidence.classes.growing import grow_forest
from segapp.engine.evidence.classes.trees import vote
from segapp.engine.evidence.classes.views import describe
from segapp.engine.evidence.interface import Inputs
from segapp.engine.pipeline import Pipeline
from segapp.engine.pixels.features import find_scaling

_MOST_PER_CLASS = 1500
_PRIOR = 0.3  # the power of a class's share; fitted on half of the alloy and blood images
_UNGROWN = Forest(*np.zeros((5, 0)))


def teach_classes(
    samples: Sequence[tuple[Volume, Labels]],
    settings: Settings,
    cache: StageCache | None = None,
    *,
    least: int = 2,
) -> ClassModel:
    """Strokes are 1..K, and 0 is unmarked. All samples are scaled alike, as later ones will be."""
    run = cache or StageCache()
    volumes = [volume for volume, _ in samples]
    scalings = [
        run(find_scaling, v, channel_indices(v.channel_names, settings.channels)) for v in volumes
    ]
    # An empty tile of a colour slide may be all grey.
    first = next((scaling for scaling in scalings if scaling.is_colour), scalings[0])
    alike = [
        [(r.low, r.high) for r in s.ranges]
        for s, v in zip(scalings, volumes, strict=True)
        if v.data.dtype == volumes[0].data.dtype and len(s.ranges) == len(first.ranges)
    ]
    ranges = zip(np.min(alike, 0)[:, 0].tolist(), np.max(alike, 0)[:, 1].tolist(), strict=True)
    names = tuple(volumes[0].channel_names[c] for c in first.channels)
    model = ClassModel(
        settings, _UNGROWN, (), names, first.is_colour, volumes[0].data.dtype.name, tuple(ranges)
    )

    marked = [np.flatnonzero(strokes) for _, strokes in samples]
    answers = np.concatenate([s.ravel()[m] for (_, s), m in zip(samples, marked, strict=True)])
    ids = np.unique(answers)
    if not least <= len(ids) <= 255:
        raise ImageError(f"Teaching takes strokes of 2 to 255 classes, and these have {len(ids)}.")
    rng = np.random.default_rng(settings.seed)
    chosen = np.sort(
        np.concatenate(
            [rng.permutation(np.flatnonzero(answers == i))[:_MOST_PER_CLASS] for i in ids]
        )
    )
    painted, anywhere, start = [], [], 0
    for volume, pixels in zip(volumes, marked, strict=True):
        checkpoint("Learning classes")
        views = ForestEvidence(Inputs(volume, settings, run), model).views
        here = pixels[chosen[(chosen >= start) & (chosen < start + len(pixels))] - start]
        painted.append(describe(views, np.column_stack(np.unravel_index(here, volume.shape))))
        points = rng.integers(0, volume.shape, (2000, 3))
        anywhere.append(
            describe(views, points if volume.mask is None else points[volume.mask[tuple(points.T)]])
        )
        start += len(pixels)
    forest = grow_forest(np.hstack(painted), answers[chosen], settings.seed)
    # People paint about as much of a rare class as of a common one, which makes it seem common.
    everywhere = np.hstack(anywhere)
    shares = (vote(forest, everywhere).sum(0) + 1) / (everywhere.shape[1] + 1)
    votes = (forest.votes * shares**_PRIOR).astype(np.float32)
    return replace(model, forest=replace(forest, votes=votes), ids=tuple(ids.tolist()))


def classes_found_in(sample: Volume, settings: Settings, cache: StageCache) -> ClassModel:
    """For the tiles of a large image, which would not agree if each were clustered alone."""
    settings = settings.replace(n_segments=AUTO)
    labels = Pipeline(sample, settings, cache).labels
    return teach_classes([(sample, labels)], settings, cache, least=1)
