"""Refuse layers that cannot be made of an image, before any of them runs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from segapp.analysis.frame import Frame
from segapp.analysis.making import make_layers
from segapp.analysis.relating import Relations
from segapp.core.errors import SettingsError
from segapp.core.image import Image
from segapp.core.labels import PackedLabels
from segapp.core.layer import LayerSpec
from segapp.core.project import ImageLayer, SavedMask
from segapp.core.relations import check_sources
from segapp.core.scene import Level, Scene
from segapp.core.settings import FIELDS
from segapp.core.volume import PixelSize, channel_indices


def check_layers(layers: Sequence[ImageLayer], frame: Frame, in_pixels: bool = False) -> None:
    specs, image = tuple(layer.spec for layer in layers), frame.image
    check_sources(specs)
    with image.naming_errors():
        for spec in specs:
            check_channels(spec, image, is_named=len(specs) > 1)
        if any(spec.gates for spec in specs):
            looks = image.channel_names, image.is_rgb, image.pixel_size, min(image.sizes["Z"], 2)
            _check_gates(specs, *looks, in_pixels)


def check_channels(spec: LayerSpec, image: Image, is_named: bool) -> None:
    try:
        if FIELDS["channels"].applies(spec.settings):
            channel_indices(image.channel_names, spec.settings.channels)
    except SettingsError as error:
        raise SettingsError(f"Layer '{spec.name}': {error}" if is_named else str(error)) from None


@lru_cache(8)
def _check_gates(
    specs: tuple[LayerSpec, ...],
    channel_names: tuple[str, ...],
    is_rgb: bool,
    pixel_size: PixelSize,
    depth: int,
    in_pixels: bool,
) -> None:
    """The tables of a tiny blank image with no objects have all the columns that there will be."""
    pixels = np.full((depth, 4, 4, len(channel_names)), 255, np.uint8)
    level = Level(pixels.shape, pixels.__getitem__)
    scene = Scene("ZYXC", (level,), pixels.dtype, is_rgb, pixel_size, channel_names)
    frame = Frame(Image(replace(scene, given_names=channel_names) if is_rgb else scene))
    nothing = SavedMask(PackedLabels.of(np.zeros(frame.shape, np.int32)))
    blank = [ImageLayer(spec, saved={0: nothing}) for spec in specs]
    relations = Relations(specs, dict(make_layers(frame, blank, in_pixels=in_pixels)))
    for spec in specs:
        relations.summary(spec.name)
