"""Read masks that were made elsewhere."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from segapp.core.arrays import Array, Labels
from segapp.core.errors import FileError, ImageError
from segapp.core.image import EVERYTHING, Image
from segapp.core.scene import Level, Scene
from segapp.io.opening import read_scene, reading


class MaskFile:
    """A mask, or a film of them, read frame by frame. A palette gives its indices."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.suffix.lower() == ".npy":
            self._image = _array_as_image(path)
        else:
            self._image = Image(read_scene(path, as_labels=True), path)
        sizes = self._image.sizes
        self.times, self.shape = sizes["T"], (sizes["Z"], sizes["Y"], sizes["X"])
        self.n_scenes = self._image.n_scenes

    def covers(self, times: int, shape: tuple[int, ...]) -> bool:
        """Whether it has the planes of that many frames. A plain stack does not tell Z from T."""
        return self.times * self.shape[0] == times * shape[0]

    def plane(self, number: int, rows: slice = EVERYTHING, columns: slice = EVERYTHING) -> Array:
        """With axes (Y, X, C). Planes are counted on through all frames."""
        return self._image.plane(*divmod(number, self.shape[0]), rows, columns)

    def frame(self, t: int, shape: tuple[int, ...] | None = None, times: int = 1) -> Labels:
        """Frame `t` as (Z, Y, X), for an image of `times` frames of `shape`.

        A mask of one frame stands for each of them.
        """
        if shape and times > 1 and self.times != times and self.covers(times, shape):
            planes = range(t * shape[0], (t + 1) * shape[0])
            array = np.stack([self.plane(n) for n in planes])
        elif 1 < self.times <= t:
            raise ImageError(f"{self.path} has {self.times} frames, so none for frame {t}.")
        else:
            array = self._image.read(t if self.times > 1 else 0)
        array = _from_colours(array) if array.shape[-1] > 1 else array[..., 0]
        with self._image.naming_errors():
            return as_labels(array, shape)


def read_labels(
    path: Path, shape: tuple[int, ...] | None = None, t: int = 0, times: int = 1
) -> Labels:
    """Read frame `t` of a mask as (Z, Y, X), for an image of `times` frames of `shape`."""
    return MaskFile(path).frame(t, shape, times)


def _array_as_image(path: Path) -> Image:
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
    if array.ndim > 2 and array.shape[-1] == 1:  # an axis of channels
        array = array[..., 0]
    if not 2 <= array.ndim <= 4:
        raise ImageError(f"{path}: Labels have axes YX, ZYX or TZYX; its shape is {array.shape}.")
    level = Level(array.shape, array.__getitem__)
    return Image(Scene("TZYX"[-array.ndim :], (level,), array.dtype), path)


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
