"""Save labels in the format that a file's suffix names."""

import os
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from segapp.core.errors import FileError, ImageError
from segapp.core.image import Image
from segapp.core.volume import PixelSize
from segapp.io.atomic import writing
from segapp.io.labels import whole_numbers
from segapp.io.methods import method_record
from segapp.io.opening import open_image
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
    array = whole_numbers(labels)
    is_series = image is not None and image.sizes["T"] > 1 and image.sizes["Z"] == 1
    array = array[:, None] if array.ndim == 3 and is_series else array
    pixel_size: PixelSize = image.pixel_size if image else (None, None, None)
    if image and array.shape[-2:] != (image.sizes["Y"], image.sizes["X"]):
        raise ImageError(f"Labels of shape {array.shape} do not fit {image.name} ({image.sizes}).")
    record = method_record(result.settings, result.pipeline.model) if result else recipe_text(None)
    mask = MaskExport(
        array[(None,) * (4 - array.ndim)],
        pixel_size,
        record,
        napari,
        zoom=image.zoom if image else 1,
    )
    if (
        result
        and np.may_share_memory(array, result.stack)
        and Path(path).suffix.lower() == ".geojson"
    ):
        names = result.class_names if result.settings.mode == "classes" else None
        mask = replace(mask, class_names=names, tables=[result.measure()])
    write_mask(Path(path), mask, [image.path] if image else [])


def write_mask(path: Path, mask: MaskExport, keep: Iterable[Path | None] = ()) -> None:
    """Write atomically, and never over one of the inputs in `keep`."""
    suffix = check_target(path)
    try:
        with writing(path, keep) as draft:
            import_module(f"segapp.io.writers.{WRITERS[suffix]}").write(draft, mask)
    except Unfit as reason:
        raise FileError(f"Cannot write {path}: {reason}") from None


def _is_our_mask(folder: Path) -> bool:
    visible = [item.name for item in folder.iterdir() if not item.name.startswith(".")]
    return visible == ["labels"] and (folder / "labels/segapp").is_dir()


def check_target(path: Path) -> str:
    """Return the suffix of a path that a mask may be written to."""
    suffix = path.suffix.lower()
    if suffix not in WRITERS:
        raise FileError(f"Cannot write {path}: its name must end in {', '.join(WRITERS)}.")
    if path.is_dir() and not _is_our_mask(path):
        raise FileError(f"Cannot write {path}: a folder with other contents has that name.")
    return suffix
