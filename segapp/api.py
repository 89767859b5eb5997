"""The public calls."""

import os
from collections.abc import Sequence
from pathlib import Path

from numpy.typing import ArrayLike

from segapp.core.arrays import Ints
from segapp.core.errors import ImageError
from segapp.core.image import Image
from segapp.core.settings import Settings
from segapp.engine.pipeline import Pipeline
from segapp.engine.result import Result
from segapp.io.arrays import array_image, as_pixel_size
from segapp.io.opening import open_image
from segapp.io.recipe import load_recipe

PathLike = str | os.PathLike[str]
Source = ArrayLike | PathLike | Image


def segment(
    source: Source,
    settings: Settings | PathLike | None = None,
    *,
    axes: str | None = None,
    spacing: Sequence[float] | None = None,
    rgb: bool | None = None,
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
        A `Settings` or the path of a recipe. Keywords override it.
    spacing
        Pixel size in micrometres, (Y, X) or (Z, Y, X), in place of the file's.
    rgb
        Whether three channels are colour. A file says which; an array is RGB if it is uint8.
    t
        Which frame of a time series.

    Examples
    --------
    >>> from skimage import data
    >>> result = segment(data.cell(), n_clusters=2)
    >>> result.labels.shape, int(result.labels.max())
    ((660, 550), 2)
    """
    if not isinstance(settings, Settings):
        settings = Settings() if settings is None else load_recipe(Path(settings))
    settings = settings.replace(**overrides)
    image = _as_image(source, axes, spacing, rgb)
    if t is None and image.sizes["T"] > 1:
        raise ImageError(
            f"There are {image.sizes['T']} frames in {image.name}. Choose one with t=."
        )
    return Result(image, Pipeline(image.volume(t or 0), settings))


def slic(
    array: ArrayLike,
    n_segments: int | str = "auto",
    compactness: float = Settings.compactness,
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


def _as_image(
    source: Source, axes: str | None, spacing: Sequence[float] | None, rgb: bool | None
) -> Image:
    if isinstance(source, str | os.PathLike):
        source = open_image(source)
    if not isinstance(source, Image):
        source, axes = array_image(source, axes), None
    return source.reinterpreted(axes, as_pixel_size(spacing), rgb)
