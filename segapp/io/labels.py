"""Read masks that were made elsewhere."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from segapp.core.arrays import Array, Labels
from segapp.core.errors import FileError, ImageError
from segapp.core.image import Image
from segapp.io.opening import read_scene, reading


def read_labels(path: Path, shape: tuple[int, ...] | None = None, t: int = 0) -> Labels:
    """Read a mask as (Z, Y, X), of a given `shape` if there is one. A palette gives its indices."""
    if path.suffix.lower() == ".npy":
        with reading(path):
            try:
                array = np.load(path, allow_pickle=False)
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
                raise FileError(
                    f"{path} holds Python objects, which could run code, so it is not opened. From "
                    "Cellpose, save the masks as PNG or TIFF."
                ) from None
    else:
        image = Image(read_scene(path, as_labels=True), path)
        array = image.read(min(t, image.sizes["T"] - 1))
        array = _from_colours(array) if array.shape[-1] > 1 else array[..., 0]
    try:
        return as_labels(array, shape)
    except ImageError as error:
        raise ImageError(f"{path}: {error}") from None


def _from_colours(pixels: Array) -> Array:
    """One label for each colour of a painted mask; black is background."""
    if (pixels == pixels[..., :1]).all():
        return pixels[..., 0]
    if pixels.dtype != np.uint8 or pixels.shape[-1] != 3:
        return pixels
    packed = pixels @ np.array([1 << 16, 1 << 8, 1])
    return np.asarray(np.union1d(0, packed).searchsorted(packed))


def whole_numbers(labels: ArrayLike) -> Array:
    array = np.asarray(labels)
    if not 2 <= array.ndim <= 4 or not array.size:
        raise ImageError(f"Labels have axes YX, ZYX or TZYX; this array's shape is {array.shape}.")
    is_whole = array.dtype.kind in "biu" or (
        array.dtype.kind == "f" and np.isfinite(array).all() and (array % 1 == 0).all()
    )
    if not is_whole or array.min() < 0:
        raise ImageError("Labels are whole numbers from 0 upward.")
    return array if array.dtype.kind in "iu" else array.astype(np.int64)


def as_labels(labels: ArrayLike, shape: tuple[int, ...] | None = None) -> Labels:
    """Check a mask and bring it to (Z, Y, X). Ids far beyond its size are renumbered."""
    array = whole_numbers(labels)
    fitted = array.squeeze().shape == tuple(n for n in shape if n > 1) if shape else array.ndim <= 3
    if not fitted:
        wanted = " x ".join(map(str, shape[shape[0] == 1 :])) if shape else "one plane or stack"
        found = " x ".join(map(str, array.squeeze().shape))
        raise ImageError(f"The mask's size is {found}, and it should be {wanted} like the image.")
    if array.max() > max(array.size, 2**16 - 1):
        array = np.union1d(np.zeros(1, array.dtype), array).searchsorted(array)
    return array.astype(np.int32).reshape(shape or (-1, *array.shape[-2:]))
