"""What the samples of a TIFF's pixels mean: channels, colour, alpha, or indices of a palette."""

from dataclasses import replace
from typing import Any

import numpy as np
from tifffile import EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG

from segapp.core.arrays import Array
from segapp.core.scene import Level, Scene


def interpreted(stored: Scene, file: Any, page: Any, axis: int) -> Scene:
    """Tell colour from channels along `axis`, the one that the samples run along."""
    count, has_alpha = page.samplesperpixel, _has_alpha(file, page)
    if count == 2 and has_alpha:
        axes = stored.axes[:axis] + stored.axes[axis + 1 :]
        levels = tuple(level.at(axis, 0) for level in stored.levels)
        return replace(stored, axes=axes, levels=levels).noting(
            "The second channel is marked as alpha, and is dropped."
        )
    if file.is_lsm or (file.is_imagej and page.dtype != np.uint8):
        return stored  # both tag three channels of fluorescence as RGB
    is_colour = page.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR)
    return replace(stored, is_rgb=is_colour and count == (4 if has_alpha else 3))


def _has_alpha(file: Any, page: Any) -> bool:
    if not page.extrasamples or page.extrasamples[0] == EXTRASAMPLE.UNSPECIFIED or file.is_lsm:
        return False
    if page.samplesperpixel != 4 or page.extrasamples[0] == EXTRASAMPLE.ASSOCALPHA:
        return True
    # tifffile marks the last of any four planes of an array as alpha, unless it is told not to.
    is_array = file.is_shaped or file.is_ome or file.is_imagej or page.software == "tifffile.py"
    is_picture = page.dtype == np.uint8 and page.planarconfig == PLANARCONFIG.CONTIG
    return bool(is_picture or not is_array)


def as_displayed(stored: Scene, page: Any) -> Scene:
    """Resolve the kinds of picture whose stored values are not brightness."""
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        palette = (page.colormap >> 8 if page.colormap.max() > 255 else page.colormap).T
        palette = palette.astype(np.uint8)
        if page.bitspersample > 8 or (palette == np.arange(len(palette))[:, None]).all():
            return stored

        def coloured(level: Level) -> Level:
            return Level((*level.shape, 3), lambda key: palette[level.read(key[:-1])][..., key[-1]])

        levels = tuple(map(coloured, stored.levels))
        return replace(
            stored, axes=stored.axes + "C", levels=levels, dtype=palette.dtype, is_rgb=True
        )
    is_cmyk = page.photometric == PHOTOMETRIC.SEPARATED and stored.axes[-1] == "C"
    if (page.photometric == PHOTOMETRIC.MINISWHITE or is_cmyk) and stored.dtype.kind in "bu":
        white = 2**page.bitspersample - 1

        def inverted(level: Level) -> Level:
            def read_colour(key: tuple[slice, ...]) -> Array:
                light = 1 - level.read((*key[:-1], slice(0, 4))) / white
                return np.asarray(white * light[..., :3] * light[..., 3:] + 0.5)[..., key[-1]]

            if is_cmyk:
                return Level((*level.shape[:-1], 3), read_colour)
            return Level(level.shape, lambda key: white - level.read(key))

        return replace(stored, levels=tuple(map(inverted, stored.levels)), is_rgb=is_cmyk)
    return stored
