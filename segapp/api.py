"""The public calls."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from segapp.batch.frames import Series, segment_frames
from segapp.core.arrays import Ints
from segapp.core.derived import flattened
from segapp.core.errors import ImageError
from segapp.core.image import Image, Stack
from segapp.core.model import Model
from segapp.core.project import Entry, Project, Source
from segapp.core.settings import Settings
from segapp.engine.modes import make_pipeline
from segapp.engine.pipeline import Pipeline
from segapp.engine.result import Result
from segapp.io.arrays import array_image, as_pixel_size
from segapp.io.labels import as_labels, read_labels
from segapp.io.methods import check_mode, load_method
from segapp.io.opening import open_image

PathLike = str | os.PathLike[str]
ImageLike = ArrayLike | PathLike | Image


def segment(
    source: ImageLike,
    settings: Settings | PathLike | None = None,
    *,
    axes: str | None = None,
    spacing: Sequence[float] | None = None,
    rgb: bool | None = None,
    model: Model | PathLike | None = None,
    area: ArrayLike | None = None,
    t: int | None = None,
    **overrides: object,
) -> Result:
    """Segment an image.

    Parameters
    ----------
    source
        An array, a path or an opened image. An array is YX, or YXC with up to 4 channels, unless
        `axes` says otherwise.
    settings
        A `Settings`, a preset's name such as "nuclei", or a recipe's path. Keywords override it.
    spacing
        Pixel size in micrometres, (Y, X) or (Z, Y, X), in place of the file's.
    rgb
        Whether three channels are colour. A file says which; an array is RGB if it is uint8.
    model
        A taught model or its path. It brings its own mode and settings.
    area
        True at the (Y, X) pixels to analyse. The rest get label 0 and count for nothing.
    t
        Which frame of a time series.

    Examples
    --------
    >>> from skimage import data
    >>> result = segment(data.cell(), n_clusters=2)
    >>> result.labels.shape, int(result.labels.max())
    ((660, 550), 2)
    """
    project = _method(settings, model, overrides)
    image = _as_image(source, axes, spacing, rgb)
    if t is None and image.sizes["T"] > 1:
        raise ImageError(
            f"There are {image.sizes['T']} frames in {image.name}. Choose one with t=, or use "
            "segment_series."
        )
    volume = image.volume(t or 0).within(None if area is None else np.asarray(area, bool))
    with image.naming_errors():
        return Result(
            image,
            make_pipeline(volume, project.settings, project.model),
            class_names=project.class_names,
        )


def segment_series(
    source: ImageLike,
    settings: Settings | PathLike | None = None,
    *,
    axes: str | None = None,
    spacing: Sequence[float] | None = None,
    rgb: bool | None = None,
    model: Model | PathLike | None = None,
    stack: Stack = "3d",
    **overrides: object,
) -> Series:
    """Segment every frame, and link objects through time. Arguments are as for `segment`.

    `stack="planes"` segments a Z-stack plane by plane, and "projection" its maximum along Z. The
    result has `labels` with axes (T, Z, Y, X), `measure()` and `tracks`.
    """
    project = _method(settings, model, overrides)
    image = flattened(_as_image(source, axes, spacing, rgb), stack)
    return segment_frames(project, Entry(Source(Path())), image)


def teach(
    images: Iterable[ImageLike],
    labels: Iterable[ArrayLike | PathLike],
    mode: str = "objects",
    *,
    axes: str | None = None,
    rgb: bool | None = None,
    **overrides: object,
) -> Model:
    """Learn a model from examples, for `segment(..., model=model)` and `save_model`.

    Parameters
    ----------
    labels
        For objects, a full mask of each image with 0 as background. For classes, strokes 1..K
        with 0 unmarked; the labels of a result will do, to carry its classes to other images.
    overrides
        Settings, which the model keeps.
    """
    from segapp.engine.learning.teaching import teach_model

    settings = Settings().replace(mode=mode, **overrides)
    sources, masks = list(images), list(labels)
    if not sources or len(sources) != len(masks):
        raise ImageError(f"Teaching takes one mask per image, not {len(masks)} for {len(sources)}.")
    examples = []
    for source, mask in zip(sources, masks, strict=True):
        volume = _as_image(source, axes, None, rgb).volume()
        if isinstance(mask, str | os.PathLike):
            examples.append((volume, read_labels(Path(mask), volume.shape)))
        else:
            examples.append((volume, as_labels(mask, volume.shape)))
    return teach_model(examples, settings)


def slic(
    array: ArrayLike,
    n_segments: int | str = "auto",
    compactness: float | str = "auto",
    sigma: float = 0,
    *,
    axes: str | None = None,
    spacing: Sequence[float] | None = None,
    rgb: bool | None = None,
) -> Ints:
    """The superpixels alone: connected, and counted from 1. Arguments are as for `segment`."""
    settings = Settings().replace(n_segments=n_segments, compactness=compactness, sigma=sigma)
    volume = _as_image(array, axes, spacing, rgb).volume()
    return Result.spatial(Pipeline(volume, settings).superpixels.runs.paint())


def _method(
    settings: Settings | PathLike | None,
    model: Model | PathLike | None,
    overrides: dict[str, object],
) -> Project:
    settings, model = load_method(settings, model)
    settings = settings.replace(**overrides)
    check_mode(settings, model)
    return Project().with_method(settings, model)


def _as_image(
    source: ImageLike, axes: str | None, spacing: Sequence[float] | None, rgb: bool | None
) -> Image:
    if isinstance(source, str | os.PathLike):
        source = open_image(source)
    if not isinstance(source, Image):
        source, axes = array_image(source, axes), None
    return source.reinterpreted(axes, as_pixel_size(spacing), rgb)
