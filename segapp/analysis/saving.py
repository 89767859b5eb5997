"""Labels of any kind and size on their way to a mask or a figure."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from segapp.analysis.layers import Analysis
from segapp.analysis.result import Result
from segapp.analysis.series import Series
from segapp.core.arrays import Array, Ints
from segapp.core.errors import ImageError
from segapp.core.image import Image
from segapp.core.layer import LayerSpec
from segapp.core.volume import PixelSize
from segapp.io.labels import whole_numbers
from segapp.io.masks import write_mask
from segapp.io.methods import method_record
from segapp.io.opening import open_image
from segapp.io.recipe import VERSION_LINE
from segapp.io.writers.common import MaskExport


def save_labels(
    path: str | os.PathLike[str],
    labels: ArrayLike | Result | Series,
    like: Image | Result | Series | str | os.PathLike[str] | None = None,
    *,
    napari: bool = False,
) -> None:
    """Write a mask as .tif, .png, .npy, .zip (ImageJ ROIs), .geojson or .zarr.

    Parameters
    ----------
    path : path
        Its suffix names the format.
    labels : Result, Series or array
        An array has whole numbers with axes YX, ZYX or TZYX. 0 is background. A result or a
        series is written block by block, with its settings.
    like : Image, Result, Series or path, optional
        Gives an array its calibration and axes, and a result's settings for the record.
    napari : bool
        Write a TIFF as 32-bit, which napari opens as labels rather than as an image.

    Returns
    -------
    None

    Examples
    --------
    >>> segapp.save_labels("masks.tif", segapp.segment("sample_images/nuclei.tif", "nuclei"))
    >>> segapp.open_image("masks.tif").sizes["X"]
    512
    """
    if isinstance(labels, Analysis):
        raise ImageError(f"A mask holds one layer. Name it: analysis[{next(iter(labels))!r}].")
    if isinstance(like, str | os.PathLike):
        like = open_image(like)
    if not isinstance(like, Image | Result | Series | None):
        kind = type(like).__name__
        raise ImageError(f"like must be an Image, a Result, a Series or a path, not {kind}.")
    if not isinstance(labels, Result | Series):
        mask = _array_mask(whole_numbers(labels), like, napari)
    elif like is not None or _was_written_to(labels):
        mask = _array_mask(whole_numbers(labels.labels), like or labels, napari)
        spec = labels.spec if isinstance(labels, Series) else labels.segmentation.spec
        mask = replace(mask, class_names=_class_names(spec))
    elif isinstance(labels, Series):
        mask = series_mask(labels, napari)
    else:
        mask = _result_mask(labels, napari)
    images = [
        given.image if isinstance(given, Result | Series) else given for given in (labels, like)
    ]
    write_mask(
        Path(path), mask, [p for image in images if isinstance(image, Image) for p in image.paths]
    )


def _was_written_to(done: Result | Series) -> bool:
    """Whether the caller has changed their copy of the labels, and so means that to be saved."""
    if "labels" not in vars(done):
        return False
    if isinstance(done, Result):
        return not np.array_equal(done.labels, done.read())
    return not all(np.array_equal(frame, done.read(t)) for t, frame in enumerate(done.labels))


def series_mask(series: Series, for_napari: bool = False) -> MaskExport:
    image, planes = series.image, series.image.planes_per_time

    def table(t: int, z: int) -> Mapping[str, Array]:
        return series.frames[t * planes + z % planes].table()

    return MaskExport(
        series.shape,
        lambda t, z, rows: series.read(t, slice(z, z + 1), rows)[0],
        max(frame.largest for frame in series.frames),
        _pixel_size(image, series.shape[1]),
        method_record(series.recipe),
        for_napari,
        _class_names(series.spec),
        table,
        image.zoom,
        image.frame_interval_s,
    )


def _result_mask(result: Result, for_napari: bool) -> MaskExport:
    source, spec = result.source, result.segmentation.spec
    return MaskExport(
        (1, *source.shape),
        lambda t, z, rows: source[slice(z, z + 1), rows, slice(0, source.shape[2])][0],
        result.row_count,
        result.image.pixel_size,
        result_record(result),
        for_napari,
        _class_names(spec),
        lambda t, z: result.table,
        result.image.zoom,
    )


def result_record(result: Result) -> str:
    """A recipe with the values that were used."""
    return method_record(result.recipe)


def _array_mask(array: Ints, like: Image | Result | Series | None, for_napari: bool) -> MaskExport:
    image = like.image if isinstance(like, Result | Series) else like
    record = method_record(like.recipe) if isinstance(like, Result | Series) else VERSION_LINE
    if image and array.shape[-2:] != (image.sizes["Y"], image.sizes["X"]):
        raise ImageError(f"Labels of shape {array.shape} do not fit {image.name} ({image.sizes}).")
    is_flat_film = image and image.sizes["T"] > 1 and image.sizes["Z"] == image.planes_per_time == 1
    array = array[:, None] if array.ndim == 3 and is_flat_film else array
    array = array[(None,) * (4 - array.ndim)]
    return MaskExport(
        array.shape,
        lambda t, z, rows: array[t, z, rows],
        int(array.max()),
        _pixel_size(image, array.shape[1]) if image else (None, None, None),
        record,
        for_napari,
        zoom=image.zoom if image else 1,
        frame_interval_s=image.frame_interval_s if image else None,
    )


def _pixel_size(image: Image, depth: int) -> PixelSize:
    """A stack that was done plane by plane still has its Z step."""
    z = abs(image.stored.pixel_size_um[0] or 0) or None
    return z if depth > 1 else None, image.pixel_size[1], image.pixel_size[2]


def _class_names(spec: LayerSpec) -> tuple[str, ...] | None:
    return None if spec.traits.are_instances else spec.class_names


def save_first_view(path: Path, series: Series) -> None:
    """A figure of the first frame's middle plane, as the window first shows it."""
    from segapp.analysis.figures import figure_of_layers
    from segapp.io.figures.figure import write_figure

    write_figure(path, figure_of_layers({series.spec.name: series}), keep=series.image.paths)
