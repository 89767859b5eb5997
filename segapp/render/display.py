"""Raw channels as a colour picture. Nothing here has any effect on the analysis."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segapp.core.arrays import Array, Floats, Ints
from segapp.core.image import Image
from segapp.core.scene import Colour

Pixels = NDArray[np.uint32]
"""One RGBA pixel per element, its bytes in that order."""

_BAND_PIXELS = 1 << 18


@dataclass(frozen=True)
class ChannelDisplay:
    colour: Colour
    low: float
    high: float
    visible: bool = True


def pack(rgb: Array, alpha: float | Array = 255) -> Pixels:
    rgba = np.empty((*rgb.shape[:-1], 4), np.uint8)
    rgba[..., :3], rgba[..., 3] = rgb, alpha
    return rgba.view(np.uint32)[..., 0]


def channels_of(pixels: Pixels) -> NDArray[np.uint8]:
    return np.ascontiguousarray(pixels)[..., None].view(np.uint8)


def is_bright(picture: Pixels) -> bool:
    """Whether most of it is light, as a bright field is."""
    step = max(1, max(picture.shape) // 48)
    rgb = channels_of(picture[::step, ::step])[..., :3]
    return bool(np.median(rgb @ (0.3, 0.59, 0.11)) > 150)


def sample_values(channel: Array) -> Floats:
    """Enough of a channel's finite values for a histogram."""
    step = max(1, int((channel.size / 100_000) ** 0.5))
    values = channel[..., ::step, ::step].astype(float).ravel()
    finite: Floats = values[np.isfinite(values)]
    return finite if finite.size else np.zeros(1)


def automatic_displays(image: Image, data: Array) -> tuple[ChannelDisplay, ...]:
    """Contrast that saturates a few pixels of each channel; colour keeps its balance."""
    samples = [sample_values(data[..., c]) for c in range(data.shape[-1])]
    percentiles = [np.percentile(values, [0.1, 99.9]) for values in samples]
    limits = [
        (low, high) if high > low else (min(low, 0), max(values.max(), low + 1))
        for (low, high), values in zip(percentiles, samples, strict=True)
    ]
    if image.is_rgb:
        white = max(high for _, high in limits)
        limits = [(0, 255 if data.dtype == np.uint8 and white > 128 else white)] * 3
    return tuple(
        ChannelDisplay(colour, float(low), float(high))
        for colour, (low, high) in zip(image.channel_colours, limits, strict=True)
    )


def composite(plane: Array, displays: tuple[ChannelDisplay, ...]) -> Pixels:
    """Add up the visible channels of a (Y, X, C) plane, each in its colour."""
    shown = [(c, display) for c, display in enumerate(displays) if display.visible]
    is_indexable = plane.dtype in (np.uint8, np.uint16)
    values = np.arange(256**plane.itemsize if is_indexable else 0)
    tables = [pack(np.outer(np.arange(256) / 255, d.colour).round(), 0) for _, d in shown]
    if is_indexable:
        tables = [table[_levels(values, d)] for table, (_, d) in zip(tables, shown, strict=True)]
    picture = np.full(plane.shape[:2], pack(np.zeros(3)), np.uint32)
    rows = max(1, _BAND_PIXELS // plane.shape[1])  # bands stay in the processor's cache
    for top in range(0, len(plane), rows):
        total = picture[top : top + rows].view(np.uint8)
        for table, (c, display) in zip(tables, shown, strict=True):
            band = plane[top : top + rows, :, c]
            light = table.take(band if is_indexable else _levels(band, display)).view(np.uint8)
            total += np.minimum(light, ~total)  # a sum that stops at 255
    return picture


def _levels(values: Array, display: ChannelDisplay) -> Ints:
    gain = 255 / ((display.high - display.low) or 1)
    with np.errstate(invalid="ignore", over="ignore"):
        scaled = np.fmin(np.fmax((values - np.float64(display.low)) * gain + 0.5, 0), 255)
    levels: Ints = scaled.astype(np.uint8)
    return levels
