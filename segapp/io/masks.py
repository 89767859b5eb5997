"""Save labels in the format that a file's suffix names."""

import os
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from segapp.core.errors import FileError, ImageError
from segapp.core.image import Image
from segapp.core.volume import PixelSize
from segapp.io.atomic import writing
from segapp.io.opening import is_zarr, open_image
from segapp.io.recipe import recipe_text
from segapp.io.writers.common import MaskExport, Unfit

if TYPE_CHECKING:
    from segapp.engine.result import Result

WRITERS = {
    ".tif": "tiff",
    ".tiff": "tiff",
    ".png": "png",
    ".npy": "npy",
    ".zip": "rois",
    ".geojson": "geojson",
    ".zarr": "ome_zarr",
}


def save_labels(
    path: str | os.PathLike[str],
    labels: "ArrayLike | Result",
    like: "Image | Result | str | os.PathLike[str] | None" = None,
    *,
    napari: bool = False,
) -> None:
    """Write a mask as .tif, .png, .npy, .zip (ImageJ ROIs), .geojson (QuPath) or .zarr.

    Parameters
    ----------
    labels
        A result, or whole numbers with axes YX, ZYX or TZYX. 0 is background.
    like
        An image, its path or a result, whose calibration and axes the mask takes. A result's
        settings are recorded too.
    napari
        Write a TIFF as 32-bit, which napari opens as labels rather than as an image.
    """
    from segapp.engine.result import Result

    if isinstance(labels, Result):
        like = labels if like is None else like
        labels = labels.labels
    like = open_image(like) if isinstance(like, str | os.PathLike) else like
    result, image = (like, like.image) if isinstance(like, Result) else (None, like)
    array = _whole_numbers(labels)
    is_series = image is not None and image.sizes["T"] > 1 and image.sizes["Z"] == 1
    array = array[:, None] if array.ndim == 3 and is_series else array
    pixel_size: PixelSize = image.pixel_size if image else (None, None, None)
    if image and array.shape[-2:] != (image.sizes["Y"], image.sizes["X"]):
        raise ImageError(f"Labels of shape {array.shape} do not fit {image.name} ({image.sizes}).")
    record = recipe_text(result.settings if result else None)
    mask = MaskExport(array[(None,) * (4 - array.ndim)], pixel_size, record, napari)
    write_mask(Path(path), mask, [image.path] if image else [])


def write_mask(path: Path, mask: MaskExport, keep: Iterable[Path | None] = ()) -> None:
    """Write atomically, and never over one of the inputs in `keep`."""
    suffix = path.suffix.lower()
    if suffix not in WRITERS:
        raise FileError(f"Cannot write {path}: its name must end in {', '.join(WRITERS)}.")
    if path.is_dir() and not (
        is_zarr(path) and (path / "labels/segapp").is_dir() and _only_labels(path)
    ):
        raise FileError(f"Cannot write {path}: a folder with other contents has that name.")
    try:
        with writing(path, keep) as draft:
            import_module(f"segapp.io.writers.{WRITERS[suffix]}").write(draft, mask)
    except Unfit as reason:
        raise FileError(f"Cannot write {path}: {reason}") from None


def _only_labels(folder: Path) -> bool:
    return [item.name for item in folder.iterdir() if not item.name.startswith(".")] == ["labels"]


def _whole_numbers(labels: ArrayLike) -> np.ndarray:
    array = np.asarray(labels)
    if not 2 <= array.ndim <= 4 or not array.size:
        raise ImageError(f"Labels have axes YX, ZYX or TZYX; this array's shape is {array.shape}.")
    is_whole = array.dtype.kind in "biu" or (
        array.dtype.kind == "f" and np.isfinite(array).all() and (array % 1 == 0).all()
    )
    if not is_whole or array.min() < 0:
        raise ImageError("Labels are whole numbers from 0 upward.")
    return array if array.dtype.kind in "iu" else array.astype(np.int64)
