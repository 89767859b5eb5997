"""One time point of an image, or the part in view of a large one, read and ready to show."""

from dataclasses import dataclass, replace

import numpy as np

from segapp.batch.slides import is_large, read_part, read_reduced, read_sample, tile_side
from segapp.core.arrays import Array
from segapp.core.image import Image
from segapp.core.project import Entry, Outline, Source
from segapp.core.volume import Volume
from segapp.engine.scaling import find_range
from segapp.io.opening import open_source
from segapp.io.projects import verify
from segapp.render.display import ChannelDisplay, automatic_displays, sample_values

Region = tuple[range, range]
"""Rows and columns of the image."""
_BACKDROP_SIDE = 1400


@dataclass(frozen=True, eq=False)
class Histogram:
    counts: Array
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Frame:
    source: Source
    fingerprint: str
    image: Image
    t: int
    volume: Volume
    region: Region
    """What `volume` covers: everything, unless the image is large."""
    displays: tuple[ChannelDisplay, ...]
    """The automatic contrast."""
    histograms: tuple[Histogram, ...]
    backdrops: tuple[tuple[Region, Array], ...] = ()
    """For a large image, all of it and then what is in view, at a reduced size."""
    area: tuple[Outline, ...] = ()
    """For a large image, the outlines that its volume and sample were read with."""

    @property
    def is_part(self) -> bool:
        return self.volume.sample is not None

    @property
    def corner(self) -> tuple[int, int]:
        return self.region[0].start, self.region[1].start

    def local(self, pixel: tuple[int, int] | None) -> tuple[int, int] | None:
        """Where a pixel of the image is in `volume`, if it is."""
        if pixel is None or pixel[0] not in self.region[0] or pixel[1] not in self.region[1]:
            return None
        return pixel[0] - self.corner[0], pixel[1] - self.corner[1]

    def suits(self, entry: Entry) -> bool:
        return self.source == entry.source and (not self.is_part or self.area == entry.area)


def load_frame(entry: Entry, t: int, view: Region | None, previous: Frame | None) -> Frame:
    """Read a frame. One that could not be analysed is refused here, while the last is on show."""
    previous = previous if previous and previous.source == entry.source else None
    fingerprint = previous.fingerprint if previous else verify(entry)
    image = previous.image if previous else open_source(entry.source)
    t, whole = min(t, image.sizes["T"] - 1), (range(image.sizes["Y"]), range(image.sizes["X"]))
    with image.naming_errors():
        if is_large(image):
            frame = _load_part(
                entry, image, t, whole, view if previous and view else whole, previous
            )
        else:
            volume = image.volume(t)
            find_range(volume.data[..., 0])
            frame = Frame(entry.source, "", image, t, volume, whole, *_contrast(image, volume.data))
    return replace(frame, fingerprint=fingerprint)


def _load_part(
    entry: Entry, image: Image, t: int, whole: Region, view: Region, previous: Frame | None
) -> Frame:
    """The middle of the view is analysed, as much of it as stays live."""
    z, side = image.sizes["Z"] // 2, tile_side(image) * 3 // 4
    rows, columns = (part[max(0, (len(part) - side) // 2) :][:side] for part in view)
    sample = previous.volume.sample if previous and previous.suits(entry) else None
    sample = sample or read_sample(image, entry.area)
    if previous and previous.t == t:
        backdrops = [previous.backdrops[0]]
    else:
        backdrops = [(whole, read_reduced(image, t, z, *whole, _BACKDROP_SIDE))]
    # Without a pyramid, a wide view would take as long to read as the whole image.
    is_near = len(image.level_shapes) > 1 or len(view[0]) * len(view[1]) < 16 * side**2
    if view not in (whole, (rows, columns)) and is_near:
        backdrops.append((view, read_reduced(image, t, z, *view, _BACKDROP_SIDE)))
    volume = read_part(image, t, rows, columns, sample, entry.area)
    contrast = _contrast(image, sample.data)
    return Frame(
        entry.source, "", image, t, volume, (rows, columns), *contrast, tuple(backdrops), entry.area
    )


def _contrast(
    image: Image, data: Array
) -> tuple[tuple[ChannelDisplay, ...], tuple[Histogram, ...]]:
    displays = automatic_displays(image, data)
    return displays, tuple(_histogram(data[..., c], display) for c, display in enumerate(displays))


def _histogram(channel: Array, display: ChannelDisplay) -> Histogram:
    values, span = sample_values(channel), display.high - display.low
    low = min(display.low, max(values.min(), display.low - span))
    high = max(display.high, min(values.max(), display.high + span))
    bins = min(128, int(high - low) + 1) if channel.dtype.kind in "biu" else 128
    return Histogram(np.histogram(values, bins, (low, high))[0], low, high)
