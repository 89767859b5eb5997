"""One time point of an image, read and ready to show."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Array
from segapp.core.image import Image
from segapp.core.project import Source
from segapp.core.volume import Volume
from segapp.engine.scaling import find_range
from segapp.io.opening import open_source
from segapp.render.display import ChannelDisplay, automatic_displays, sample_values


@dataclass(frozen=True, eq=False)
class Histogram:
    counts: Array
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Frame:
    source: Source
    image: Image
    t: int
    volume: Volume
    displays: tuple[ChannelDisplay, ...]
    """The automatic contrast for this frame."""
    histograms: tuple[Histogram, ...]


def load_frame(source: Source, t: int, previous: Frame | None) -> Frame:
    """Read a frame. One that could not be analysed is refused here, while the last is on show."""
    image = previous.image if previous and previous.source == source else open_source(source)
    t = min(t, image.sizes["T"] - 1)
    volume = image.volume(t)
    with image.naming_errors():
        find_range(volume.data[..., 0])
    displays = automatic_displays(image, volume.data)
    histograms = tuple(_histogram(volume.data[..., c], d) for c, d in enumerate(displays))
    return Frame(source, image, t, volume, displays, histograms)


def _histogram(channel: Array, display: ChannelDisplay) -> Histogram:
    values, span = sample_values(channel), display.high - display.low
    low = min(display.low, max(values.min(), display.low - span))
    high = max(display.high, min(values.max(), display.high + span))
    bins = min(128, int(high - low) + 1) if channel.dtype.kind in "biu" else 128
    return Histogram(np.histogram(values, bins, (low, high))[0], low, high)
